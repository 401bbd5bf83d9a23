CREATE VIRTUAL TABLE small USING component(n UINT8);
CREATE VIRTUAL TABLE note USING component(words TEXT);
CREATE TABLE plain(n);
INSERT INTO small SELECT ecs_spawn(), value FROM numbers WHERE value <= 200;

-- A statement that fails partway leaves nothing, its spawns included.
UPDATE small SET n = n + 100;
--! small.n, entity 156, 256
INSERT INTO small SELECT ecs_spawn(), value FROM numbers;
--! 256
BEGIN;
UPDATE small SET n = n + 1;
INSERT INTO small SELECT ecs_spawn(), value FROM numbers;
--! 256
INSERT INTO plain SELECT CASE WHEN value < 9 THEN ecs_spawn() ELSE abs(-9223372036854775807 - 1) END FROM numbers;
--! overflow
COMMIT;
SELECT sum(n), (SELECT entities FROM ecs_world) FROM small;
--> 20300|200

-- The world joins a transaction that has savepoints already.
BEGIN;
SAVEPOINT a;
INSERT INTO plain VALUES (1);
SAVEPOINT b;
SAVEPOINT c;
SELECT ecs_destroy(5);
SAVEPOINT d;
INSERT INTO note VALUES (6, 'six');
ROLLBACK TO d;
SELECT ecs_alive(5), (SELECT count(*) FROM note);
--> 0|0
INSERT INTO note VALUES (7, 'seven');
RELEASE c;
ROLLBACK TO b;
SELECT ecs_alive(5), (SELECT count(*) FROM note), (SELECT count(*) FROM plain);
--> 1|0|1
INSERT INTO note VALUES (8, 'eight');
RELEASE a;
COMMIT;
SELECT * FROM note;
--> 8|eight

-- A savepoint can be the transaction, and the same ids come again after a rollback.
SAVEPOINT outermost;
SELECT ecs_spawn();
--> 201
ROLLBACK TO outermost;
SELECT ecs_spawn();
--> 201
RELEASE outermost;
SELECT ecs_alive(201);
--> 1

-- SQLite gives a one-row INSERT no savepoint, so inside BEGIN the entity that it spawned stays.
BEGIN;
INSERT INTO small VALUES (ecs_spawn(), -1);
--! -1
SELECT ecs_alive(202);
--> 1
ROLLBACK;
INSERT INTO small VALUES (ecs_spawn(), -1);
--! -1
SELECT ecs_alive(202);
--> 0

-- DDL.
BEGIN;
CREATE VIRTUAL TABLE brief USING component(v INT);
INSERT INTO brief VALUES (1, 1);
SAVEPOINT s;
DROP TABLE small;
ALTER TABLE note RENAME TO small;
SELECT * FROM small;
--> 8|eight
ROLLBACK TO s;
SELECT count(*), (SELECT v FROM brief) FROM small;
--> 200|1
ROLLBACK;
SELECT group_concat(name) FROM ecs_components;
--> small,note
CREATE VIRTUAL TABLE brief USING component(w TEXT);
SELECT count(*) FROM brief;
--> 0
ALTER TABLE note RENAME TO ecs_note;
--! reserved
DROP TABLE brief;
CREATE VIRTUAL TABLE IF NOT EXISTS note USING component(other INT);

-- SQLite connects its tables anew after these.
ALTER TABLE plain RENAME COLUMN n TO m;
VACUUM;
ALTER TABLE note RENAME TO memo;
SELECT words, (SELECT sum(n) FROM small), ecs_check() FROM memo;
--> eight|20300|ok

-- A view with a trigger stands in for the triggers and UPSERT that virtual tables lack.
PRAGMA trusted_schema = OFF;
CREATE VIEW labelled AS SELECT entity, words FROM memo;
CREATE TRIGGER labelling INSTEAD OF INSERT ON labelled BEGIN
  INSERT INTO ecs_entities(name) VALUES (new.words);
  INSERT INTO memo SELECT entity, name FROM ecs_entities WHERE name = new.words;
END;
INSERT INTO labelled(words) VALUES ('x'), ('y');
SELECT group_concat(words) FROM labelled;
--> eight,x,y

-- A failed tick takes back what it wrote to other schemas too.
CREATE TEMP TABLE trace(n);
INSERT INTO ecs_systems(name, sql) VALUES
  ('trace', 'INSERT INTO trace VALUES (:tick); INSERT INTO plain VALUES (:tick)'),
  ('fail', 'UPDATE small SET n = n + 20');
BEGIN;
SELECT ecs_tick(1);
SELECT ecs_tick(1, 5);
--! fail, small.n
SELECT (SELECT count(*) FROM trace), (SELECT count(*) FROM plain), tick FROM ecs_world;
--> 1|2|1
COMMIT;
INSERT INTO plain SELECT ecs_tick(1) FROM numbers;
--! fail
SELECT (SELECT count(*) FROM trace), (SELECT count(*) FROM plain), tick FROM ecs_world;
--> 1|2|1
