-- Files that were edited by hand: what is harmless loads, and the rest is refused with its cause.
CREATE VIRTUAL TABLE unit USING component(hp INT8 DEFAULT 10, note TEXT DEFAULT 'new', pal ENTITY);
CREATE VIRTUAL TABLE game USING singleton(score INT);
CREATE VIRTUAL TABLE hit USING event(amount INT);
CREATE VIRTUAL TABLE soldier USING template(unit);
INSERT INTO unit SELECT ecs_spawn(), value, 'n', NULL FROM numbers WHERE value <= 3;
SELECT ecs_destroy(2);
INSERT INTO hit VALUES (1), (2), (3);
INSERT INTO ecs_systems(name, sql) VALUES ('sum', 'UPDATE game SET score = score + (SELECT total(amount) FROM hit)');
SELECT ecs_save('good.db'), ecs_save('bad.db');

--@ plain good.db
INSERT INTO ecs_saved_entities(entity, name) VALUES (2, 'back'), (5000, 'newcomer');
ALTER TABLE unit RENAME TO old;
CREATE TABLE UNIT(PAL, Entity TEXT, HP TEXT);
INSERT INTO UNIT VALUES ('', '5000', ''), ('5000', '2', '7.0'), (NULL, 1, 1);
CREATE TABLE notes(text);
CREATE VIEW summary AS SELECT count(*) FROM notes;
CREATE INDEX backwards ON hit(amount DESC);
DELETE FROM hit WHERE amount = 1;
INSERT INTO hit VALUES (40), (4);
INSERT INTO ecs_saved_components(name, declaration) VALUES ('mana', 'mp REAL');
UPDATE ecs_saved_components SET kind = 'TEMPLATE', declaration = 'Unit, Mana(MP = 5)' WHERE name = 'soldier';
CREATE TABLE mana(entity INTEGER PRIMARY KEY, mp);
INSERT INTO mana VALUES (1, 'nan'), (3, '2.5');
INSERT INTO ecs_saved_systems(name, sql) VALUES ('heal', 'UPDATE unit SET hp = hp + 1');
DROP TABLE ecs_saved_changes;
PRAGMA journal_mode = WAL;
--@ open :memory:
SELECT ecs_load('good.db'), ecs_check();
--> 4|ok
SELECT group_concat(amount) FROM hit;
--> 2,3,40,4
SELECT ecs_tick(1);
SELECT * FROM unit;
--> 1|2|new|NULL
--> 2|8|new|5000
--> 5000|11|new|NULL
SELECT score, (SELECT total(mp) FROM mana) FROM game;
--> 49|2.5
INSERT INTO soldier DEFAULT VALUES;
SELECT mana_mp FROM soldier;
--> 5.0

-- Each fault below is put right before the next. The world that refuses them is in a file.
--@ open world.db
CREATE VIRTUAL TABLE mine USING component(v INT);
INSERT INTO mine VALUES (ecs_spawn(), 42);
SELECT ecs_hash();
--= before
ATTACH 'bad.db' AS bad;

UPDATE bad.unit SET hp = 300 WHERE entity = 3;
SELECT ecs_load('bad.db');
--! bad.db, unit, hp, entity 3, 300
UPDATE bad.unit SET hp = 3, pal = 2 WHERE entity = 3;
SELECT ecs_load('bad.db');
--! unit.pal, entity 2
SELECT ecs_import('bad.db');
--! cannot import, unit.pal, entity 2
UPDATE bad.unit SET pal = NULL;

INSERT INTO bad.unit(entity) VALUES (4294967297);
SELECT ecs_load('bad.db');
--! unit, 4294967297, ecs_saved_entities
INSERT INTO bad.ecs_saved_entities(entity) VALUES (4294967297);
SELECT ecs_load('bad.db');
--! 4294967297, same index
DELETE FROM bad.unit WHERE entity > 3;
UPDATE bad.ecs_saved_entities SET entity = -1 WHERE entity > 3;
SELECT ecs_load('bad.db');
--! ecs_saved_entities, -1
DELETE FROM bad.ecs_saved_entities WHERE entity < 0;

UPDATE bad.ecs_saved_entities SET parent = 4 - entity;
SELECT ecs_load('bad.db');
--! bad.db
SELECT ecs_import('bad.db');
--! bad.db
UPDATE bad.ecs_saved_entities SET parent = 99;
SELECT ecs_load('bad.db');
--! parent, 99
UPDATE bad.ecs_saved_entities SET parent = NULL, name = 'twin';
SELECT ecs_load('bad.db');
--! twin
UPDATE bad.ecs_saved_entities SET name = NULL;

INSERT INTO bad.game VALUES (5);
SELECT ecs_load('bad.db');
--! game, more than one row
DELETE FROM bad.game;

UPDATE bad.ecs_saved_world SET tick = -1;
SELECT ecs_load('bad.db');
--! tick
UPDATE bad.ecs_saved_world SET tick = 0;

UPDATE bad.ecs_saved_systems SET phase = 'never';
SELECT ecs_load('bad.db');
--! sum, never
UPDATE bad.ecs_saved_systems SET phase = 'update';
INSERT INTO bad.ecs_saved_systems(name) VALUES ('SUM');
SELECT ecs_load('bad.db');
--! sum, twice
DELETE FROM bad.ecs_saved_systems WHERE sql IS NULL;

UPDATE bad.ecs_saved_events SET position = 0;
SELECT ecs_load('bad.db');
--! hit, position
DELETE FROM bad.ecs_saved_events;

INSERT INTO bad.ecs_saved_components VALUES ('evil', 'component', 'v INT); DROP TABLE mine; --');
SELECT ecs_load('bad.db');
--! evil
UPDATE bad.ecs_saved_components SET kind = 'fts5', declaration = 'v' WHERE name = 'evil';
SELECT ecs_load('bad.db');
--! fts5
UPDATE bad.ecs_saved_components SET kind = 'event', name = 'MINE' WHERE name = 'evil';
SELECT ecs_load('bad.db');
--! mine, event, component
DELETE FROM bad.ecs_saved_components WHERE name = 'MINE';

-- Nothing of the file's own is ever run.
CREATE VIEW bad.mine AS WITH RECURSIVE n(entity) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n;
SELECT ecs_load('bad.db');
--! mine, view
DROP VIEW bad.mine;
CREATE TABLE bad.mine(entity INTEGER PRIMARY KEY, v AS (length(zeroblob(1000000000))));
SELECT ecs_load('bad.db');
--! mine, generated
DROP TABLE bad.mine;
CREATE TABLE bad.mine(entity, v);
INSERT INTO bad.mine VALUES (1, 1), (1, 2);
SELECT ecs_load('bad.db');
--! mine, two rows
DROP TABLE bad.mine;

-- A small file cannot take much memory.
INSERT INTO bad.ecs_saved_components VALUES ('fat', 'event', 'b BYTES(16000)');
CREATE TABLE bad.fat(b);
INSERT INTO bad.fat SELECT NULL FROM numbers a, numbers b WHERE b.value <= 20;
SELECT ecs_load('bad.db');
--! fat, memory, max_bytes
DROP TABLE bad.fat;

PRAGMA bad.user_version = 3;
SELECT ecs_load('bad.db');
--! bad.db, newer
PRAGMA bad.user_version = 2;
PRAGMA bad.application_id = 0;
SELECT ecs_load('bad.db');
--! application_id = 1397835075
PRAGMA bad.application_id = 1397835075;
ALTER TABLE bad.ecs_saved_entities RENAME TO gone;
SELECT ecs_load('bad.db');
--! no table ecs_saved_entities
ALTER TABLE bad.gone RENAME TO ecs_saved_entities;

-- A table of the host's has the name.
CREATE TABLE main.soldier(x);
SELECT ecs_load('bad.db');
--! soldier, exists
DROP TABLE main.soldier;

SELECT ecs_hash() = :before, ecs_check(), (SELECT group_concat(name) FROM ecs_components);
--> 1|ok|mine
SELECT count(*) FROM main.sqlite_schema WHERE name IN ('unit', 'game', 'hit');
--> 0
SELECT ecs_load('bad.db');
--> 2
