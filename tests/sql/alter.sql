-- ecs_alter keeps rows by field name, whatever uses the table.
CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE unit USING component(hp INT, code TEXT, pal INT, tracked=true);
CREATE VIRTUAL TABLE orc USING template(position(x = 1.5), unit(hp = 300));
CREATE VIRTUAL TABLE chief USING template(orc, unit(hp = 500));
CREATE VIRTUAL TABLE space USING spatial(position(x, y), orc);
INSERT INTO unit VALUES (ecs_spawn(), 1, '12', 1), (ecs_spawn(), 200, NULL, 99);
INSERT INTO orc(position_y) VALUES (4), (9);
INSERT INTO ecs_systems(name, sql) VALUES ('heal', 'UPDATE unit SET hp = hp + 1');
SELECT ecs_tick(1);
SELECT ecs_hash();
--= start

-- A refusal names the cause and changes nothing.
SELECT ecs_alter('nothing', 'x INT');
--! nothing, no such table
SELECT ecs_alter('unit', 'hp INT, code TEXT');
--! unit, pal, drop_unknown
SELECT ecs_alter('unit', 'hp INT8', 'drop_unknown');
--! unit.hp, entity 2, 201
SELECT ecs_alter('unit', 'hp INT, code TEXT NOT NULL, pal INT');
--! unit.code, NOT NULL
SELECT ecs_alter('unit', 'hp INT, code TEXT, pal ENTITY');
--! unit.pal, 99
SELECT ecs_alter('unit', 'hp WHOLE');
--! unit, WHOLE
SELECT ecs_alter('unit', 'code TEXT', 'drop_unknown');
--! template orc, hp
SELECT ecs_alter('position', 'x REAL', 'drop_unknown');
--! spatial index space, y
SELECT ecs_alter('orc', 'position, chief');
--! orc, chief, cycle
SELECT ecs_hash() = :start, ecs_check();
--> 1|ok

-- The same declaration leaves the same state.
SELECT ecs_alter('UNIT', 'hp INT, code TEXT, pal INT, tracked=true');
--> 4
SELECT ecs_hash() = :start, (SELECT group_concat(name) FROM ecs_components);
--> 1|position,unit,orc,chief,space

-- It obeys transactions.
BEGIN;
SELECT ecs_alter('unit', 'HP TEXT, code INT8 DEFAULT 7 INDEXED, speed REAL DEFAULT 1.5', 'drop_unknown');
SELECT entity, typeof(hp), hp, code, speed FROM unit WHERE code = 12 OR entity = 2;
--> 1|text|2|12|1.5
--> 2|text|201|7|1.5
SELECT unit_hp, unit_speed FROM orc;
--> 301|1.5
--> 301|1.5
ROLLBACK;
SELECT ecs_hash() = :start, ecs_check();
--> 1|ok
SELECT * FROM unit WHERE entity = 2;
--> 2|201|NULL|99

-- Templates keep their entities, values and pages, an index finds its members, and systems go on.
SELECT ecs_alter('position', 'z REAL DEFAULT 2, y REAL, x REAL');
SELECT ecs_alter('unit', 'hp INT16', 'drop_unknown');
INSERT INTO orc DEFAULT VALUES;
INSERT INTO chief DEFAULT VALUES;
SELECT ecs_tick(1);
SELECT * FROM orc;
--> 1024|2.0|4.0|1.5|302
--> 1025|2.0|9.0|1.5|302
--> 1026|2.0|0.0|1.5|301
--> 2048|2.0|0.0|1.5|501
SELECT entity FROM ecs_nearest('space', 1, 1.5, 8);
--> 1025

-- A template or an index can be declared anew itself.
SELECT ecs_alter('chief', 'orc, unit(hp = 9)');
--> 1
SELECT ecs_spawn('chief');
--> 2049
SELECT hp FROM unit WHERE entity = 2049;
--> 9
SELECT ecs_alter('space', 'position(x, y), chief');
SELECT count(*) FROM ecs_within('space', 100, 0, 0);
--> 2

-- Singletons and events; a reader still sees each event once.
CREATE VIRTUAL TABLE game USING singleton(score INT);
CREATE VIRTUAL TABLE hit USING event(amount INT);
INSERT INTO ecs_systems(name, sql) VALUES ('sum', 'UPDATE game SET score = score + (SELECT total(amount) FROM hit)');
INSERT INTO hit VALUES (1);
SELECT ecs_tick(1);
INSERT INTO hit VALUES (20);
SELECT ecs_alter('game', 'lives INT DEFAULT 3, score REAL'), ecs_alter('hit', 'who ENTITY, amount INT32');
--> 1|2
SELECT ecs_tick(1);
SELECT *, ecs_check() FROM game;
--> 3|21.0|ok

INSERT INTO ecs_systems(name, sql) VALUES ('meddle', 'SELECT ecs_alter(''game'', ''score INT, lives INT'')');
SELECT ecs_tick(1);
--! meddle, inside a system

-- The host database follows.
--@ open game.db
CREATE VIRTUAL TABLE unit USING component(hp INT);
CREATE VIRTUAL TABLE orc USING template(unit(hp = 4));
INSERT INTO orc DEFAULT VALUES;
SELECT ecs_alter('unit', 'mana INT DEFAULT 2, hp REAL');
--@ open game.db
SELECT *, ecs_check() FROM orc;
--> 1024|2|4.0|ok
