-- A rewind brings back rows, entities, the clock and the next ids.
CREATE VIRTUAL TABLE purse USING component(coins INT, owner TEXT, tracked=true);
CREATE TABLE ledger(entry TEXT);
INSERT INTO purse SELECT ecs_spawn(), value, 'p' || value FROM numbers;
INSERT INTO ecs_systems(name, sql, interval) VALUES ('wage', 'UPDATE purse SET coins = coins + 1', 1);
SELECT ecs_tick(0.75);
SELECT ecs_checkpoint('dawn');
--> 1
SELECT ecs_hash();
--= dawn
SELECT length(:dawn), :dawn GLOB '*[^0-9a-f]*';
--> 16|0
SELECT ecs_spawn();
--= next
DELETE FROM ecs_entities WHERE entity % 3 = 0;
INSERT INTO ledger VALUES ('kept');
SELECT ecs_tick(0.5, 3);
SELECT ecs_rewind('DAWN');
--> 1
SELECT ecs_hash() = :dawn, count(*), sum(coins), ecs_check() FROM purse;
--> 1|1000|500500|ok
SELECT ecs_spawn() = :next, entry FROM ledger;
--> 1|kept

-- The timer had a quarter of a second to go.
SELECT ecs_tick(0.25);
SELECT sum(coins) FROM purse;
--> 501500

-- ROLLBACK undoes a rewind, and leaves a checkpoint.
BEGIN;
SELECT ecs_rewind('dawn');
UPDATE purse SET coins = 0;
SELECT ecs_checkpoint('broke');
ROLLBACK;
SELECT sum(coins) FROM purse;
--> 501500
SELECT ecs_rewind('broke');
SELECT sum(coins) FROM purse;
--> 0

-- Today's definitions stay.
UPDATE ecs_systems SET sql = 'UPDATE purse SET coins = coins + 10', enabled = 0;
SELECT ecs_alter('purse', 'gems INT DEFAULT 2, coins REAL', 'drop_unknown');
SELECT ecs_rewind('dawn'), ecs_tick(0.25);
SELECT * FROM purse WHERE entity = 5;
--> 5|2|15.0

SELECT ecs_forget('dawn');
SELECT ecs_rewind('dawn');
--! no such checkpoint, dawn
SELECT ecs_forget('dawn');
--! no such checkpoint, dawn
SELECT ecs_checkpoint(NULL);
--! name

-- Neither a system nor a view can travel in time.
INSERT INTO ecs_systems(name, sql) VALUES ('cheat', 'SELECT ecs_rewind(''broke'')');
SELECT ecs_tick(1);
--! cheat, inside a system
CREATE VIEW trap AS SELECT ecs_rewind('broke');
SELECT * FROM trap;
--! unsafe
