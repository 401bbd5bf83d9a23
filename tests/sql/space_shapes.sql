-- ecs_touching, ecs_in_box and ecs_raycast in flat space.
CREATE VIRTUAL TABLE orb USING component(x REAL, y REAL, z REAL, r REAL);
CREATE VIRTUAL TABLE discs USING spatial(orb(x, y), orb(r));
CREATE VIRTUAL TABLE spheres USING spatial(orb(x, y, z), orb(r));
CREATE VIRTUAL TABLE dots USING spatial(orb(x, y));
INSERT INTO orb VALUES (ecs_spawn(), 30, 0, 0, 20), (ecs_spawn(), 6, 8, 24, 1), (ecs_spawn(), 6, -8, 0, 1),
                       (ecs_spawn(), -1, 7, 0, 5);

SELECT entity, distance FROM ecs_touching('discs', 9, 0, 0) WHERE entity <> 4;
--> 2|10.0
--> 3|10.0
SELECT group_concat(entity) FROM ecs_touching('discs', 10, 0, 0);
--> 4,2,3,1
SELECT group_concat(entity) FROM ecs_touching('spheres', 10, 0, 0, 0);
--> 4,3,1
SELECT count(*) FROM ecs_touching('discs', 9e999, 0, 0);
--> 4

SELECT * FROM ecs_in_box('discs', 6, -8, 30, 8);
--> 1
--> 2
--> 3
SELECT entity FROM ecs_in_box('spheres', -9e999, -9e999, 1, 9e999, 9e999, 24);
--> 2
SELECT entity FROM ecs_in_box('discs', 30, -8, 6, 8);
--> (none)

-- A slanted ray grazes 4, and ends on the edge of 2.
SELECT entity, distance FROM ecs_raycast('discs', 0, -3, -4, 9, 12);
--> 4|10.0
--> 2|14.0
SELECT entity, distance FROM ecs_raycast('discs', 0, 6, 50, 6, 9);
--> 2|41.0
SELECT entity, distance FROM ecs_raycast('spheres', 2, 6, 8, 50, 6, 8, 10);
--> 2|23.0
SELECT entity, distance FROM ecs_raycast('dots', 0, 0, 0, 6, -8);
--> 3|10.0
-- Ties go to the lower id, and a ray that starts in a body touches it at once, even if it leaves.
SELECT entity, distance FROM ecs_raycast('dots', 10, 0.5, 0, -1, 0);
--> 2|0.0
--> 3|0.0
--> 4|0.0
SELECT entity, distance FROM ecs_raycast('discs', 0, 12, 0, 12, 0);
--> 1|0.0
SELECT entity, distance FROM ecs_raycast('discs', 0, 0, 0, 1e300, 0);
--> 1|10.0
SELECT entity FROM ecs_raycast('discs', 0, -1.7e308, -8, 1.7e308, -8);
--> 1
--> 3

SELECT * FROM ecs_touching('discs', -1, 30, 0) UNION ALL SELECT * FROM ecs_touching('discs', NULL, 30, 0)
UNION ALL SELECT * FROM ecs_touching('discs', 9e999, 9e999, 0)
UNION ALL SELECT * FROM ecs_raycast('discs', -1, 30, 0, 0, 0)
UNION ALL SELECT * FROM ecs_raycast('discs', 0, 30, 0, NULL, 0)
UNION ALL SELECT * FROM ecs_raycast('discs', 0, 30, 0, 9e999, 0)
UNION ALL SELECT *, 0 FROM ecs_in_box('discs', -99, -99, 99, NULL);
--> (none)

SELECT * FROM ecs_touching('spheres', 1, 0, 0);
--! spheres has 3 axes, 2 coordinates
SELECT * FROM ecs_in_box('discs', 0, 0, 0, 1, 1);
--! discs has 2 axes, need 4 coordinates, have 5
SELECT * FROM ecs_raycast('spheres', 0, 0, 0, 1, 1);
--! spheres has 3 axes, need 6 coordinates, have 4
SELECT * FROM ecs_raycast('discs', 0, 0, 0, 1, 'up');
--! y1, number
SELECT * FROM ecs_in_box('orb', 0, 0, 1, 1);
--! orb, not a spatial index

-- A system doesn't see disabled members.
CREATE VIRTUAL TABLE seen USING singleton(touched INT, boxed INT, struck INT);
UPDATE ecs_entities SET enabled = 0 WHERE entity = 1;
INSERT INTO ecs_systems(name, sql) VALUES ('look',
  'UPDATE seen SET touched = (SELECT count(*) FROM ecs_touching(''discs'', 99, 0, 0)),
                   boxed = (SELECT count(*) FROM ecs_in_box(''discs'', -99, -99, 99, 99)),
                   struck = (SELECT count(*) FROM ecs_raycast(''discs'', 99, 0, 0, 1, 1))');
SELECT ecs_tick(1), engine FROM ecs_systems;
--> 1|native
SELECT * FROM seen;
--> 3|3|3
UPDATE ecs_systems SET include_disabled = 1;
SELECT ecs_tick(1);
SELECT * FROM seen;
--> 4|4|4
