-- Damage to ecs_store is named, and spoils nothing else.
--@ open good.db
CREATE TABLE plain(v);
CREATE VIRTUAL TABLE stock USING component(units INT, keeper ENTITY);
INSERT INTO stock SELECT ecs_spawn(), value, 1 FROM numbers WHERE value <= 3;
CREATE TABLE original AS SELECT * FROM ecs_store;
SELECT max(id) FROM ecs_store;
--= page

UPDATE ecs_store SET data = CAST(x'4543535703' || substr(data, 6) AS BLOB) WHERE id = 0;
SELECT * FROM stock;
--! ecs_store, format 3
SELECT ecs_spawn();
--! ecs_store, format 3
INSERT INTO plain VALUES (1);
REPLACE INTO ecs_store SELECT * FROM original;
SELECT count(*) FROM stock;
--> 3

DELETE FROM ecs_store WHERE id = :page;
--@ open good.db
SELECT * FROM stock;
--! ecs_store, rows
REPLACE INTO ecs_store SELECT * FROM original;
UPDATE ecs_store SET data = substr(data, 1, 20) WHERE id = :page;
SELECT * FROM stock;
--! ecs_store, stock, damaged
UPDATE ecs_store SET data = 'text' WHERE id = :page;
SELECT * FROM stock;
--! ecs_store, stock, damaged
REPLACE INTO ecs_store SELECT * FROM original;
UPDATE ecs_store SET data = CAST(substr(data, 1, 43) || x'6300000000000000' AS BLOB) WHERE id = :page;
SELECT * FROM stock;
--! ecs_store, stock.keeper, 99
REPLACE INTO ecs_store SELECT * FROM original;
UPDATE ecs_store SET id = 1 << 60 WHERE id = :page;
SELECT * FROM stock;
--! ecs_store, belongs to no table
DELETE FROM ecs_store WHERE id <> 0;
SELECT * FROM stock;
--! ecs_store, row 1 is missing

-- Without the table, the world starts again.
DROP TABLE ecs_store;
INSERT INTO stock VALUES (ecs_spawn(), 8, NULL);
--@ open good.db
SELECT * FROM stock;
--> 1|8|NULL
SELECT ecs_save('snapshot.db');

-- Something else of that name is never read.
--@ plain view.db
CREATE VIEW ecs_store AS SELECT 0 AS id, zeroblob(9) AS data;
--@ open view.db
SELECT ecs_spawn();
--! ecs_store, reserved

-- A snapshot is no host.
--@ open snapshot.db
SELECT units FROM stock;
--> 8
SELECT ecs_spawn();
--! snapshot, ecs_load
CREATE VIRTUAL TABLE more USING component(v INT);
--! snapshot, ecs_load
SELECT count(*) FROM sqlite_schema WHERE name IN ('more', 'ecs_store');
--> 0
