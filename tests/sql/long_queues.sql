-- A queue whose reader runs before its writer is never empty, and its numbers keep rising.
--@ open long.db
CREATE VIRTUAL TABLE gun USING component(power INT32);
CREATE VIRTUAL TABLE hit USING event(amount INT32);
CREATE VIRTUAL TABLE score USING singleton(n INT);
INSERT INTO gun SELECT ecs_spawn(), value FROM generate_series(1, 8000);
INSERT INTO ecs_systems(name, sql) VALUES
  ('count', 'UPDATE score SET n = n + (SELECT count(*) FROM hit)'),
  ('fire', 'INSERT INTO hit SELECT power FROM gun WHERE power');
SELECT ecs_tick(1, 20);
SELECT ecs_config('sync', 'manual');
SELECT count(*) FROM ecs_store;
--= stored
SELECT ecs_config('max_bytes', bytes + 1000000) FROM ecs_world;

-- Its memory stays flat within one call. The hash is that of release 0.1.
SELECT ecs_tick(1, 100);
SELECT bytes FROM ecs_world;
--= early
SELECT ecs_tick(1, 2200);
SELECT bytes < :early + 30000, ecs_hash() FROM ecs_world;
--> 1|b7a0b6153551ed6e

-- The host database loses the pages that went since it was last written.
SELECT ecs_sync();
SELECT count(*) <= :stored + 2 FROM ecs_store;
--> 1
--@ open long.db
SELECT ecs_hash(), ecs_check();
--> b7a0b6153551ed6e|ok

-- Savepoints and checkpoints bring back events that lie far behind.
SELECT ecs_checkpoint('far');
BEGIN;
SELECT ecs_tick(1, 30);
SELECT ecs_hash();
--= middle
SAVEPOINT first;
SELECT ecs_tick(1, 30);
SAVEPOINT second;
SELECT ecs_tick(1, 30);
ROLLBACK TO first;
SELECT ecs_hash() = :middle, ecs_check();
--> 1|ok
SELECT ecs_tick(1, 30);
ROLLBACK;
SELECT ecs_hash();
--> b7a0b6153551ed6e
SELECT ecs_tick(1, 30);
SELECT ecs_rewind('far'), ecs_tick(1, 30), ecs_hash() = :middle, ecs_forget('far');
--> 2320|2350|1|2350

-- So does a checkpoint whose part of the queue's directory has been freed since.
SELECT ecs_checkpoint('freed');
SELECT ecs_tick(1, 10);
SELECT ecs_tick(1, 10);
SELECT ecs_tick(1, 10);
SELECT ecs_rewind('freed'), ecs_hash() = :middle, ecs_forget('freed');
--> 2350|1|2350

-- After a lull it starts again from the first number, with little more than it needs.
UPDATE gun SET power = 0;
SELECT ecs_tick(1) FROM generate_series(1, 3);
SELECT rows, bytes < 8000 FROM ecs_components WHERE name = 'hit';
--> 0|1
UPDATE gun SET power = entity;
SELECT ecs_tick(1), (SELECT min(rowid) FROM hit);
--> 2354|1

-- An index that nobody reads keeps nothing of the events that were dropped.
SELECT ecs_alter('hit', 'amount INT32 INDEXED');
SELECT ecs_tick(1, 10);
SELECT count(*) FROM hit WHERE amount = 7;
--> 2
SELECT bytes FROM ecs_components WHERE name = 'hit';
--= indexed
SELECT ecs_tick(1, 40);
SELECT bytes < :indexed * 1.2 FROM ecs_components WHERE name = 'hit';
--> 1
SELECT count(*), ecs_check() FROM hit WHERE amount = 7;
--> 2|ok
