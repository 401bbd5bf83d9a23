-- The library has no generate_series, so the extension brings one.
SELECT group_concat(value) FROM generate_series(1, 9, 4);
--> 1,5,9
SELECT group_concat(value) FROM generate_series(3, -3, -3);
--> 3,0,-3
SELECT group_concat(value) FROM generate_series('1', 3.9, 0);
--> 1,2,3
SELECT value, start, stop, step FROM generate_series(7) LIMIT 1;
--> 7|7|4294967295|1
SELECT count(*) FROM generate_series(2, 1) UNION ALL SELECT count(*) FROM generate_series(1, NULL);
--> 0
--> 0
SELECT group_concat(value) FROM generate_series(-9223372036854775808, 9223372036854775807, 9223372036854775807);
--> -9223372036854775808,-1,9223372036854775806
SELECT group_concat(value) FROM generate_series(9223372036854775807, -9223372036854775808, -9223372036854775808);
--> 9223372036854775807,-1
SELECT group_concat(a.value || b.value) FROM generate_series(1, a.value) b, generate_series(1, 2) a;
--> 11,21,22
SELECT count(*) FROM generate_series(1, 9) WHERE value = 2 OR value = 3 OR value > 8;
--> 3
SELECT * FROM generate_series;
--! argument is missing

-- A system may use it, and may stop with a message of its own.
CREATE VIRTUAL TABLE total USING singleton(n INT);
INSERT INTO ecs_systems(name, sql) VALUES ('add',
  'UPDATE total SET n = n + (SELECT sum(value) FROM generate_series(1, 4));
   SELECT ecs_fail(n || '' is too much'') FROM total WHERE n > 15');
SELECT ecs_tick(1), ecs_save('series.db');
SELECT ecs_tick(1);
--! system add, 20 is too much
SELECT n FROM total;
--> 10
--@ sandboxed
--@ open :memory:
SELECT ecs_load('series.db'), ecs_tick(1);
--! system add, 20 is too much
