-- Searches through SQL, against the same questions asked of every row.
CREATE VIRTUAL TABLE place USING component(x FLOAT32, y INT16, z REAL, size UINT8);
CREATE VIRTUAL TABLE prey USING component;
CREATE VIRTUAL TABLE balls USING spatial(place(x, y, z), place(size));
CREATE VIRTUAL TABLE herd USING spatial(place(x, y, z), prey);
CREATE VIRTUAL TABLE map USING spatial(place(x, z));
INSERT INTO place
SELECT ecs_spawn(), value * 37 % 61, value * value % 53 - 20, value * 11 % 47, iif(value = 77, 25, value % 4)
FROM numbers WHERE value <= 400;
INSERT INTO prey SELECT entity FROM place WHERE entity % 7 = 0;
CREATE TEMP TABLE gap AS
SELECT p.entity AS a, q.entity AS b, p.size AS a_size, q.size AS b_size,
       sqrt((p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y) + (p.z - q.z) * (p.z - q.z)) AS distance
FROM place p, place q;
CREATE INDEX temp.gap_order ON gap(a, distance, b);

SELECT count(*) > 50, group_concat(a || '-' || b || ':' || distance) =
  (SELECT group_concat(a || '-' || b || ':' || distance)
   FROM (SELECT * FROM gap WHERE a < b AND distance <= a_size + b_size ORDER BY a, b))
FROM ecs_overlaps('balls');
--> 1|1
SELECT count(*) > 10, group_concat(a || '-' || b) =
  (SELECT group_concat(a || '-' || b)
   FROM (SELECT * FROM gap WHERE a % 7 = 0 AND a <> b AND distance <= b_size ORDER BY a, b))
FROM ecs_overlaps('herd', 'balls');
--> 1|1
SELECT count(*) > 100, group_concat(a || '-' || b || ':' || distance) =
  (SELECT group_concat(a || '-' || b || ':' || distance)
   FROM (SELECT * FROM gap WHERE a <> b AND distance <= a_size + b_size ORDER BY a, b))
FROM ecs_overlaps('balls', 'BALLS');
--> 1|1
SELECT sum((SELECT group_concat(entity) FROM ecs_nearest('herd', 3, p.x, p.y, p.z)) =
           (SELECT group_concat(b) FROM (SELECT b FROM gap WHERE a = p.entity AND b % 7 = 0
                                         ORDER BY distance, b LIMIT 3)))
FROM place p;
--> 400
SELECT count(*) > 1000, count(*) = (SELECT count(*) FROM gap WHERE distance <= 9)
FROM place p, ecs_within('balls', 9, p.x, p.y, p.z);
--> 1|1

-- An index lists its members, and can't be written.
SELECT count(*), min(entity), (SELECT rows FROM ecs_components WHERE name = 'herd') FROM herd;
--> 57|7|57
DELETE FROM herd;
--! herd

-- It follows writes, savepoints and rewinds.
SELECT ecs_checkpoint('before');
BEGIN;
UPDATE place SET x = 903, z = 904 WHERE entity = 14;
SAVEPOINT moved;
SELECT ecs_destroy(14);
SELECT entity FROM ecs_within('map', 5, 900, 900);
--> (none)
ROLLBACK TO moved;
COMMIT;
SELECT entity, distance FROM ecs_within('map', 5, 900, 900);
--> 14|5.0
SELECT entity FROM ecs_within('map', 4.999, 900, 900);
--> (none)
SELECT ecs_save('moved.db'), ecs_rewind('before');
SELECT entity FROM ecs_within('map', 5, 900, 900);
--> (none)
SELECT ecs_load('moved.db');
SELECT entity FROM ecs_nearest('map', 1, '900', 900);
--> 14

-- Systems pass over disabled entities.
CREATE VIRTUAL TABLE seen USING singleton(plain INT, with_disabled INT);
INSERT INTO ecs_systems(name, include_disabled, sql) VALUES
  ('plain', 0, 'UPDATE seen SET plain = (SELECT distance < 6 FROM ecs_nearest(''map'', 1, 900, 900))'),
  ('all', 1, 'UPDATE seen SET with_disabled = (SELECT entity FROM ecs_nearest(''map'', 1, 900, 900))');
UPDATE ecs_entities SET enabled = 0 WHERE entity = 14;
SELECT ecs_tick(1);
SELECT *, (SELECT entity FROM ecs_nearest('map', 1, 900, 900)) FROM seen;
--> 0|14|14

-- A statement doesn't find what it spawns.
CREATE VIRTUAL TABLE twin USING template(place);
INSERT INTO twin(place_x, place_z)
SELECT 900, 900 FROM numbers CROSS JOIN ecs_within('map', 5 + value / 10.0, 900, 900) WHERE value <= 6;
SELECT count(*) FROM twin;
--> 6

-- Odd numbers.
UPDATE place SET z = 1e999 WHERE entity = 14;
SELECT count(*), sum(entity = 14), (SELECT count(*) FROM map) FROM ecs_within('map', 1e999, 0, 0);
--> 405|0|406
SELECT (SELECT count(*) FROM ecs_within('map', NULL, 0, 0)), (SELECT count(*) FROM ecs_within('map', -1, 0, 0)),
       (SELECT count(*) FROM ecs_nearest('map', 0, 0, 0)), (SELECT count(*) FROM ecs_nearest('map', 1, NULL, 0)),
       (SELECT count(*) FROM ecs_nearest('map', 1, 0, 1e999)), (SELECT count(*) FROM ecs_nearest('map', 1e15, 0, 0));
--> 0|0|0|0|0|405

-- Mistakes.
SELECT * FROM ecs_within('mop', 1, 0, 0);
--! ecs_within, mop
SELECT * FROM ecs_within('place', 1, 0, 0);
--! place, not a spatial index
SELECT * FROM ecs_within('balls', 1, 0, 0);
--! balls, 3 axes, 2 coordinates
SELECT * FROM ecs_nearest('map', 1, 0, 0, 0);
--! map, 2 axes, 3 coordinates
SELECT * FROM ecs_nearest('map', -1, 0, 0);
--! k, negative
SELECT * FROM ecs_nearest('map', 1.5, 0, 0);
--! k, 1.5
SELECT * FROM ecs_within('map', 'far', 0, 0);
--! radius, far
SELECT * FROM ecs_within('map', 1);
--! ecs_within
SELECT * FROM ecs_overlaps('map', 'balls');
--! map, 2 axes, balls
SELECT ecs_check();
--> ok
