-- Relations in the hash, transactions, checkpoints and diffs.
CREATE VIRTUAL TABLE price USING relation(ware TEXT PRIMARY KEY, coins INT);
CREATE VIRTUAL TABLE sale USING relation(ware TEXT, coins INT);
CREATE VIRTUAL TABLE cache USING relation(id INT PRIMARY KEY, transient=true);
SELECT ecs_hash();
--= empty

-- The hash follows from the rows in their order, and not from where they are stored.
INSERT INTO price SELECT 'w' || a.value || '.' || b.value, a.value FROM numbers a, numbers b WHERE b.value <= 3;
INSERT INTO sale SELECT * FROM price;
SELECT ecs_hash();
--= full
CREATE TABLE copy AS SELECT * FROM price;
DELETE FROM price;
DELETE FROM sale;
SELECT ecs_hash() = :empty;
--> 1
INSERT INTO price SELECT * FROM copy ORDER BY ware DESC;
INSERT INTO sale SELECT ware, iif(value = 2, coins, -1) FROM copy CROSS JOIN numbers WHERE value <= 3;
DELETE FROM sale WHERE coins < 0;
INSERT INTO cache VALUES (1);
SELECT ecs_hash() = :full;
--> 1
BEGIN;
INSERT INTO sale SELECT * FROM sale LIMIT 1;
DELETE FROM sale WHERE rowid = (SELECT min(rowid) FROM sale);
SELECT ecs_hash() = :full, count(*) FROM sale;
--> 0|3000
ROLLBACK;
BEGIN;
UPDATE price SET coins = 3 - coins WHERE ware IN ('w1.1', 'w2.1');
SELECT ecs_hash() = :full;
--> 0
ROLLBACK;

-- Savepoints restore the rows, their order, and the key's index.
DELETE FROM price WHERE coins > 1;
DELETE FROM sale WHERE coins > 1;
BEGIN;
INSERT INTO price VALUES ('a', 5);
SAVEPOINT haggle;
UPDATE price SET ware = 'z' WHERE ware = 'a';
DELETE FROM sale WHERE ware = 'w1.2';
INSERT INTO sale VALUES ('a', 5);
SELECT group_concat(ware) FROM price;
--> w1.1,w1.2,w1.3,z
ROLLBACK TO haggle;
INSERT INTO price VALUES ('z', 1), ('a', 1);
--! UNIQUE, 'a'
INSERT INTO sale VALUES ('z', 9);
COMMIT;
SELECT group_concat(ware), (SELECT group_concat(ware) FROM sale) FROM price;
--> a,w1.1,w1.2,w1.3|w1.1,w1.2,w1.3,z
BEGIN;
DELETE FROM sale;
INSERT OR ROLLBACK INTO price VALUES ('a', 0);
--! UNIQUE
COMMIT;
--! no transaction
SELECT count(*) FROM sale;
--> 4

-- A tick that fails leaves nothing behind.
INSERT INTO ecs_systems(name, sql) VALUES
  ('sell', 'INSERT INTO sale VALUES (''tick'', :tick); INSERT INTO price VALUES (''once'', :tick)');
SELECT ecs_tick(1, 2);
--! sell, UNIQUE, price.ware
SELECT count(*), (SELECT count(*) FROM price) FROM sale;
--> 4|4
DELETE FROM ecs_systems;

-- A diff applies to an equal state, although a load has stored the rows elsewhere.
INSERT INTO price SELECT 'n' || (2000 - value), value FROM numbers;
INSERT INTO sale SELECT 'n', a.value FROM numbers a, numbers b WHERE b.value <= 4;
DELETE FROM sale WHERE coins % 3 = 0;
SELECT ecs_save('market.db'), ecs_checkpoint('market');
SELECT ecs_hash();
--= market
UPDATE sale SET ware = NULL WHERE coins = 500;
SELECT length(ecs_diff('market')) < 200;
--> 1
DELETE FROM sale WHERE coins IN (1, 1000);
INSERT INTO sale VALUES ('late', 1);
UPDATE price SET ware = 'spare' WHERE ware = 'a';
UPDATE price SET ware = 'a' WHERE ware = 'w1.1';
UPDATE price SET ware = 'w1.1' WHERE ware = 'spare';
DELETE FROM price WHERE coins = 7;
INSERT INTO price VALUES ('n1993', 70), ('new', 1);
UPDATE price SET coins = 0 WHERE coins = 8;
INSERT INTO cache VALUES (2);
SELECT ecs_diff('market');
--= day
SELECT ecs_hash();
--= evening
SELECT ecs_rewind('market');
SELECT ecs_hash() = :market, ecs_check(), coins FROM price WHERE ware = 'a';
--> 1|ok|5
SELECT ecs_apply(:day);
SELECT ecs_hash() = :evening;
--> 1

--@ open replica.db
SELECT ecs_load('market.db'), ecs_checkpoint('market');
SELECT ecs_apply(:day);
SELECT ecs_hash() = :evening, ecs_check(), (SELECT count(*) FROM cache), coins FROM price WHERE ware = 'a';
--> 1|ok|0|1
SELECT ecs_apply(:day);
--! state
SELECT ecs_checkpoint('evening');

-- A diff from a checkpoint to a world that was loaded since.
SELECT ecs_load('market.db');
SELECT ecs_diff('evening');
--= back
SELECT ecs_rewind('evening');
SELECT ecs_apply(:back);
SELECT ecs_hash() = :market, ecs_check();
--> 1|ok
SELECT ecs_rewind('evening');
--@ open replica.db
SELECT ecs_hash() = :evening, ecs_check();
--> 1|ok

-- A queue that is never empty keeps its order when its rows are moved together.
--@ open queue.db
CREATE VIRTUAL TABLE queue USING relation(n INT INDEXED);
INSERT INTO queue VALUES (-2), (-1);
SELECT ecs_checkpoint('short');
INSERT INTO queue SELECT 1 FROM numbers a, numbers b WHERE b.value <= 70;
INSERT INTO queue VALUES (0);
DELETE FROM queue WHERE n IN (1, -2);
SELECT ecs_checkpoint('thin');
INSERT INTO queue VALUES (2);
SELECT group_concat(n), max(rowid), (SELECT count(*) FROM queue WHERE n = 0) FROM queue;
--> -1,0,2|3|1
SELECT ecs_diff('thin');
--= moved
SELECT ecs_rewind('thin');
SELECT ecs_apply(:moved);
--@ open queue.db
SELECT group_concat(n), ecs_check() FROM queue;
--> -1,0,2|ok

-- Rows count towards max_bytes, and a statement that exceeds it changes nothing.
CREATE VIRTUAL TABLE heap USING relation(k TEXT PRIMARY KEY);
SELECT ecs_config('max_bytes', bytes + 500000) FROM ecs_world;
INSERT INTO heap SELECT a.value || '.' || b.value FROM numbers a, numbers b;
--! memory
SELECT count(*), ecs_check() FROM heap;
--> 0|ok
