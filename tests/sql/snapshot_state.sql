-- A world with some of everything comes back whole, and goes on as the saved one does.
CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE health USING component(hp INT DEFAULT 100, tracked=true);
CREATE VIRTUAL TABLE target USING component(who ENTITY, tag TEXT DEFAULT 'none' INDEXED);
CREATE VIRTUAL TABLE sprite USING component(handle INT, transient=true);
CREATE VIRTUAL TABLE game USING singleton(score INT, lives INT DEFAULT 3, hero ENTITY);
CREATE VIRTUAL TABLE hit USING event(victim ENTITY, amount INT);
CREATE VIRTUAL TABLE rock USING template(position(x = 2.5), health(hp = 30));
CREATE VIRTUAL TABLE boulder USING template(rock, health(hp = 90));
CREATE VIRTUAL TABLE space USING spatial(position(x, y), rock);
SELECT ecs_config('seed', 77);
INSERT INTO position SELECT ecs_spawn(), value, 0 FROM numbers WHERE value <= 20;
INSERT INTO health SELECT entity, entity FROM position;
INSERT INTO rock(position_y) SELECT value FROM numbers WHERE value <= 5;
INSERT INTO boulder(position_y) VALUES (50);
DELETE FROM ecs_entities WHERE entity IN (2, 4, 6);
INSERT INTO position VALUES (ecs_spawn(), -1, -1);
UPDATE ecs_entities SET name = 'hero', parent = 4294967298 WHERE entity = 1;
UPDATE ecs_entities SET enabled = 0 WHERE entity = 9;
INSERT INTO target VALUES (15, 4294967298, 'far');
INSERT INTO target(entity) VALUES (17);
UPDATE target SET tag = NULL WHERE entity = 17;
INSERT INTO sprite VALUES (1, 1234);
UPDATE game SET hero = 1;
UPDATE ecs_phases SET interval = 0.3 WHERE name = 'render';
INSERT INTO ecs_phases(name, priority) VALUES ('late', 300);
INSERT INTO ecs_systems(name, phase, every, interval, enabled, sql) VALUES
  ('shoot', 'input', 1, NULL, 1,
   'INSERT INTO hit SELECT entity, 1 FROM health WHERE ecs_random(entity) < 0.3'),
  ('hurt', 'update', 3, NULL, 1, 'UPDATE health SET hp = hp - 1 WHERE entity IN (SELECT victim FROM hit)'),
  ('die', 'update', 1, 0.7, 1, 'DELETE FROM ecs_entities WHERE entity > 1 AND entity IN (SELECT entity FROM health WHERE hp < 3)'),
  ('count', 'late', 4, NULL, 1,
   'UPDATE game SET score = score * 2 % 1000003 + (SELECT count(*) FROM ecs_removed(''health''))
                          + (SELECT count(*) FROM ecs_changed(''health''))'),
  ('drift', 'render', 1, NULL, 1, 'UPDATE position SET x = x + :dt; UPDATE game SET score = score + 1'),
  ('grow', 'update', 5, NULL, 1, 'INSERT INTO rock(position_y) VALUES (:tick)'),
  ('off', 'update', 1, NULL, 0, 'DELETE FROM position');
SELECT ecs_tick(0.25, 11);
INSERT INTO hit VALUES (6, 1), (7, 2), (8, 3);
DELETE FROM hit WHERE amount = 2;
DELETE FROM health WHERE entity = 20;
SELECT ecs_hash();
--= saved
SELECT count(*) FROM ecs_entities;
--= entities
SELECT ecs_save('all.db') = :entities;
--> 1
SELECT ecs_tick(0.25, 200);
SELECT ecs_spawn() || '/' || ecs_spawn('boulder') || '/' || ecs_hash();
--= later

-- Into the world that saved it.
SELECT ecs_load('all.db') = :entities, ecs_hash() = :saved, ecs_check();
--> 1|1|ok
SELECT ecs_tick(0.25, 200);
SELECT ecs_spawn() || '/' || ecs_spawn('boulder') || '/' || ecs_hash() = :later;
--> 1

-- Into a new one.
--@ open :memory:
SELECT ecs_load('all.db');
SELECT ecs_hash() = :saved, ecs_check(), ecs_config('seed');
--> 1|ok|77
SELECT (SELECT count(*) FROM sprite), (SELECT entity FROM target WHERE tag = 'far'),
       (SELECT tag IS NULL FROM target WHERE entity = 17);
--> 0|15|1
SELECT entity = (SELECT entity FROM boulder) FROM ecs_nearest('space', 1, 0, 60);
--> 1
SELECT ecs_tick(0.25, 200);
SELECT ecs_spawn() || '/' || ecs_spawn('boulder') || '/' || ecs_hash() = :later;
--> 1

-- Any tool reads it.
--@ plain all.db
PRAGMA integrity_check;
--> ok
SELECT * FROM pragma_application_id, pragma_user_version;
--> 1397835075|2
SELECT * FROM ecs_saved_entities WHERE name IS NOT NULL OR NOT enabled;
--> 1|hero|4294967298|1
--> 9|NULL|NULL|0
SELECT group_concat(name || ' ' || type) FROM pragma_table_info('target');
--> entity INTEGER,who INTEGER,tag TEXT
SELECT tick, time, seed, (SELECT count(*) FROM sprite) FROM ecs_saved_world;
--> 11|1940400000|77|0
VACUUM;

-- A host database loads as a snapshot does.
--@ open host.db
SELECT ecs_load('all.db');
SELECT ecs_hash() = :saved;
--> 1
--@ open :memory:
SELECT ecs_load('host.db') = :entities, ecs_hash() = :saved;
--> 1|1
SELECT ecs_tick(0.25, 200);
SELECT ecs_spawn() || '/' || ecs_spawn('boulder') || '/' || ecs_hash() = :later;
--> 1

-- A load obeys transactions, and a save shows what the connection sees.
--@ open :memory:
CREATE VIRTUAL TABLE mine USING component(v INT);
INSERT INTO mine VALUES (ecs_spawn(), 1);
SELECT ecs_hash();
--= mine
BEGIN;
UPDATE mine SET v = 2;
SELECT ecs_save('uncommitted.db');
SAVEPOINT before;
SELECT ecs_load('all.db');
SELECT (SELECT count(*) FROM mine), (SELECT lives FROM game);
--> 0|3
ROLLBACK TO before;
SELECT v, (SELECT count(*) FROM ecs_systems) FROM mine;
--> 2|0
SELECT * FROM game;
--! no such table
SELECT ecs_load('all.db');
ROLLBACK;
SELECT ecs_hash() = :mine, ecs_check(), (SELECT group_concat(name) FROM ecs_components);
--> 1|ok|mine
SELECT ecs_load('uncommitted.db');
SELECT v FROM mine;
--> 2

-- Awkward values and names.
--@ open :memory:
CREATE VIRTUAL TABLE "größe ""x"" 'y'; --" USING component(
  "名 ""前" TEXT DEFAULT 'it''s', data BLOB, raw BYTES(3), big INT, wide REAL, slim FLOAT32, yes BOOL);
INSERT INTO "größe ""x"" 'y'; --" VALUES
  (ecs_spawn(), CAST(x'610062' AS TEXT), x'', x'000102', -9223372036854775807 - 1, 9e999, -9e999, 1),
  (ecs_spawn(), CAST(x'ff80c3' AS TEXT), NULL, NULL, 9223372036854775807, 5e-324, 3.4028234e38, 0),
  (ecs_spawn(), '007', x'00', NULL, 0, 0.1, 0.1, 0),
  (ecs_spawn(), '', NULL, NULL, 0, 1e18, 16777216, 0);
CREATE VIRTUAL TABLE odd USING event(rowid INT, oid INT);
INSERT INTO odd VALUES (5, 5), (1, 1);
INSERT INTO ecs_entities(entity, name) VALUES (9007199254740991, 'O''Brien "100%"');
SELECT ecs_hash();
--= awkward
SELECT ecs_save('it''s 100% "größe".db');
--> 5
--@ open :memory:
SELECT ecs_load('it''s 100% "größe".db');
SELECT ecs_hash() = :awkward, ecs_entity('O''Brien "100%"');
--> 1|9007199254740991
SELECT hex("名 ""前"), typeof(data) FROM "größe ""x"" 'y'; --";
--> 610062|blob
--> FF80C3|null
--> 303037|blob
--> |null

-- Ids as scattered as they can be are no reason to refuse a file.
--@ open :memory:
CREATE VIRTUAL TABLE far USING component(v INT);
INSERT INTO ecs_entities(entity) SELECT (value * 1777 % 2000 << 32) + value * 4000037 FROM numbers;
INSERT INTO far SELECT entity, entity % 7 FROM ecs_entities;
SELECT ecs_hash();
--= far
SELECT ecs_save('far.db');
--@ open :memory:
SELECT ecs_load('far.db'), ecs_hash() = :far;
--> 1000|1

-- Long runs of ids, with a hole, a name, a parent or a disabled entity here and there.
--@ open :memory:
CREATE VIRTUAL TABLE many USING component(v INT);
INSERT INTO many SELECT ecs_spawn(), a.value FROM numbers a, numbers b WHERE b.value <= 9;
DELETE FROM ecs_entities WHERE entity IN (129, 256, 700, 701);
INSERT INTO many VALUES (ecs_spawn(), 1);
DELETE FROM many WHERE entity = 3000;
UPDATE ecs_entities SET name = 'first of its page' WHERE entity = 2048;
UPDATE ecs_entities SET parent = 1 WHERE entity = 5119;
UPDATE ecs_entities SET enabled = 0 WHERE entity = 7168;
SELECT ecs_hash();
--= many
SELECT ecs_save('many.db');
--@ open :memory:
SELECT ecs_load('many.db'), ecs_hash() = :many;
--> 8997|1

-- An empty world is a world.
--@ open :memory:
SELECT ecs_save('empty.db'), ecs_load('far.db'), ecs_load('empty.db'), ecs_spawn();
--> 0|1000|0|1
