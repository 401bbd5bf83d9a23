CREATE TABLE runs(who, tick, dt, time);
INSERT INTO ecs_systems(name, interval, every, sql) VALUES
  ('quarter', 0.25, NULL, 'INSERT INTO runs VALUES (''quarter'', :tick, :dt, :time)'),
  ('third', NULL, 3, 'INSERT INTO runs VALUES (''third'', :tick, :dt, :time)');
SELECT ecs_tick(0.125, 5), ecs_tick(0.5);
SELECT * FROM runs;
--> quarter|2|0.25|0.25
--> third|3|0.375|0.375
--> quarter|4|0.25|0.5
--> quarter|6|0.25|0.75
--> quarter|6|0.25|1.0
--> third|6|0.75|1.125
UPDATE ecs_systems SET every = 2 WHERE name = 'quarter';
--! interval, every

-- Time is counted in integers: an hour at 144 Hz holds exactly 36,000 tenths of a second.
DELETE FROM ecs_systems;
CREATE VIRTUAL TABLE clock USING singleton(steps INT);
INSERT INTO ecs_systems(name, interval, sql) VALUES ('tenth', 0.1, 'UPDATE clock SET steps = steps + 1');
SELECT ecs_tick(1.0 / 144, 144 * 3600);
SELECT steps FROM clock;
--> 36000

-- After a long pause it catches up by at most 1,000 steps, and forgets the rest.
UPDATE clock SET steps = 0;
SELECT ecs_tick(86400), ecs_tick(0.1);
SELECT steps FROM clock;
--> 1001

-- A phase with an interval repeats as a whole, and each step draws other numbers.
DELETE FROM ecs_systems;
DELETE FROM runs;
INSERT INTO ecs_phases VALUES ('physics', 150, 0.5);
INSERT INTO ecs_systems(name, phase, sql) VALUES
  ('ai', 'update', 'INSERT INTO runs(who, dt) VALUES (''ai'', :dt)'),
  ('force', 'physics', 'INSERT INTO runs VALUES (''force'', ecs_random(1), :dt, NULL)'),
  ('step', 'physics', 'INSERT INTO runs VALUES (''step'', ecs_random(1), :dt, NULL)');
SELECT ecs_tick(1);
SELECT group_concat(who || ' ' || dt), count(DISTINCT tick) FROM runs;
--> force 0.5,step 0.5,force 0.5,step 0.5,ai 1.0|4

-- ecs_random follows from the seed, the tick and its arguments alone.
SELECT ecs_random(5, 'drop');
--= first
SELECT ecs_random(5.0, 'drop') = :first, ecs_random(5, 'Drop') = :first, ecs_random(5) = :first;
--> 1|0|0
SELECT ecs_config('seed', 1), ecs_random(5, 'drop') = :first, ecs_config('seed', 0), ecs_random(5, 'drop') = :first;
--> 1|0|0|1
SELECT ecs_tick(0) > 0, ecs_random(5, 'drop') = :first;
--> 1|0
SELECT count(*), min(n) > 70, max(n) < 130
FROM (SELECT count(*) AS n FROM numbers GROUP BY CAST(ecs_random(value) * 10 AS INT));
--> 10|1|1

SELECT ecs_wrap(370, 0, 360), ecs_wrap(-190, -180, 180), ecs_wrap(360, 0, 360), ecs_wrap(-1e-20, 0, 1),
       ecs_wrap(1, 5, 5), ecs_wrap(NULL, 0, 1), ecs_wrap(9e999, 0, 1), ecs_wrap('7', 0, 4);
--> 10.0|170.0|0.0|0.0|NULL|NULL|NULL|3.0
SELECT ecs_clamp(7, 0, 5), ecs_clamp(-1.5, 0, 5), ecs_clamp(2.5, 0, 5), ecs_clamp(1, NULL, 5), ecs_clamp(5.0, 0, 5),
       ecs_clamp(9007199254740993, 0, 9007199254740992.0), ecs_clamp(9223372036854775807, 0, 9223372036854775808.0);
--> 5|0|2.5|NULL|5|9007199254740992.0|9223372036854775807
SELECT ecs_clamp('far', 0, 1);
--! ecs_clamp, far
