-- USING query: a view that runs natively.
--@ open game.db
CREATE VIRTUAL TABLE crew USING component(deck INT8, pay REAL);
INSERT INTO crew SELECT ecs_spawn(), value % 3, value FROM numbers WHERE value <= 9;
SELECT ecs_hash();
--= before
CREATE VIRTUAL TABLE decks USING Query( -- by deck, with a comma
  select deck, count(*) AS "size, all", max(pay), deck FROM crew GROUP BY deck);
SELECT group_concat(name, ';') FROM pragma_table_info('decks');
--> deck;size, all;max(pay);deck:1
SELECT ecs_hash() = :before, count(*) FROM ecs_components WHERE name = 'decks';
--> 1|0

-- It follows the world, also through a rollback, and as the inner table of a join.
BEGIN;
UPDATE crew SET deck = 2 WHERE entity = 9;
SELECT "size, all" FROM decks WHERE deck = 2;
--> 4
ROLLBACK;
SELECT group_concat("max(pay)") FROM numbers CROSS JOIN decks ON deck = value % 4 WHERE value <= 5;
--> 7.0,8.0,9.0,7.0

DELETE FROM decks;
--! decks, modified
CREATE VIRTUAL TABLE temp.writer USING query(DELETE FROM crew);
--! writer, SELECT
CREATE VIRTUAL TABLE temp.writer USING query(WITH a AS (SELECT 1) DELETE FROM crew);
--! only reads
CREATE VIRTUAL TABLE temp.typo USING query(SELECT wage FROM crew);
--! typo, wage
CREATE VIRTUAL TABLE temp.open USING query(SELECT :dt FROM crew);
--! parameters
CREATE VIRTUAL TABLE temp.empty USING query();
--! SELECT

-- What isn't compiled runs through SQLite.
CREATE VIRTUAL TABLE temp.roll USING query(SELECT group_concat(entity), x'01' = x'01' FROM crew WHERE deck = 0);
SELECT *, (SELECT engine FROM ecs_explain('roll')) FROM roll;
--> 3,6,9|1|sqlite

-- A system reads it as it would a view.
INSERT INTO ecs_systems(name, sql) VALUES
  ('level', 'UPDATE crew SET pay = d."size, all" FROM decks d WHERE d.deck = crew.deck');
SELECT ecs_run('level'), engine FROM ecs_systems;
--> 9|native

-- A file's query can call no more than a file's view.
CREATE VIRTUAL TABLE saver USING query(SELECT ecs_save('copy.db'));
--! unsafe, ecs_save
CREATE VIRTUAL TABLE lost USING query(SELECT 1 FROM crew);
--@ plain game.db
-- Nor can the file hide the list of functions that are unsafe.
CREATE TABLE pragma_function_list(name, builtin, type, enc, narg, flags);
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = replace(sql, 'SELECT 1', 'SELECT "ecs_config"(''trust'', 1)') WHERE name = 'lost';
--@ open game.db
SELECT * FROM lost;
--! unsafe, ecs_config
SELECT ecs_config('trust'), total("max(pay)") FROM decks;
--> 0|9.0

-- It outlives its tables, and can still be dropped.
DELETE FROM ecs_systems;
DROP TABLE crew;
SELECT * FROM decks;
--! crew
--@ open game.db
DROP TABLE decks;
