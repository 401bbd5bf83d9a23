-- A reader that is enabled again sees the events made since the last tick began, whatever a rare
-- reader has kept alive, and the changes since it last ran.
--@ open game.db
CREATE VIRTUAL TABLE click USING event(n INT);
CREATE VIRTUAL TABLE gold USING component(coins INT, tracked=true);
CREATE VIRTUAL TABLE seen USING singleton(first INT, last INT, changes INT);
INSERT INTO gold SELECT ecs_spawn(), 0 FROM generate_series(1, 3);
INSERT INTO ecs_systems(name, every, sql) VALUES
  ('emit', 1, 'INSERT INTO click VALUES (:tick)'),
  ('pan', 2, 'UPDATE seen SET first = (SELECT min(n) FROM click), last = (SELECT max(n) FROM click),
                              changes = (SELECT count(*) FROM ecs_changed(''gold''))'),
  ('statistics', 600, 'UPDATE seen SET last = (SELECT count(*) FROM click)');
SELECT ecs_tick(1, 2);
UPDATE ecs_systems SET enabled = 0 WHERE name = 'pan';
UPDATE gold SET coins = 1 WHERE entity < 3;
SELECT ecs_tick(1, 48), ecs_checkpoint('disabled'), ecs_save('disabled.db');
UPDATE ecs_systems SET enabled = 1 WHERE name = 'pan';
SELECT ecs_hash();
--= enabled
SELECT ecs_diff('disabled');
--= diff
SELECT ecs_save('enabled.db'), ecs_checkpoint('enabled');

-- Setting `enabled` again moves nothing.
SELECT ecs_tick(1);
UPDATE ecs_systems SET enabled = 1;
SELECT ecs_tick(1);
SELECT * FROM seen;
--> 50|52|2
SELECT ecs_diff('enabled');
--= onward
SELECT ecs_tick(1, 2);
SELECT * FROM seen;
--> 53|54|0

-- The cursor is state until the system runs.
SELECT ecs_rewind('enabled'), ecs_hash() = :enabled;
--> 50|1
--@ open game.db
SELECT ecs_hash() = :enabled, ecs_tick(1, 2);
--> 1|52
SELECT * FROM seen;
--> 50|52|2
--@ open :memory:
SELECT ecs_load('enabled.db'), ecs_hash() = :enabled, ecs_tick(1, 2);
--> 3|1|52
SELECT * FROM seen;
--> 50|52|2
SELECT ecs_load('disabled.db'), ecs_apply(:diff), ecs_hash() = :enabled, ecs_apply(:onward);
--> 3|50|1|52
SELECT ecs_tick(1, 2), (SELECT first FROM seen);
--> 54|53

-- It doesn't move while the system is disabled.
SELECT ecs_load('disabled.db'), ecs_run('pan'), (SELECT first FROM seen);
--> 3|1|3
