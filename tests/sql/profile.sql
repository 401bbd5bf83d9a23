-- ecs_profile has the figures of each statement.
CREATE VIRTUAL TABLE cell USING component(n INT, r REAL);
CREATE TABLE log(total);
INSERT INTO cell(entity, n) SELECT ecs_spawn(), value FROM numbers WHERE value <= 5;
INSERT INTO ecs_systems(name, sql) VALUES
  ('grow', 'UPDATE cell SET r = n * 4 WHERE n > 2; INSERT INTO log SELECT sum(r) FROM cell'),
  ('trim', 'DELETE FROM log WHERE total < 0');
SELECT ecs_tick(1, 3);
SELECT system, substr(statement, 1, 6), engine, runs, rows, fallbacks FROM ecs_profile;
--> grow|UPDATE|native|3|9|0
--> grow|INSERT|mixed|3|3|0
--> trim|DELETE|sqlite|3|0|0
SELECT min(seconds >= max_seconds AND max_seconds >= last_seconds AND last_seconds > 0) FROM ecs_profile;
--> 1

-- A large integer needs no fallback, but an overflow does.
UPDATE cell SET n = 1 << 60 WHERE entity = 5;
SELECT ecs_run('grow');
SELECT sum(fallbacks) FROM ecs_profile;
--> 0
UPDATE cell SET n = 1 << 62 WHERE entity = 5;
SELECT ecs_run('grow');
SELECT sum(fallbacks), (SELECT max(r) = pow(2, 64) FROM cell) FROM ecs_profile;
--> 1|1

DELETE FROM ecs_profile WHERE system = 'GROW';
SELECT system, runs, rows, seconds > 0, fallbacks FROM ecs_profile;
--> grow|0|0|0|0
--> grow|0|0|0|0
--> trim|3|0|1|0
UPDATE ecs_profile SET runs = 0;
--! read-only, DELETE
