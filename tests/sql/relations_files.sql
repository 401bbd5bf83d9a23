-- Relations in snapshots and in the host database.
--@ open host.db
CREATE VIRTUAL TABLE spell USING relation(id INT PRIMARY KEY, name TEXT NOT NULL, mana INT8 DEFAULT 5);
CREATE VIRTUAL TABLE knows USING relation(mage ENTITY, spell TEXT, skill REAL, PRIMARY KEY (spell, mage));
CREATE VIRTUAL TABLE casting USING relation(spell INT, note BLOB);
CREATE VIRTUAL TABLE glow USING relation(handle INT PRIMARY KEY, transient=true);
INSERT INTO spell VALUES (9, 'fire', 1), (-2, 'ice', 2), (0, 'mend', 3);
INSERT INTO knows VALUES (ecs_spawn(), 'ice', 0.1), (ecs_spawn(), 'fire', 1e999), (1, 'fire', 0);
INSERT INTO casting VALUES (9, x''), (0, NULL), (-2, x'00'), (9, x'');
DELETE FROM casting WHERE spell = 0;
INSERT INTO glow VALUES (1);
INSERT INTO ecs_systems(name, sql) VALUES ('cast', 'INSERT INTO casting(spell) SELECT id FROM spell');
SELECT ecs_save('good.db'), ecs_save('edited.db'), ecs_save('bad.db');
SELECT ecs_hash();
--= saved

--@ open :memory:
SELECT ecs_load('host.db');
SELECT ecs_hash() = :saved;
--> 1
--@ open host.db
SELECT ecs_hash() = :saved, ecs_check(), (SELECT count(*) FROM glow);
--> 1|ok|0
INSERT INTO knows VALUES (2, 'fire', 0);
--! UNIQUE, knows.spell
BEGIN;
INSERT INTO spell(name) VALUES ('gust');
SELECT last_insert_rowid();
--> 10
--@ open host.db
SELECT ecs_config('sync', 'manual');
DELETE FROM spell WHERE id = 9;
SELECT ecs_sync();
DELETE FROM spell;
SELECT ecs_reload();
INSERT INTO spell(name) VALUES ('gust');
SELECT group_concat(id) FROM spell;
--> -2,0,1

-- Plain SQLite sees the rows in the same order, under the same keys.
--@ plain edited.db
SELECT group_concat(name) FROM spell;
--> ice,mend,fire
SELECT group_concat(spell || mage) FROM knows;
--> fire1,fire2,ice1
SELECT group_concat(spell) FROM casting;
--> 9,-2,9
INSERT INTO knows VALUES (1, 'ice', 0);
--! UNIQUE
INSERT INTO spell(name) VALUES ('gust');
CREATE INDEX backwards ON casting(spell DESC, note);
INSERT INTO casting(spell) VALUES (10);
DROP TABLE knows;
CREATE TABLE KNOWS(Spell, MAGE);
INSERT INTO knows VALUES ('mend', '2'), ('ice', 2.0);
INSERT INTO ecs_saved_components(name, kind, declaration) VALUES ('rune', 'Relation', 'id int primary key, mark text');
CREATE TABLE rune(id, mark);
INSERT INTO rune VALUES (NULL, 'a'), ('', 'b'), (3, 'c'), (NULL, 'd');
--@ open :memory:
SELECT ecs_load('edited.db'), ecs_check();
--> 2|ok
SELECT * FROM spell WHERE id = 10;
--> 10|gust|5
SELECT group_concat(spell) FROM casting;
--> 9,-2,9,10
SELECT * FROM knows;
--> 2|ice|0.0
--> 2|mend|0.0
SELECT group_concat(id || mark) FROM rune;
--> 1a,2b,3c,4d

-- A load replaces the rows, and the file's systems can use them from the sandbox.
SELECT ecs_load('good.db');
SELECT (SELECT count(*) FROM rune), count(*) FROM spell;
--> 0|3
DROP TABLE rune;
SELECT ecs_hash() = :saved;
--> 1

-- Each fault is put right before the next.
ATTACH 'bad.db' AS bad;
DROP TABLE bad.knows;
CREATE TABLE bad.knows(mage, spell, skill);
INSERT INTO bad.knows VALUES (1, 'ice', 0), ('1', 'ice', 1);
SELECT ecs_load('bad.db');
--! bad.db, UNIQUE, knows.spell, 'ice'
UPDATE bad.knows SET spell = NULL WHERE skill = 1;
SELECT ecs_load('bad.db');
--! NOT NULL, knows.spell
UPDATE bad.knows SET spell = 'ice', mage = 77 WHERE skill = 1;
SELECT ecs_load('bad.db');
--! knows.mage, 77
DELETE FROM bad.knows;
UPDATE bad.spell SET mana = 300;
SELECT ecs_load('bad.db');
--! spell, mana, 300
UPDATE bad.spell SET mana = 3;
ALTER TABLE bad.casting ADD COLUMN target;
SELECT ecs_load('bad.db');
--! casting, target, drop_unknown
SELECT ecs_hash() = :saved;
--> 1
SELECT ecs_load('bad.db', 'drop_unknown');
SELECT sum(mana) FROM main.spell;
--> 9

-- A number of the key is no more optional in a file than in an INSERT.
CREATE VIRTUAL TABLE slot USING relation(bag INT, place INT, PRIMARY KEY (bag, place));
INSERT INTO bad.ecs_saved_components(name, kind, declaration)
  VALUES ('slot', 'relation', 'bag INT, place INT, PRIMARY KEY (bag, place)');
CREATE TABLE bad.slot(bag, place);
INSERT INTO bad.slot VALUES (1, NULL);
SELECT ecs_load('bad.db', 'drop_unknown');
--! NOT NULL, slot.place

--@ open :memory:
CREATE VIRTUAL TABLE spell USING component(id INT, name TEXT, mana INT);
SELECT ecs_load('good.db');
--! spell, relation, component

--@ sandboxed
--@ open :memory:
SELECT ecs_load('good.db'), ecs_tick(1), ecs_config('native', 0), ecs_tick(1);
SELECT group_concat(spell) FROM casting;
--> 9,-2,9,-2,0,9,-2,0,9
