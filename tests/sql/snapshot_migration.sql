-- Loading into a newer game, and importing.
CREATE VIRTUAL TABLE unit USING component(hp INT, mana INT, code TEXT, pal ENTITY);
CREATE VIRTUAL TABLE game USING singleton(trace TEXT DEFAULT '');
CREATE VIRTUAL TABLE elite USING component();
CREATE VIRTUAL TABLE orc USING template(unit(hp = 7));
INSERT INTO unit VALUES (ecs_spawn(), 1, 5, '12', NULL), (ecs_spawn(), 2, 5, '13', 1);
INSERT INTO elite VALUES (2);
INSERT INTO orc(unit_pal) VALUES (2);
UPDATE ecs_entities SET name = 'chief' WHERE entity = 1;
UPDATE ecs_entities SET name = 'guard', parent = 1, enabled = 0 WHERE entity = 2;
INSERT INTO ecs_systems(name, every, enabled, sql) VALUES
  ('a', 1, 1, 'UPDATE game SET trace = trace || ''a'''),
  ('b', 2, 1, 'UPDATE game SET trace = trace || ''b'''),
  ('c', 1, 1, 'UPDATE game SET trace = trace || ''c'''),
  ('d', 1, 0, 'UPDATE game SET trace = trace || ''d''');
SELECT ecs_tick(1);
SELECT ecs_save('old.db');

--@ open :memory:
CREATE VIRTUAL TABLE UNIT USING component(armour INT DEFAULT 3, Pal ENTITY, code INT16, hp TEXT);
CREATE VIRTUAL TABLE elite USING template(unit);
INSERT INTO ecs_systems(name, every, sql) VALUES ('b', 2, 'SELECT 1'), ('d', 1, 'SELECT 1');
SELECT ecs_load('old.db');
--! old.db, unit, mana, drop_unknown
SELECT ecs_load('old.db', 'DROP_UNKNOWN');
--> 3
SELECT entity, armour, pal, code + 1, typeof(hp) FROM unit WHERE entity < 3;
--> 1|3|NULL|13|text
--> 2|3|1|14|text
SELECT entity FROM elite;
--> 2

-- The world's own systems keep their text, and take the file's place, timers and `enabled`.
UPDATE ecs_systems SET sql = replace(sql, 'SELECT 1', 'UPDATE game SET trace = trace || ''B''');
SELECT ecs_tick(1);
SELECT trace FROM game;
--> acaBc

-- An import adds entities, and leaves the rest of the state alone.
--@ open :memory:
INSERT INTO ecs_entities(name) VALUES ('chief'), (NULL), (NULL);
SELECT ecs_import('old.db');
--> 3
SELECT * FROM ecs_entities WHERE entity IN (4, 5);
--> 4|NULL|NULL|1
--> 5|guard|4|0
SELECT entity, hp, pal FROM unit;
--> 4|1|NULL
--> 5|2|4
--> 1024|7|5
SELECT tick, (SELECT count(*) FROM ecs_systems), (SELECT group_concat(name) FROM ecs_components) FROM ecs_world;
--> 0|0|unit,elite,orc
BEGIN;
SELECT ecs_import('old.db');
SELECT entity, unit_pal FROM orc;
--> 1024|5
--> 1025|7
ROLLBACK;
SELECT count(*), ecs_check() FROM ecs_entities;
--> 6|ok
SELECT ecs_alter('unit', 'hp INT, code TEXT, pal ENTITY', 'drop_unknown');
SELECT ecs_import('old.db');
--! unit, mana, ecs_alter
SELECT count(*) FROM ecs_entities;
--> 6
