-- What ecs_define refuses, the line that it gives, and that it then changes nothing.
--@ open game.db
CREATE TABLE log(line);
SELECT ecs_define('CREATE VIRTUAL TABLE crop USING component(height INT);
  CREATE VIEW tallest AS SELECT max(height) FROM crop;
  INSERT INTO ecs_systems(name, sql) VALUES (''grow'', ''UPDATE crop SET height = (SELECT * FROM tallest) + 1'')');
INSERT INTO crop VALUES (ecs_spawn(), 1);
CREATE TEMP VIEW everything AS SELECT ecs_hash()
  || (SELECT group_concat(sql) FROM (SELECT sql FROM sqlite_schema UNION SELECT sql FROM temp.sqlite_schema))
  || (SELECT group_concat(name || sql) FROM ecs_systems) || (SELECT group_concat(name) FROM ecs_phases)
  || (SELECT group_concat(name) FROM ecs_fields);
SELECT * FROM everything;
--= before

SELECT ecs_define('-- one
/* two
   three */ PRAGMA user_version = 7');
--! line 3, only, PRAGMA user_version
SELECT * FROM pragma_user_version;
--> 0
SELECT ecs_define('CREATE TABLE t(a)');
--! line 1, only, CREATE TABLE
SELECT ecs_define('BEGIN; COMMIT');
--! line 1, only, BEGIN
SELECT ecs_define('.read rules.sql');
--! line 1, only, .read
SELECT ecs_define('WITH a AS (SELECT 1) UPDATE ecs_systems SET sql = replace(sql, 1, 2)');
--! line 1, only, WITH
SELECT ecs_define('INSERT INTO crop VALUES (1, 2)');
--! line 1, crop, relation
SELECT ecs_define('INSERT INTO log VALUES (1)');
--! line 1, log, relation
SELECT ecs_define('INSERT INTO temp.ecs_phases VALUES (1)');
--! line 1, only
SELECT ecs_define('INSERT INTO ecs_phases(name)
  SELECT "ecs_tick"(1)');
--! line 2, ecs_tick
SELECT ecs_define('CREATE VIRTUAL TABLE a USING component;' || char(13, 10) || 'CREATE VIEW A AS SELECT 1');
--! line 2, twice
SELECT ecs_define('CREATE VIRTUAL TABLE a USING component(b INT)

  CREATE VIRTUAL TABLE c USING component');
--! line 3, line 1, semicolon
SELECT ecs_define('CREATE VIRTUAL TABLE a USING component(b INT;');
--! line 1, bracket
SELECT ecs_define('CREATE VIRTUAL TABLE a component');
--! line 1, USING
SELECT ecs_define('
  CREATE VIRTUAL TABLE a USING component(b DATE)');
--! line 2, DATE
SELECT ecs_define('CREATE VIEW v AS
  SELECT 1
  FORM crop');
--! line 3, line 1, syntax
SELECT ecs_define('CREATE VIEW ecs_entities AS SELECT 1');
--! line 1, reserved
SELECT ecs_define('INSERT INTO ecs_phases
  VALUES (''a, 1, NULL);');
--! line 2, quote
SELECT ecs_define(CAST(char(10) || 'CREATE VIEW v AS SELECT 1;' || char(0) AS BLOB));
--! line 2, NUL
SELECT ecs_define(NULL);
--! NULL, readfile
SELECT ecs_define('', 'drop');
--! drop_unknown

-- The last statement fails after all else has changed. Its error gives the row's line.
SELECT 'CREATE VIRTUAL TABLE crop USING component(height REAL, ripe BOOL);
  CREATE VIRTUAL TABLE weed USING template(crop);
  CREATE VIEW tallest AS SELECT 100;
  CREATE TEMP VIEW scratch AS SELECT 1;
  INSERT INTO ecs_phases VALUES (''night'', 1, NULL);
  INSERT INTO ecs_systems(name, phase, sql) VALUES
    (''grow'', ''night'', ''UPDATE crop SET height = (SELECT * FROM tallest) + 1''),
    (''night'', NULL, ''SELECT 1;
      UPDATE crop SET colour = 1'')';
--= broken
SELECT ecs_define(:broken);
--! line 8, line 6, night, statement 2, colour
SELECT * FROM everything WHERE :before NOT IN everything;
--> (none)
BEGIN;
INSERT INTO log VALUES ('kept');
SELECT ecs_define(:broken);
--! colour
COMMIT;
INSERT INTO log SELECT ecs_define(:broken);
--! colour
BEGIN;
SELECT ecs_define('CREATE VIRTUAL TABLE weed USING component;
  INSERT OR ROLLBACK INTO ecs_phases(name) VALUES (''a''), (''a'')');
--! line 2, UNIQUE
BEGIN;
SELECT ecs_define(replace(:broken, 'colour', 'ripe')), ecs_tick(1);
--> 7|1
ROLLBACK;
SELECT :before IN everything, (SELECT group_concat(line) FROM log), ecs_check();
--> 1|kept|ok

-- Under a statement that writes, SQLite allows no savepoint.
BEGIN;
INSERT INTO log SELECT ecs_define(:broken);
--! colour
SELECT :before IN everything;
--> 1
COMMIT;
SELECT ecs_tick(1);
SELECT * FROM crop;
--> 1|2

-- No view, trigger or system can call it.
CREATE VIEW stored AS SELECT ecs_define('');
SELECT * FROM stored;
--! unsafe
CREATE TEMP VIEW passing AS SELECT ecs_define('');
SELECT * FROM passing;
--! unsafe
CREATE VIRTUAL TABLE temp.asking USING query(SELECT ecs_define(''));
SELECT * FROM asking;
--! unsafe
CREATE TEMP TRIGGER logged AFTER INSERT ON log BEGIN SELECT ecs_define(''); END;
INSERT INTO log VALUES (1);
--! unsafe
SELECT ecs_define('INSERT INTO ecs_phases(name) SELECT * FROM passing');
--! line 1, already
INSERT INTO ecs_systems(name, sql) VALUES ('reload', 'SELECT ecs_define('''')');
SELECT ecs_tick(1);
--! reload, system
SELECT count(*) FROM ecs_systems;
--> 2
