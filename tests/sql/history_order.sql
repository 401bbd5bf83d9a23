-- The order of creation breaks ties, so a diff carries it.
CREATE VIRTUAL TABLE log USING singleton(n INT, note TEXT);
INSERT INTO ecs_phases(name) VALUES ('early'), ('late');
INSERT INTO ecs_systems(name, phase, sql) VALUES
  ('one', 'update', 'UPDATE log SET n = n * 10 + 1'), ('two', 'update', 'UPDATE log SET n = n * 10 + 2'),
  ('four', 'late', 'UPDATE log SET n = n * 10 + 4');
SELECT ecs_save('start.db'), ecs_checkpoint('start');
DELETE FROM ecs_systems WHERE name = 'one';
DELETE FROM ecs_phases WHERE name = 'early';
INSERT INTO ecs_phases(name) VALUES ('early');
INSERT INTO ecs_systems(name, phase, sql) VALUES
  ('three', 'early', 'UPDATE log SET n = n * 10 + 3'), ('one', 'update', 'UPDATE log SET n = n * 10 + 1');
SELECT ecs_diff('start');
--= diff
SELECT ecs_tick(1);
SELECT n FROM log;
--> 4321

-- A rewind gives a NULL that no longer fits the default, as an alter does.
SELECT ecs_alter('log', 'n INT, note TEXT NOT NULL DEFAULT ''none'''), ecs_rewind('start');
SELECT * FROM log;
--> 0|none

--@ open :memory:
SELECT ecs_load('start.db'), ecs_apply(:diff), ecs_tick(1);
SELECT n FROM log;
--> 4321
