-- Every search gives the same world on both executors, flat and wrapped, in 2 and 3 dimensions.
CREATE VIRTUAL TABLE orb USING component(x REAL, y REAL, z FLOAT32, r INT8);
CREATE VIRTUAL TABLE sense USING component(near INT, aim ENTITY, way REAL, boxed INT, crowd REAL);
CREATE VIRTUAL TABLE hit USING event(source INT, target INT, way REAL);
CREATE VIRTUAL TABLE plane USING spatial(orb(x, y), orb(r));
CREATE VIRTUAL TABLE torus USING spatial(orb(x, y), orb(r), wrap=(200, 150));
CREATE VIRTUAL TABLE cube USING spatial(orb(x, y, z), orb(r), wrap=(200, 0, 40));
INSERT INTO orb SELECT ecs_spawn(), ecs_random(value, 1) * 220, ecs_random(value, 2) * 150, value % 47, value % 4
FROM numbers WHERE value <= 600;
INSERT INTO sense(entity) SELECT entity FROM orb;
UPDATE ecs_entities SET enabled = 0 WHERE entity % 13 = 0;

INSERT INTO ecs_systems(name, sql) VALUES
('count', 'UPDATE sense SET near = (SELECT count(*) FROM ecs_within(''torus'', 12, o.x, o.y))
                                 + (SELECT count(*) FROM ecs_touching(''cube'', o.r, o.x, o.y, o.z))
           FROM orb o WHERE o.entity = sense.entity'),
('aim', 'UPDATE sense SET
           aim = (SELECT entity FROM ecs_raycast(''torus'', 0.5, o.x, o.y, o.x + 300, o.y - o.z) h
                  WHERE h.entity <> o.entity ORDER BY distance, entity LIMIT 1),
           way = (SELECT coalesce(max(distance), -1) FROM ecs_raycast(''cube'', 1, o.x, o.y, o.z, 0, nullif(o.r, 3), 90))
         FROM orb o WHERE o.entity = sense.entity'),
('select', 'UPDATE sense SET boxed = (SELECT coalesce(sum(entity), 0) FROM ecs_in_box(''cube'', o.x, 0, o.z, o.x + 30, o.y, 5))
            FROM orb o WHERE o.entity = sense.entity
              AND EXISTS (SELECT 1 FROM ecs_in_box(''plane'', o.x, o.y, o.x + 5, o.y + 5) b WHERE b.entity <> o.entity)'),
('crowd', 'UPDATE sense SET crowd = (SELECT max(distance) FROM ecs_nearest(''torus'', 4, o.x, o.y))
           FROM orb o WHERE o.entity = sense.entity'),
('shoot', 'INSERT INTO hit SELECT o.entity, h.entity, h.distance
           FROM orb o CROSS JOIN ecs_raycast(''plane'', 0, o.x, o.y, 100, 75) h WHERE o.entity % 20 = 0;
           INSERT INTO hit SELECT * FROM ecs_overlaps(''cube'')'),
('move', 'UPDATE orb SET x = x + (SELECT count(*) FROM ecs_touching(''plane'', 3, orb.x, orb.y)), y = y - 7'),
('burn', 'DELETE FROM orb WHERE entity IN (SELECT entity FROM ecs_in_box(''torus'', 195, 0, 2, 20))');

SELECT ecs_checkpoint('start');
SELECT ecs_tick(1, 3);
SELECT group_concat(DISTINCT engine), sum(fallbacks) FROM ecs_profile;
--> native|0
SELECT min(near) > 0, count(aim) > 500, sum(way > 0) > 100, sum(boxed > 0) > 100, (SELECT count(*) FROM orb) < 600
FROM sense WHERE entity IN (SELECT entity FROM orb) AND entity % 13 <> 0;
--> 1|1|1|1|1
SELECT ecs_hash();
--= native

SELECT ecs_rewind('start'), ecs_config('native', 0);
SELECT ecs_tick(1, 3);
SELECT ecs_hash() = :native, group_concat(DISTINCT engine) FROM ecs_systems;
--> 1|sqlite

-- A call that must fail is left to SQLite, which says why.
SELECT ecs_config('native', 1);
INSERT INTO ecs_systems(name, sql) VALUES ('flat box', 'DELETE FROM orb WHERE entity IN (SELECT * FROM ecs_in_box(''cube'', 0, 0, 1, 1))');
SELECT ecs_run('flat box', 1);
--! cube has 3 axes, need 6 coordinates
INSERT INTO ecs_systems(name, sql) VALUES ('two spaces', 'INSERT INTO hit SELECT * FROM ecs_overlaps(''plane'', ''torus'')');
SELECT ecs_run('two spaces', 1);
--! plane and torus wrap differently along x
