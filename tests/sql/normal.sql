-- ecs_normal follows from the same things as ecs_random, and has these bits on every machine.
SELECT CAST(ecs_normal(1) * (1 << 60) AS INT), CAST(ecs_normal(2, 'gust') * (1 << 60) AS INT);
--> 634456443684643584|2723217037627332608
SELECT ecs_normal(5);
--= first
SELECT ecs_normal(5.0) = :first, ecs_normal(5, 0) = :first, typeof(ecs_normal(NULL));
--> 1|0|real
SELECT ecs_config('seed', 1), ecs_normal(5) = :first, ecs_config('seed', 0), ecs_normal(5) = :first;
--> 1|0|0|1
SELECT ecs_tick(0) > 0, ecs_normal(5) = :first;
--> 1|0

-- The native kernel gives SQLite's bits, for every type of argument.
CREATE VIRTUAL TABLE gust USING component(word TEXT, big INT, x REAL, y REAL, z REAL);
INSERT INTO gust(entity, word, big) SELECT ecs_spawn(), nullif('w' || (value % 9), 'w0'), value << 52 FROM generate_series(1, 700);
INSERT INTO ecs_systems(name, sql) VALUES ('blow',
  'UPDATE gust SET x = ecs_normal(entity), y = ecs_normal(word, entity / 7.0), z = ecs_normal(3) + ecs_normal(big, word) + ecs_random(entity)');
SELECT ecs_checkpoint('calm'), ecs_tick(1);
SELECT engine, fallbacks, (SELECT count(DISTINCT x) FROM gust) FROM ecs_profile;
--> native|0|700
SELECT ecs_hash();
--= native
SELECT ecs_rewind('calm'), ecs_config('native', 0), ecs_tick(1);
SELECT ecs_hash() = :native;
--> 1
