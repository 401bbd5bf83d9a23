CREATE VIRTUAL TABLE mass USING component(kg REAL DEFAULT 2);
CREATE VIRTUAL TABLE awake USING component;

-- Plain spawns count from 1, by function or by INSERT.
SELECT ecs_spawn();
--> 1
INSERT INTO ecs_entities DEFAULT VALUES;
INSERT INTO ecs_entities(name) VALUES ('hero');
SELECT last_insert_rowid(), ecs_entity('hero'), ecs_entity('Hero'), ecs_entity(NULL);
--> 3|3|NULL|NULL
SELECT * FROM ecs_entities;
--> 1|NULL|NULL|1
--> 2|NULL|NULL|1
--> 3|hero|NULL|1

-- A function leaves the connection's counters alone.
SELECT ecs_config('sync', 'manual');
SELECT total_changes();
--= changes
SELECT ecs_destroy(ecs_spawn());
SELECT last_insert_rowid(), total_changes() = :changes;
--> 3|1
SELECT ecs_config('sync', 'commit');

-- Names are unique, and a refused INSERT spawns nothing.
BEGIN;
INSERT INTO ecs_entities(name) VALUES ('hero');
--! unique, hero
INSERT OR IGNORE INTO ecs_entities(name) VALUES ('hero');
INSERT INTO ecs_entities(name, parent) VALUES ('orphan', 77);
--! parent, 77
INSERT INTO ecs_entities(enabled) VALUES (2);
--! enabled, 2
COMMIT;
SELECT count(*) FROM ecs_entities;
--> 3
UPDATE ecs_entities SET name = 'hero' WHERE entity = 1;
--! hero
UPDATE ecs_entities SET name = 12 WHERE entity = 1;
SELECT ecs_entity(12), (SELECT entity FROM ecs_entities WHERE name = 12);
--> 1|1
UPDATE ecs_entities SET name = '' WHERE entity = 1;
SELECT name FROM ecs_entities WHERE entity = 1;
--> NULL
UPDATE ecs_entities SET name = 'a' || char(0) || 'b' WHERE entity = 1;
--! NUL
UPDATE ecs_entities SET entity = 50 WHERE entity = 1;
--! cannot change
UPDATE ecs_entities SET enabled = NULL;
--! enabled

-- OR REPLACE takes a name from its owner, who goes; on a live id it keeps the components.
INSERT INTO mass(entity) VALUES (1), (2), (3);
INSERT INTO awake VALUES (1), (2);
INSERT OR REPLACE INTO ecs_entities(entity, name) VALUES (2, 'hero');
SELECT entity, name, kg FROM ecs_entities JOIN mass USING (entity);
--> 1|NULL|2.0
--> 2|hero|2.0
SELECT component FROM ecs_entity_components WHERE entity = 2 ORDER BY 1;
--> awake
--> mass
SELECT count(*) FROM ecs_entity_components;
--> 4

-- A slot is used again under a new id, and the old id stays dead.
SELECT ecs_spawn();
--= reborn
SELECT :reborn = (1 << 32) + 3, ecs_alive(3), ecs_alive(:reborn), ecs_destroy(3), ecs_destroy(NULL);
--> 1|0|1|0|0
SELECT count(*) FROM ecs_entities WHERE entity = 3;
--> 0
INSERT INTO mass VALUES (3, 1);
--! mass, 3, ecs_spawn()
SELECT ecs_destroy('hero');
--! ecs_entity('hero')
SELECT * FROM ecs_tree('hero');
--! ecs_entity('hero')
INSERT INTO ecs_entities(entity) VALUES (4);
--! dead
INSERT INTO ecs_entities(entity) VALUES (0);
--! entity
INSERT INTO ecs_entities(entity) VALUES (-5);
--! entity, -5
INSERT INTO ecs_entities(entity) VALUES (1 << 53);
--! entity
INSERT INTO ecs_entities(entity) VALUES (1.5);
--! entity, 1.5

-- Scans and IN lists go by index, and ORDER BY by id.
INSERT INTO ecs_entities(entity) VALUES (9);
SELECT group_concat(entity & 255) FROM ecs_entities;
--> 1,2,3,9
SELECT group_concat(entity & 255) FROM ecs_entities WHERE entity IN (9, :reborn, 1, '1', 1.0, NULL, 'x');
--> 1,3,9
SELECT group_concat(entity & 255) FROM (SELECT entity FROM ecs_entities ORDER BY entity);
--> 1,2,9,3
SELECT group_concat(entity & 255) FROM ecs_entities WHERE entity > 1;
--> 2,3,9
SELECT group_concat(entity) FROM ecs_entities WHERE entity BETWEEN 2 AND 9;
--> 2,9

-- The key compares as an INTEGER PRIMARY KEY does, under either name.
SELECT (SELECT count(*) FROM mass WHERE entity = '2'), (SELECT count(*) FROM mass WHERE rowid = 2.0),
       (SELECT count(*) FROM mass WHERE entity = 1.5), (SELECT count(*) FROM mass WHERE entity IS NULL),
       (SELECT count(*) FROM mass WHERE entity IS 2), (SELECT count(*) FROM mass WHERE entity = x'32');
--> 1|1|0|0|1|0

-- A row can move to another entity.
INSERT INTO mass(rowid, kg) VALUES (9, 7);
UPDATE mass SET entity = :reborn WHERE entity = 9;
UPDATE mass SET rowid = 1 WHERE kg = 7;
--! unique, mass
UPDATE mass SET entity = NULL WHERE kg = 7;
--! mass, entity
UPDATE OR REPLACE mass SET entity = 1 WHERE kg = 7;
SELECT * FROM mass;
--> 1|7.0
--> 2|2.0

-- Memory follows the rows, not the highest id.
SELECT bytes FROM ecs_world;
--= bytes
INSERT INTO ecs_entities(entity) VALUES (4294967295);
INSERT INTO mass VALUES (4294967295, 1);
SELECT bytes - :bytes < 100000, (SELECT max(entity) FROM mass) FROM ecs_world;
--> 1|4294967295
SELECT count(*) FROM ecs_entity_components WHERE component = 'MASS';
--> 3

-- A scan meets each row once, whatever is destroyed or spawned under it.
DELETE FROM ecs_entities;
INSERT INTO mass SELECT ecs_spawn(), a.value FROM numbers a, numbers b WHERE b.value <= 3;
SELECT count(ecs_spawn()) FROM ecs_entities;
--> 3000
SELECT count(*), sum(ecs_destroy(entity)) FROM mass;
--> 3000|3000
SELECT entities, ecs_check() FROM ecs_world;
--> 3000|ok
SELECT ecs_version() GLOB '[0-9]*.[0-9]*.[0-9]*';
--> 1
