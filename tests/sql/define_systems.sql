-- ecs_define makes the SQL systems those of the text.
CREATE VIRTUAL TABLE diary USING singleton(entry TEXT DEFAULT '', rings INT);
CREATE VIRTUAL TABLE bell USING event(rings INT);
CREATE TEMP VIEW writer(name, sql) AS
  SELECT column1, printf('UPDATE diary SET entry = entry || %Q', column1)
  FROM (VALUES ('a'), ('b'), ('c'), ('d'));
CREATE TEMP VIEW roster AS SELECT group_concat(name, '') FROM ecs_systems;
SELECT 'INSERT INTO ecs_systems(name, sql) SELECT name, sql FROM writer
        WHERE instr(%Q, name) ORDER BY instr(%Q, name);';
--= some

-- The order is the text's. Adding or removing one system moves no other.
SELECT ecs_define(printf(:some, 'abc', 'abc'));
--> 3
SELECT ecs_define(printf(:some, 'dac', 'dac')), ecs_tick(1);
--> 2|1
SELECT ecs_define(printf(:some, 'cad', 'cad')), ecs_tick(1);
--> 2|2
SELECT ecs_define(printf(:some, 'cad', 'cad'));
--> 0
SELECT *, (SELECT entry FROM diary), (SELECT total(runs) FROM ecs_systems) FROM roster;
--> cad|daccad|6.0
SELECT ecs_define('-- nothing'), ecs_define(''), ecs_define(x'');
--> 3|0|0

-- A system that stays keeps its timer, its place among the events, and `enabled`.
SELECT 'INSERT INTO ecs_phases VALUES (''slow'', 250, 4);
  INSERT INTO ecs_systems(name, phase, interval, sql) VALUES
    (''hear'', NULL, NULL, ''UPDATE diary SET rings = rings + (SELECT total(rings) FROM bell)''),
    (''timed'', NULL, 3, ''UPDATE diary SET entry = entry || :time''),
    (''phased'', ''slow'', NULL, ''UPDATE diary SET entry = entry || ''''!'''''');';
--= timed
SELECT ecs_define(:timed);
--> 4
UPDATE diary SET entry = '';
INSERT INTO bell VALUES (1);
SELECT ecs_tick(2);
INSERT INTO bell VALUES (10);
SELECT ecs_hash();
--= before
SELECT ecs_define(replace(replace(:timed, 'UPDATE diary', 'UPDATE main.diary'), '250', '260')),
       ecs_hash() = :before;
--> 4|1
SELECT ecs_tick(2);
SELECT * FROM diary;
--> 5.0!|11
UPDATE ecs_systems SET enabled = 0, priority = 5 WHERE name = 'hear';
SELECT ecs_define(:timed);
SELECT enabled, priority FROM ecs_systems WHERE name = 'hear';
--> 0|0
SELECT 'INSERT INTO ecs_systems(name, enabled, sql) VALUES (''hear'', %s, ''SELECT 1
  FROM bell'')';
--= lone
SELECT ecs_define(printf(:lone, 'NULL')), ecs_define(printf(:lone, '0'));
--> 3|0
SELECT ecs_define(printf(:lone, '1')), ecs_define(replace(printf(:lone, '1'), char(10), char(13, 10)));
--> 1|0
SELECT enabled, (SELECT priority FROM ecs_phases WHERE name = 'slow') FROM ecs_systems;
--> 1|250

-- The INSERTs find the tables as a new world has them.
SELECT '
  INSERT INTO ecs_phases SELECT ''last'', max(priority) + 1, NULL FROM ecs_phases;
  INSERT OR IGNORE INTO ecs_phases VALUES (''input'', 1, NULL);
  INSERT OR REPLACE INTO ecs_phases VALUES (''update'', 150, NULL);
  INSERT INTO ecs_systems(name, sql) SELECT ''a'', ''SELECT 1''
    WHERE NOT EXISTS (SELECT 1 FROM ecs_systems WHERE name = ''a'');
  WITH replace(n) AS (VALUES (''b'')) INSERT OR IGNORE INTO ecs_systems(name, sql)
    SELECT n, ''SELECT 2'' FROM replace UNION ALL VALUES (''a'', ''SELECT 3'');
  INSERT INTO ecs_systems(name, phase, priority, sql)
    SELECT ''c'', ''slow'', count(*), ''SELECT 4'' FROM ecs_systems;
  REPLACE INTO ecs_systems(name, interval, sql) VALUES (''b'', 9, ''SELECT 5'');';
--= clever
SELECT ecs_define(:clever), ecs_tick(1);
--> 6|5
SELECT ecs_hash();
--= before
SELECT ecs_define(:clever), ecs_hash() = :before;
--> 0|1
SELECT name, sql, priority FROM ecs_systems;
--> a|SELECT 1|0
--> b|SELECT 5|0
--> c|SELECT 4|2
SELECT group_concat(name || priority) FROM ecs_phases;
--> input100,update150,render300,slow250,last301
SELECT ecs_define('INSERT INTO ecs_systems(name, sql) VALUES (''a'', ''SELECT 1'');
                   INSERT INTO ecs_systems(name, sql) VALUES (''A'', ''SELECT 2'')');
--! line 2, UNIQUE
SELECT ecs_define('INSERT INTO ecs_phases VALUES (''slow'', 1, NULL), (''slow'', 2, NULL)');
--! line 1, UNIQUE
SELECT ecs_define('INSERT INTO ecs_phases VALUES (''render'', 1, NULL)');
--! line 1, UNIQUE

-- Phases of one priority run in the text's order too.
SELECT ecs_define('INSERT INTO ecs_phases(name) VALUES (''last''), (''slow'')');
SELECT group_concat(name) FROM ecs_phases WHERE priority = 0;
--> last,slow
