-- Indexes that wrap around.
--@ open torus.db
CREATE VIRTUAL TABLE orb USING component(x REAL, y REAL, r REAL);
CREATE VIRTUAL TABLE torus USING spatial(orb(x, y), orb(r), WRAP = (+80, 60.0));
CREATE VIRTUAL TABLE tube USING spatial(orb(x, y), wrap=(80, 0), orb(r));
CREATE VIRTUAL TABLE plane USING spatial(orb(x, y), orb(r), wrap=(0, 0));
INSERT INTO orb VALUES (ecs_spawn(), 1, 2, 2), (ecs_spawn(), 78, 58, 3), (ecs_spawn(), -120, 90, 1);

SELECT * FROM ecs_overlaps('torus');
--> 1|2|5.0
SELECT * FROM ecs_overlaps('tube') UNION ALL SELECT * FROM ecs_overlaps('plane');
--> (none)
SELECT * FROM ecs_overlaps('torus', 'tube');
--! torus and tube wrap differently along y
SELECT * FROM ecs_within('torus', 5, 161, -58);
--> 1|0.0
--> 2|5.0
SELECT * FROM ecs_nearest('tube', 1, 40, 100);
--> 3|10.0
SELECT * FROM ecs_touching('torus', 1, 78, 2);
--> 1|3.0
--> 2|4.0
SELECT group_concat(entity) FROM ecs_touching('torus', 1e6, 40, 30);
--> 3,2,1

-- A box runs up from its first corner.
SELECT group_concat(entity) FROM ecs_in_box('torus', 78, 58, 1, 2);
--> 1,2
SELECT group_concat(entity) FROM ecs_in_box('torus', -2, -2, 1, 2);
--> 1,2
SELECT group_concat(entity) FROM ecs_in_box('torus', 2, 0, 77, 60);
--> 3
SELECT group_concat(entity) FROM ecs_in_box('torus', 5, -9e999, 85, 0);
--> 1,2,3
SELECT count(*) FROM ecs_in_box('tube', 0, 58, 80, 2);
--> 0

-- A ray follows its vector, and finds each member at its first touch.
SELECT * FROM ecs_raycast('torus', 0, 10, 2, 70, 2);
--> (none)
SELECT * FROM ecs_raycast('torus', 0, 10, 2, 1e18, 2);
--> 1|69.0
SELECT * FROM ecs_raycast('torus', 0, 40, 0, 40, -1e300);
--> 3|29.0
-- These two drift by 1 in a million laps.
SELECT entity, round(distance / 80e6, 3) FROM ecs_raycast('torus', 0, 0, 10, 80e9, 1010);
--> 3|19.0
--> 2|45.0
--> 1|50.0
SELECT entity, round(distance / 80e6, 3) FROM ecs_raycast('tube', 0, 0, 10, 80e9, 1010);
--> 2|45.0
--> 3|79.0

CREATE VIRTUAL TABLE bad USING spatial(orb(x, y), wrap=80);
--! option wrap, a size for each axis
CREATE VIRTUAL TABLE bad USING spatial(orb(x, y), wrap=(80));
--! needs 2 sizes, has 1
CREATE VIRTUAL TABLE bad USING spatial(orb(x, y), wrap=(1, 2, 3, 4));
--! needs 2 sizes, has 4
CREATE VIRTUAL TABLE bad USING spatial(orb(x, y), wrap=(80, -1));
--! wrap gives y the size -1
CREATE VIRTUAL TABLE bad USING spatial(orb(x, y), wrap=(9e999, 1));
--! wrap gives x, finite
CREATE VIRTUAL TABLE bad USING spatial(orb(x, y), wrap=(NULL, '1'));
--! expected a number, NULL
CREATE VIRTUAL TABLE bad USING spatial(orb(x, y), wrap=(1, 1), wrap=(1, 1));
--! option wrap, twice
CREATE VIRTUAL TABLE bad USING spatial(orb(x, y), size=(1, 1));
--! option size, only wrap
CREATE VIRTUAL TABLE bad USING spatial(wrap=(1, 1), orb(x, y));
--! first comes a component

-- A component may still be named wrap.
CREATE VIRTUAL TABLE wrap USING component;
CREATE VIRTUAL TABLE gifts USING spatial(orb(x, y), wrap, wrap=(0.0560814, 1e-3));

-- The sizes last through ecs_alter, the host database and a snapshot.
SELECT ecs_alter('orb', 'x REAL, y REAL, r REAL, mass REAL');
SELECT ecs_hash();
--= hash
SELECT ecs_save('saved.db');
--@ open torus.db
SELECT *, ecs_hash() = :hash FROM ecs_overlaps('torus');
--> 1|2|5.0|1
--@ open other.db
SELECT ecs_load('saved.db');
SELECT *, ecs_hash() = :hash FROM ecs_overlaps('torus');
--> 1|2|5.0|1
SELECT ecs_alter('gifts', 'orb(x, y), wrap=(80, 60)');
SELECT count(*) FROM ecs_overlaps('gifts', 'torus');
--> 0
SELECT ecs_alter('torus', 'orb(x, y), orb(r), wrap=(80, 59)');
SELECT a, b, round(distance * distance) FROM ecs_overlaps('torus');
--> 1|2|18.0
