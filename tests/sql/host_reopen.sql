-- Loading the extension and reading write nothing.
--@ open town.db
SELECT count(*), ecs_alive(1), ecs_checkpoint('empty') FROM ecs_entities;
--> 0|0|0
SELECT count(*) FROM sqlite_schema;
--> 0

-- Every kind of state is there again.
CREATE VIRTUAL TABLE "odd ""name" USING COMPONENT(/* ) */ "a b" INT16, c FLOAT32, d BOOL, e BLOB, f BYTES(2));
CREATE VIRTUAL TABLE person USING component(age INT, note TEXT INDEXED, boss ENTITY, tracked=true);
CREATE VIRTUAL TABLE place USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE awake USING component;
CREATE VIRTUAL TABLE sprite USING component(handle INT, transient=true);
CREATE VIRTUAL TABLE mood USING singleton(level INT DEFAULT 5);
CREATE VIRTUAL TABLE news USING event(story TEXT);
CREATE VIRTUAL TABLE villager USING template(person(age = 30), place, awake);
CREATE VIRTUAL TABLE nearby USING spatial(place(x, y));
INSERT INTO villager(person_note, place_x) SELECT 'v' || value, value FROM numbers;
INSERT INTO villager(person_boss) SELECT 1030 FROM numbers;
INSERT INTO "odd ""name" VALUES (ecs_spawn(), -300, 1.5, 1, x'00ff', x'0102');
INSERT INTO sprite VALUES (1, 77);
INSERT INTO ecs_entities(entity, name, parent, enabled) VALUES (4000000000, 'far', 1, 0);
DELETE FROM villager WHERE entity % 7 = 0;
DELETE FROM ecs_phases WHERE name = 'input';
INSERT INTO ecs_systems(name, sql, interval) VALUES ('age', 'UPDATE person SET age = age + 1', 1);
SELECT ecs_config('seed', 42), ecs_tick(1.5);
INSERT INTO news VALUES ('rain');
SELECT ecs_hash();
--= town
BEGIN;
SELECT ecs_spawn('villager');
--= next
ROLLBACK;

--@ open town.db
SELECT ecs_hash() = :town, ecs_check(), ecs_config('seed'), ecs_parent.parent FROM ecs_entities ecs_parent WHERE name = 'far';
--> 1|ok|42|1
SELECT entity, "a b", c, d, hex(e), hex(f) FROM "odd ""name";
--> 1|-300|1.5|1|00FF|0102
SELECT (SELECT count(*) FROM sprite), level, story FROM mood, news;
--> 0|5|rain
SELECT entity FROM person WHERE note = 'v500';
--> 1523
SELECT entity FROM ecs_nearest('nearby', 1, 500.2, 0);
--> 1523
SELECT group_concat(name) FROM ecs_phases;
--> update,render
SELECT ecs_spawn('villager') = :next, ecs_tick(0.5);
--> 1|2
SELECT age FROM person WHERE entity = 1523;
--> 32

-- Definitions that change take their rows along, and leave none behind.
DROP TABLE nearby;
DROP TABLE villager;
DROP TABLE place;
CREATE VIRTUAL TABLE place USING component(region TEXT);
ALTER TABLE person RENAME TO citizen;
SELECT ecs_alter('mood', 'level REAL, trend INT DEFAULT 1');
BEGIN;
DROP TABLE citizen;
ROLLBACK;
VACUUM;
SELECT ecs_hash();
--= rebuilt
--@ open town.db
SELECT ecs_hash() = :rebuilt, (SELECT count(*) FROM place), level, trend FROM mood;
--> 1|0|5.0|1
SELECT age FROM citizen WHERE entity = 1523;
--> 32
DELETE FROM ecs_entities;
DELETE FROM news;
SELECT count(*) < 20 FROM ecs_store;
--> 1

-- With manual sync, new tables are declared but rows wait.
--@ open manual.db
SELECT ecs_config('sync', 'manual');
CREATE VIRTUAL TABLE crop USING component(kg INT);
INSERT INTO crop VALUES (ecs_spawn(), 1);
--@ open manual.db
SELECT count(*) FROM crop;
--> 0
SELECT ecs_config('sync', 'manual');
INSERT INTO crop VALUES (ecs_spawn(), 2);
BEGIN;
SELECT ecs_sync();
ROLLBACK;
UPDATE crop SET kg = 3;
SELECT count(*) FROM sqlite_schema WHERE name = 'ecs_store';
--> 0
SELECT ecs_sync();
UPDATE crop SET kg = 4;
SELECT ecs_reload();
SELECT kg FROM crop;
--> 3

-- Stored rows follow a renaming at once.
ALTER TABLE crop RENAME TO harvest;
UPDATE harvest SET kg = 5;
--@ open manual.db
SELECT kg FROM harvest;
--> 3

-- The first write may come from under a running query.
--@ open first.db
CREATE TABLE plain(v);
INSERT INTO plain VALUES (1), (2);
SELECT ecs_spawn(), (SELECT count(*) FROM plain p WHERE p.v <= plain.v) FROM plain;
--> 1|1
--> 2|2

-- Altering a table to the same struct leaves none of its old pages behind.
--@ open altered.db
CREATE VIRTUAL TABLE seed USING component(n INT);
CREATE VIRTUAL TABLE weed USING component(n INT, tracked=true);
INSERT INTO seed VALUES (ecs_spawn(), 1);
INSERT INTO weed VALUES (1, 2);
SELECT ecs_tick(1);
BEGIN;
DELETE FROM seed;
SELECT ecs_alter('seed', 'n INT');
COMMIT;
SELECT ecs_config('sync', 'manual');
SELECT ecs_alter('weed', 'n INT');
--@ open altered.db
SELECT (SELECT count(*) FROM seed), n FROM weed;
--> 0|2
