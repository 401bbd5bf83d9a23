-- The largest grids cost what was written. A statement here that visited every cell would time out.
--@ open host.db
CREATE VIRTUAL TABLE plain USING grid(x(65535), y(65537), ore INT16, mark TEXT INDEXED, owner ENTITY);
CREATE VIRTUAL TABLE road USING grid(mile(4294967295), toll INT DEFAULT 1);
SELECT rows, bytes < 1000 FROM ecs_components;
--> 4294967295|1
--> 4294967295|1
INSERT INTO plain VALUES (65534, 65536, 3, 'last', ecs_spawn()), (0, 0, 1, 'first', NULL), (7, 40000, 2, NULL, 1);
INSERT INTO road VALUES (4294967294, 5), (2147483648, 6);
INSERT INTO road VALUES (4294967295, 5);
--! road.mile, outside, 4294967294
SELECT sum(bytes) < 100000 FROM ecs_components;
--> 1

SELECT * FROM road WHERE mile > 4294967292;
--> 4294967293|1
--> 4294967294|5
SELECT count(*), sum(ore) FROM plain WHERE x = 7;
--> 65537|2
SELECT count(*), sum(ore) FROM plain WHERE x >= 65530 AND y BETWEEN 65535 AND 1e30;
--> 10|3
SELECT count(*) FROM plain WHERE x IN (0, 7) AND y IN (0, 40000, 70000);
--> 4
SELECT count(*) FROM plain WHERE x = 7 AND y = 40000 OR x = 1 AND y = 1;
--> 2
SELECT count(*) FROM plain WHERE y IS 3;
--> 65535
SELECT count(*) FROM plain WHERE x < 0;
--> 0
SELECT count(*) FROM plain WHERE y = NULL;
--> 0
SELECT count(*) FROM plain WHERE y = 'north';
--> 0
SELECT count(*) FROM plain WHERE x > x'00';
--> 0
SELECT x, y FROM plain WHERE ore > 1;
--> 7|40000
--> 65534|65536
SELECT x FROM plain WHERE mark = 'last' UNION ALL SELECT count(*) FROM plain WHERE owner = 1;
--> 65534
--> 2
SELECT x, y FROM plain ORDER BY y, x LIMIT 1 OFFSET 65535;
--> 0|1
SELECT count(*), sum(near.ore) FROM plain here JOIN plain near
  ON near.x BETWEEN here.x - 1 AND here.x + 1 AND near.y BETWEEN here.y - 1 AND here.y + 1 WHERE here.ore > 0;
--> 17|6

SELECT ecs_exec('UPDATE plain SET ore = ore + 1 WHERE x > 65532 AND y >= 65536');
--> 2
SELECT ecs_exec('DELETE FROM road WHERE mile BETWEEN 2147483647 AND 2147483649');
--> 3
SELECT ecs_checkpoint('dug'), ecs_save('dug.db');
SELECT ecs_hash();
--= dug
SELECT ecs_exec('DELETE FROM plain');
--> 4294967295
SELECT length(ecs_diff('dug')) < 1000, (SELECT count(*) FROM plain WHERE ore > 0);
--> 1|0
SELECT ecs_rewind('dug');

--@ open host.db
SELECT ecs_hash() = :dug, ecs_check(), page_count * page_size < 200000 FROM pragma_page_count, pragma_page_size;
--> 1|ok|1
--@ plain dug.db
SELECT x, y, ore FROM plain;
--> 0|0|1
--> 7|40000|2
--> 65533|65536|1
--> 65534|65536|4
--@ open :memory:
SELECT ecs_load('dug.db');
SELECT ecs_hash() = :dug;
--> 1
SELECT ecs_alter('plain', 'y(65537), x(65535), ore INT', 'drop_unknown');
SELECT ore FROM plain WHERE x = 7 AND y = 40000;
--> 2

-- Native statements find a few cells as SQLite does: by alternatives, or from a list.
--@ open :memory:
CREATE VIRTUAL TABLE sea USING grid(x(60000), y(60000), depth INT);
CREATE VIRTUAL TABLE buoy USING relation(bx INT, by REAL);
INSERT INTO buoy VALUES (5, 59999), (59999, 0), (7, 0.5), (-1, 3), (60000, 3);
INSERT INTO ecs_systems(name, sql) VALUES
  ('either', 'UPDATE sea SET depth = 1 WHERE x = 1 AND y = 2 OR x BETWEEN 4 AND 5 AND y IN (7, 9)'),
  ('listed', 'UPDATE sea SET depth = depth + 2 WHERE (y, x) IN (SELECT by, bx FROM buoy)'),
  ('exists', 'UPDATE sea SET depth = depth + 4 WHERE y > 0 AND EXISTS (SELECT 1 FROM buoy WHERE bx = x AND by = y)'),
  ('around', 'UPDATE sea SET depth = (
     SELECT sum(n.depth) FROM sea n
     WHERE (n.x, n.y) IN ((sea.x - 1, sea.y), (sea.x + 1, sea.y), (sea.x, sea.y - 1), (sea.x, sea.y + 1)))
   WHERE x = 4 AND y = 8');
SELECT ecs_run(name), engine FROM ecs_systems;
--> 5|native
--> 2|native
--> 1|native
--> 1|native
SELECT sum(fallbacks) FROM ecs_profile;
--> 0
SELECT group_concat(depth) FROM sea WHERE x = 4 AND y = 8 OR x = 5 AND y = 59999 OR x = 59999 AND y = 0;
--> 2,6,2
