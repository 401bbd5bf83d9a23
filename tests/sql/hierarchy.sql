CREATE VIRTUAL TABLE local USING component(dx INT);
CREATE VIRTUAL TABLE follows USING component(leader ENTITY ON DELETE SET NULL);
CREATE VIRTUAL TABLE worn USING component(wearer ENTITY ON DELETE CASCADE NOT NULL);
CREATE VIRTUAL TABLE focus USING singleton(camera ENTITY);
INSERT INTO ecs_entities(name, parent) VALUES
  ('ship', NULL), ('deck', 1), ('mast', 2), ('cook', 2), ('gull', NULL), ('hat', NULL), ('feather', 6);
INSERT INTO local VALUES (1, 1000), (2, 100), (3, 10), (4, 1);
INSERT INTO follows VALUES (5, 3), (4, 3), (3, 5);
INSERT INTO worn VALUES (6, 4);
UPDATE focus SET camera = 2;

SELECT * FROM ecs_ancestors(3);
--> 3|2|0
--> 2|1|1
--> 1|NULL|2
SELECT group_concat(entity || ':' || depth, ' ') FROM ecs_tree(2);
--> 2:0 3:1 4:1
SELECT group_concat(entity, ' ') FROM ecs_tree;
--> 1 5 6 2 7 3 4
SELECT (SELECT count(*) FROM ecs_tree(NULL)), (SELECT count(*) FROM ecs_tree(99)), (SELECT count(*) FROM ecs_ancestors(NULL));
--> 0|0|0
SELECT group_concat(total) FROM (SELECT sum(l.dx) AS total FROM local e, ecs_ancestors(e.entity) a
  JOIN local l ON l.entity = a.entity GROUP BY e.entity);
--> 1000,1100,1110,1101
SELECT ecs_arg1, entity FROM ecs_tree(2) WHERE depth = 0 OR entity = 4;
--> 2|2
--> 2|4
SELECT group_concat(name) FROM ecs_entities WHERE parent = 2;
--> mast,cook

UPDATE ecs_entities SET parent = 4 WHERE name = 'ship';
--! cycle
UPDATE ecs_entities SET parent = entity WHERE name = 'gull';
--! cycle
UPDATE follows SET leader = 42;
--! follows.leader, 42
INSERT INTO worn(entity) VALUES (5);
--! worn.wearer, NOT NULL

-- References inside a clone point into it, and the others stay.
SELECT ecs_clone(2);
--> 8
SELECT entity, name, parent, leader FROM ecs_entities LEFT JOIN follows USING (entity) WHERE entity >= 8;
--> 8|NULL|1|NULL
--> 9|NULL|8|5
--> 10|NULL|8|9
SELECT ecs_clone(99);
--! ecs_clone, 99

-- Destroying takes the descendants and what cascades from them, and clears the other references.
UPDATE ecs_entities SET parent = 5 WHERE entity = 8;
SAVEPOINT storm;
DELETE FROM ecs_entities WHERE name = 'ship';
SELECT group_concat(entity), (SELECT leader FROM follows WHERE entity = 5), (SELECT camera FROM focus) FROM ecs_entities;
--> 5,8,9,10|NULL|NULL
ROLLBACK TO storm;
RELEASE storm;
SELECT group_concat(entity), (SELECT camera FROM focus), ecs_check() FROM follows WHERE leader = 3;
--> 4,5|2|ok

-- A system passes over a disabled entity, but not over its children, unless it asks for all.
UPDATE ecs_entities SET enabled = FALSE WHERE name = 'deck';
CREATE TABLE seen(locals, entities);
INSERT INTO ecs_systems(name, include_disabled, sql) SELECT 'count ' || value, value - 1,
  'INSERT INTO seen SELECT count(*), (SELECT count(*) FROM ecs_entities) FROM local WHERE entity IN (2, 3)'
FROM numbers WHERE value <= 2;
SELECT ecs_tick(1);
SELECT * FROM seen;
--> 1|10
--> 2|10

-- Depth needs no stack.
DELETE FROM ecs_entities;
INSERT INTO ecs_entities(entity, parent)
WITH RECURSIVE chain(id) AS (SELECT 1000 UNION ALL SELECT id + 1 FROM chain LIMIT 50000)
SELECT id, nullif(id - 1, 999) FROM chain;
SELECT (SELECT max(depth) FROM ecs_tree(1000)), (SELECT count(*) FROM ecs_ancestors(50999));
--> 49999|50000
SELECT count(*), sum(ecs_destroy(entity)), ecs_destroy(1000) FROM ecs_tree(ecs_clone(1000));
--> 50000|1|1
SELECT entities, ecs_check() FROM ecs_world;
--> 0|ok
