-- A diff carries rows of every kind, and systems.
CREATE VIRTUAL TABLE crew USING component(rank INT8, motto TEXT, captain ENTITY);
CREATE VIRTUAL TABLE weather USING singleton(wind REAL DEFAULT 2);
CREATE VIRTUAL TABLE shout USING event(words TEXT);
CREATE VIRTUAL TABLE sailor USING template(crew(rank = 1));
CREATE TABLE cargo(tons INT);
INSERT INTO ecs_systems(name, sql) VALUES ('drill', 'UPDATE crew SET rank = rank + 1');
INSERT INTO ecs_systems(name, sql) VALUES ('retired', 'DELETE FROM crew WHERE 0');
SELECT ecs_save('harbour.db'), ecs_checkpoint('harbour');
INSERT INTO sailor(crew_motto) VALUES ('it''s "fine"'), (NULL);
UPDATE crew SET captain = 1024;
UPDATE ecs_entities SET name = 'Ahab' WHERE entity = 1024;
UPDATE weather SET wind = 9.5;
DELETE FROM ecs_systems WHERE name = 'retired';
INSERT INTO ecs_phases(name, priority) VALUES ('night', 900);
INSERT INTO ecs_systems(name, sql, phase) VALUES ('smuggle', 'DELETE FROM cargo', 'night');
SELECT ecs_tick(1);
INSERT INTO shout VALUES ('land');
SELECT ecs_diff('harbour');
--= voyage
SELECT ecs_hash();
--= at_sea
SELECT ecs_diff('nowhere');
--! no such checkpoint, nowhere

--@ open replica.db
CREATE TABLE cargo(tons INT);
SELECT ecs_apply(:voyage);
--! no such table, crew
SELECT ecs_load('harbour.db');
SELECT ecs_apply('text');
--! BLOB
SELECT ecs_apply(x'');
--! no diff
SELECT ecs_apply(substr(:voyage, 1, 60));
--! damaged
BEGIN;
SELECT ecs_apply(:voyage);
ROLLBACK;
SELECT ecs_apply(:voyage);
--> 1
SELECT ecs_apply(:voyage);
--! starts from the state
SELECT * FROM crew;
--> 1024|2|it's "fine"|1024
--> 1025|2|NULL|1024
SELECT ecs_entity('Ahab'), wind, words FROM weather, shout;
--> 1024|9.5|land
SELECT name, phase FROM ecs_systems;
--> drill|update
--> smuggle|night

-- The SQL that came with it is sandboxed.
SELECT ecs_tick(1);
--! smuggle, trust

-- What was applied was committed.
--@ open replica.db
SELECT ecs_hash() = :at_sea, ecs_check();
--> 1|ok
