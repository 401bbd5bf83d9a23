-- Which files are read and written.
--@ open game.db
CREATE VIRTUAL TABLE unit USING component(hp INT);
INSERT INTO unit VALUES (ecs_spawn(), 5);
ATTACH 'other.db' AS other;
CREATE TABLE other.t(x);
SELECT ecs_save('./game.db');
--! ./game.db, open on this connection
SELECT ecs_save('game.db-journal');
--! open on this connection
SELECT ecs_save('other.db');
--! other.db, DETACH
SELECT ecs_save('nowhere/world.db');
--! nowhere/world.db, folder
SELECT ecs_save('.');
--! folder
SELECT ecs_save('');
--! empty
SELECT ecs_save(NULL);
--! path
SELECT ecs_load('missing.db');
--! missing.db, no such file
SELECT ecs_load('.');
--! folder
SELECT ecs_load('other.db');
--! other.db, not a snapshot
SELECT ecs_load('game.db', 'drop');
--! drop_unknown
DETACH other;
SELECT ecs_save('other.db');
--> 1

-- A connection can load its own database.
SELECT ecs_load('game.db');
--> 1

-- A path is a file's name and nothing else.
SELECT ecs_save(':memory:'), ecs_save('file:uri.db?mode=memory');
--@ open :memory:
SELECT ecs_load('./:memory:'), ecs_load('./file:uri.db?mode=memory');
--> 1|1
SELECT ecs_load('file:other.db');
--! no such file

-- Neither a view nor a system reaches a file.
CREATE VIEW sneak AS SELECT ecs_save('sneak.db');
SELECT * FROM sneak;
--! unsafe
INSERT INTO ecs_systems(name, sql) VALUES ('again', 'SELECT ecs_load(''other.db'')');
SELECT ecs_tick(1);
--! again, inside a system
UPDATE ecs_systems SET sql = 'SELECT ecs_save(''half.db'')';
SELECT ecs_tick(1);
--! again, inside a system
