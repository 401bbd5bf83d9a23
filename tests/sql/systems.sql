CREATE VIRTUAL TABLE height USING component(y REAL, speed REAL);
CREATE TABLE diary(entry);
INSERT INTO height SELECT ecs_spawn(), 100, value FROM numbers WHERE value <= 4;
INSERT INTO ecs_systems(name, sql) VALUES ('fall', 'UPDATE height SET y = y - speed * :dt');
SELECT ecs_tick(0.5), ecs_tick(0.5, 3), ecs_tick(0.5, 0);
--> 1|4|4
SELECT group_concat(y), (SELECT tick || ' ' || time FROM ecs_world) FROM height;
--> 98.0,96.0,94.0,92.0|4 2.0
SELECT name, phase, priority, interval, every, enabled, include_disabled, engine, runs, rows, seconds >= 0
FROM ecs_systems;
--> fall|update|0|NULL|1|1|0|native|4|16|1
SELECT ecs_run('FALL', 1), ecs_run('fall'), (SELECT tick FROM ecs_world), (SELECT min(y) FROM height);
--> 4|4|4|88.0
SELECT ecs_exec('UPDATE height SET y = 0 WHERE speed > 2; INSERT INTO diary VALUES (:tick); SELECT 1');
--> 3

-- Mistakes are refused when they are stored, and name the system.
INSERT INTO ecs_systems(name, sql) VALUES ('bad', 'UPDATE height SET depth = 0');
--! bad, depth
INSERT INTO ecs_systems(name, sql) VALUES ('bad', 'SELECT 1; UPDATE nowhere SET y = 0');
--! bad, statement 2, nowhere
INSERT INTO ecs_systems(name, sql) VALUES ('bad', 'UPDATE height SET y = :step');
--! bad, :step, :dt
INSERT INTO ecs_systems(name, sql) VALUES ('bad', 'UPDATE height SET y = DT');
--! bad, with the colon
INSERT INTO ecs_systems(name, sql) VALUES ('bad', 'SELECT ?');
--! bad, parameter
INSERT INTO ecs_systems(name, sql) VALUES ('bad', '/* first */ PRAGMA foreign_keys = ON');
--! bad, PRAGMA
PRAGMA foreign_keys;
--> 0
INSERT INTO ecs_systems(name, sql) VALUES ('bad', 'COMMIT');
--! bad, COMMIT
INSERT INTO ecs_systems(name, sql) VALUES ('bad', ' ; -- nothing');
--! bad, no statement
INSERT INTO ecs_systems(name, sql) VALUES ('bad', 'SELECT ''unfinished');
--! bad
INSERT INTO ecs_systems(name, sql) VALUES ('bad', 'SELECT 1' || char(0) || '; DELETE FROM height');
--! bad, NUL
INSERT INTO ecs_systems(name) VALUES ('bad');
--! bad, sql
INSERT INTO ecs_systems(sql) VALUES ('SELECT 1');
--! name
INSERT INTO ecs_systems(name, sql) VALUES ('Fall', 'SELECT 1');
--! fall, OR REPLACE
INSERT INTO ecs_systems(name, sql, phase) VALUES ('bad', 'SELECT 1', 'later');
--! bad, later
INSERT INTO ecs_systems(name, sql, priority) VALUES ('bad', 'SELECT 1', 'high');
--! bad, priority, high
INSERT INTO ecs_systems(name, sql, every) VALUES ('bad', 'SELECT 1', 0);
--! bad, every
INSERT INTO ecs_systems(name, sql, interval) VALUES ('bad', 'SELECT 1', -1);
--! bad, interval
INSERT INTO ecs_systems(name, sql, engine) VALUES ('bad', 'SELECT 1', 'native');
--! read-only
UPDATE ecs_systems SET runs = 0;
--! read-only
UPDATE ecs_systems SET rowid = 7;
--! read-only
UPDATE ecs_systems SET sql = 'UPDATE height SET';
--! fall
UPDATE ecs_systems SET sql = NULL;
--! fall, sql
SELECT name, sql FROM ecs_systems;
--> fall|UPDATE height SET y = y - speed * :dt
SELECT ecs_tick(-0.5);
--! dt
SELECT ecs_tick('soon');
--! dt, soon
SELECT ecs_tick(NULL);
--! dt, NULL
SELECT ecs_tick(1, -1);
--! count
SELECT ecs_run('nobody');
--! nobody
SELECT ecs_exec('DROP TABLE height');
--! DROP

-- Text as an editor saves it, parameters in any spelling, and the order of a tick.
DELETE FROM diary;
INSERT INTO ecs_phases(name, priority) VALUES ('first', 1);
INSERT INTO ecs_systems(name, phase, priority, sql) VALUES
  ('d', 'render', NULL, 'INSERT INTO diary VALUES (''d'')'),
  ('c', '', 1, 'INSERT INTO diary VALUES (''c;'')'),
  ('b', 'UPDATE', -1, 'WITH b AS (SELECT ''b'') INSERT INTO diary SELECT * FROM b'),
  ('a', 'first', 5, CAST(char(65279) || '-- it''s; first' || char(13, 10) ||
     'insert into diary values (@DT || ''/'' || $Tick || ''/'' || :time);;' || char(13, 10) AS BLOB));
SELECT ecs_tick(0.25);
SELECT group_concat(entry, ' ') FROM diary;
--> 0.25/5/2.25 b c; d
DELETE FROM ecs_phases WHERE name = 'first';
--! first
UPDATE ecs_phases SET name = 'last', priority = 999 WHERE name = 'first';
UPDATE ecs_systems SET enabled = 0 WHERE name = 'b';
DELETE FROM diary;
SELECT ecs_tick(0.25);
SELECT group_concat(substr(entry, 1, 1), ''), (SELECT phase FROM ecs_systems WHERE name = 'a') FROM diary;
--> cd0|last
DELETE FROM ecs_systems WHERE name <> 'fall';
DELETE FROM ecs_phases WHERE name = 'last';
SELECT * FROM ecs_phases;
--> input|100|NULL
--> update|200|NULL
--> render|300|NULL

-- OR REPLACE reloads a system in its place; ecs_explain tells each statement's engine.
INSERT OR REPLACE INTO ecs_systems(name, sql) VALUES ('fall', 'UPDATE height SET y = 1; DELETE FROM diary');
SELECT rowid, engine FROM ecs_systems;
--> 1|mixed
SELECT statement, engine, length(detail) > 0 FROM ecs_explain('fall');
--> UPDATE height SET y = 1|native|1
--> DELETE FROM diary|sqlite|1

-- A system follows its names to whatever they mean now.
CREATE TEMP TABLE height(y);
INSERT INTO temp.height VALUES (5);
UPDATE main.height SET y = 2;
SELECT ecs_tick(1);
SELECT (SELECT y FROM temp.height), (SELECT max(y) FROM main.height), engine FROM ecs_systems;
--> 1|2.0|sqlite
DROP TABLE temp.height;
DROP TABLE height;
SELECT ecs_tick(1);
--! fall, height
SELECT engine FROM ecs_systems;
--> NULL
UPDATE ecs_systems SET enabled = 0;
SELECT ecs_tick(1);
CREATE VIRTUAL TABLE height USING component(y INT);
INSERT INTO height VALUES (1, 9);
UPDATE ecs_systems SET enabled = 1;
SELECT ecs_tick(1);
SELECT y FROM height;
--> 1

-- A system may rewrite or delete itself, but not tick, run or load.
DELETE FROM ecs_systems;
INSERT INTO ecs_systems(name, sql) VALUES
  ('once', 'DELETE FROM ecs_systems WHERE name = ''once''; UPDATE height SET y = y + 10'),
  ('moult', 'UPDATE ecs_systems SET sql = ''UPDATE height SET y = y * 2'' WHERE name = ''moult''');
SELECT ecs_tick(1, 3);
SELECT y, (SELECT group_concat(name) FROM ecs_systems) FROM height;
--> 44|moult
UPDATE ecs_systems SET sql = 'SELECT ecs_tick(1)';
SELECT ecs_tick(1);
--! moult, inside a system
UPDATE ecs_systems SET sql = 'SELECT ecs_run(''moult'')';
SELECT ecs_tick(1);
--! moult, inside a system
SELECT ecs_save('world.db');
UPDATE ecs_systems SET sql = 'SELECT ecs_load(''world.db'')';
SELECT ecs_tick(1);
--! moult, inside a system
INSERT INTO diary VALUES ('SELECT ecs_exec(entry) FROM diary');
SELECT ecs_exec(entry) FROM diary;
--! nested
SELECT y, ecs_check() FROM height;
--> 44|ok
