-- SQLite's arithmetic holds to the bit, and a row that needs it goes back to SQLite with nothing half done.
CREATE VIRTUAL TABLE cell USING component(n INT, small INT8, r REAL, f FLOAT32);
INSERT INTO cell SELECT ecs_spawn(), 7, 100, 7, 1 FROM numbers;
INSERT INTO cell SELECT ecs_spawn(), 7, 100, 7, 1 FROM numbers;

-- A value's type decides how it divides, even where it differs from row to row.
SELECT ecs_exec('UPDATE cell SET r = min(r, entity) / 2');
SELECT r FROM cell WHERE entity IN (3, 7, 9);
--> 1.0
--> 3.0
--> 3.5
SELECT ecs_exec('UPDATE cell SET r = 5.9 % 2.9, n = -n / 2, small = coalesce(n / 0, 1 NOT IN (2, NULL), -3)');
SELECT DISTINCT n, small, r FROM cell;
--> -3|-3|1.0

-- A product may pass 2^53 on its way to a remainder.
UPDATE cell SET n = 2147483647;
SELECT ecs_exec('UPDATE cell SET n = (n * 1103515245 + 12345) % 2147483648');
SELECT DISTINCT n FROM cell;
--> 1043980748

-- One integer that no double holds.
UPDATE cell SET n = 9007199254740993 WHERE entity = 1500;
SELECT ecs_exec('UPDATE cell SET n = n + 2');
--> 2000
SELECT DISTINCT n FROM cell;
--> 1043980750
--> 9007199254740995

-- Errors are SQLite's, and the pages before the bad row are as they were.
SELECT ecs_exec('UPDATE cell SET small = iif(entity = 1999, 128, 0)');
--! cell.small, 1999, 128
SELECT ecs_exec('UPDATE cell SET f = f + f * 1e39');
--! cell.f, FLOAT32
SELECT ecs_exec('UPDATE cell SET r = 1 / (entity - 1999)');
--! cell.r, NULL
SELECT DISTINCT small, r, f FROM cell;
--> -3|1.0|1.0
SELECT ecs_exec('UPDATE OR IGNORE cell SET small = iif(entity = 1999, 128, 0)');
--> 1999
SELECT ecs_exec('UPDATE cell SET r = 1.0 / (entity - 1999) WHERE entity <> 1999');
--> 1999

CREATE VIRTUAL TABLE flag USING component;
INSERT INTO flag VALUES (1800);
SELECT ecs_exec('INSERT INTO flag SELECT entity FROM cell');
--! UNIQUE, 1800
SELECT count(*) FROM flag;
--> 1

-- SQLite fails on this row before the other test drops it.
UPDATE cell SET n = -9223372036854775808 WHERE entity = 5;
SELECT ecs_exec('DELETE FROM cell WHERE abs(n) > 0 AND :tick + entity < 0');
--! overflow
SELECT ecs_exec('DELETE FROM cell WHERE abs(n) > 0 AND NOT EXISTS (SELECT 1 FROM cell c WHERE c.entity = cell.entity)');
--! overflow

-- ecs_alive sees what earlier rows of the statement spawned.
CREATE VIRTUAL TABLE seen USING component(alive BOOL);
CREATE VIRTUAL TABLE witness USING template(seen);
INSERT INTO witness DEFAULT VALUES;
SELECT entity FROM witness;
--> 2048
SELECT ecs_exec('INSERT INTO witness(seen_alive) SELECT ecs_alive(2049) FROM cell WHERE entity <= 3');
--> 3
SELECT group_concat(seen_alive) FROM witness;
--> 0,0,1,1
