-- Many scattered deletes loosen a page, and a checkpoint keeps it so. Every reader must cope.
CREATE VIRTUAL TABLE unit USING component(n INT32, x FLOAT32, label TEXT);
CREATE VIRTUAL TABLE total USING component(sum INT);
CREATE VIRTUAL TABLE word USING component(n INT32);
CREATE TABLE plain(entity INTEGER PRIMARY KEY, n, x, label);
INSERT INTO plain SELECT ecs_spawn(), value, iif(value = 2999, -0.0, value / 2.0), 'u' || value
  FROM (WITH RECURSIVE s(value) AS (SELECT 1 UNION ALL SELECT value + 1 FROM s WHERE value < 3000)
        SELECT value FROM s);
INSERT INTO unit SELECT * FROM plain;
INSERT INTO word SELECT entity, n FROM plain;
INSERT INTO total SELECT entity, 0 FROM plain;
DELETE FROM plain WHERE n * 7919 % 13 < 5 AND n <> 2999;
DELETE FROM unit WHERE entity NOT IN (SELECT entity FROM plain);
DELETE FROM word WHERE entity NOT IN (SELECT entity FROM plain);
SELECT ecs_checkpoint('loose') IS NOT NULL;
--> 1
CREATE TEMP TABLE before AS SELECT ecs_hash() AS hash;

SELECT count(*) FROM (SELECT * FROM plain EXCEPT SELECT * FROM unit);
--> 0
SELECT (SELECT group_concat(label) FROM unit WHERE n > 1000 AND n < 1200)
     = (SELECT group_concat(label) FROM plain WHERE n > 1000 AND n < 1200);
--> 1

-- Native statements read them: all rows, some rows, and with rows missing.
SELECT ecs_exec('UPDATE total SET sum = n FROM unit WHERE unit.entity = total.entity') =
       (SELECT count(*) FROM plain);
--> 1
SELECT ecs_exec('UPDATE total SET sum = sum + n FROM word
                 WHERE word.entity = total.entity AND n % 3 = 0') > 0;
--> 1
SELECT ecs_exec('UPDATE total SET sum = sum +
                 coalesce((SELECT n FROM word WHERE word.entity = total.entity), -1)');
--> 3000
SELECT count(*) FROM total LEFT JOIN plain USING (entity)
  WHERE sum <> coalesce(n * (2 + (n % 3 = 0)), -1);
--> 0

-- And write them.
SELECT ecs_exec('UPDATE unit SET n = -n WHERE n % 2 = 0') > 0;
--> 1
SELECT count(*) FROM (SELECT entity, iif(n % 2, n, -n), x, label FROM plain EXCEPT SELECT * FROM unit);
--> 0

-- A loaded world has packed pages, and the same hash. So has one that a diff brought back.
SELECT ecs_rewind('loose') IS NOT NULL;
--> 1
SELECT ecs_save('loose.db');
--> 3000
INSERT INTO word SELECT entity, 1 FROM total WHERE entity NOT IN (SELECT entity FROM plain);
DELETE FROM unit WHERE n % 5 = 0;
CREATE TEMP TABLE after AS SELECT ecs_hash() AS hash, ecs_diff('loose') AS diff;
SELECT ecs_rewind('loose') IS NOT NULL;
--> 1
SELECT ecs_apply(diff) IS NOT NULL FROM after;
--> 1
SELECT ecs_hash() = hash FROM after;
--> 1
SELECT ecs_load('loose.db');
--> 3000
SELECT ecs_hash() = hash, ecs_check() FROM before;
--> 1|ok
