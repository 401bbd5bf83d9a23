-- Declaring grids, their limits, and what the catalog says of them.
CREATE VIRTUAL TABLE Land USING GRID( -- seen from above
  "East" ( 3 ), [the north] /* rows */ (2), `height` float32 default 0.5, note TEXT);
CREATE VIRTUAL TABLE lane USING grid(at(1), busy BOOL);
SELECT group_concat(name), group_concat(type) FROM pragma_table_xinfo('land');
--> East,the north,height,note|INTEGER,INTEGER,REAL,TEXT
SELECT * FROM ecs_keys;
--> Land|0|East|3
--> Land|1|the north|2
--> lane|0|at|1
SELECT name, kind, size, rows FROM ecs_components;
--> Land|grid|16|6
--> lane|grid|1|1
SELECT name, offset, default_value FROM ecs_fields WHERE component = 'land';
--> height|0|0.5
--> note|8|NULL

-- Names that mean something in other tables are plain columns here.
CREATE VIRTUAL TABLE odd USING grid(key(3), rowid(2), "a""%s"(2), entity INT, size INT);
INSERT INTO odd VALUES (2, 1, 1, 5, 6);
UPDATE odd SET size = 7 WHERE rowid = 1 AND entity = 5;
SELECT ecs_save('odd.db'), ecs_load('odd.db');
SELECT * FROM odd WHERE size;
--> 2|1|1|5|7

CREATE VIRTUAL TABLE bad USING grid(wall BOOL);
--! bad, one to three axes
CREATE VIRTUAL TABLE bad USING grid(x(4));
--! bad, needs a field
CREATE VIRTUAL TABLE bad USING grid(x(2), y(2), z(2), w(2), wall BOOL);
--! axis w, at most three
CREATE VIRTUAL TABLE bad USING grid(x(2), wall BOOL, y(2));
--! axis y, before the fields
CREATE VIRTUAL TABLE bad USING grid(x(0), wall BOOL);
--! axis x, at least 1
CREATE VIRTUAL TABLE bad USING grid(x(-1), wall BOOL);
--! axis x, whole number
CREATE VIRTUAL TABLE bad USING grid(x(2.5), wall BOOL);
--! axis x, 2.5
CREATE VIRTUAL TABLE bad USING grid(x(), wall BOOL);
--! axis x, its size
CREATE VIRTUAL TABLE bad USING grid(x(2, 3), wall BOOL);
--! axis x
CREATE VIRTUAL TABLE bad USING grid(x(2), X(2), wall BOOL);
--! axis X, another column
CREATE VIRTUAL TABLE bad USING grid(x(2), X INT);
--! axis x, another column
CREATE VIRTUAL TABLE bad USING grid(x(2), wall BOOL, PRIMARY KEY (x));
--! PRIMARY
CREATE VIRTUAL TABLE bad USING grid(x(2), wall BOOL, tracked=true);
--! only a component

CREATE VIRTUAL TABLE bad USING grid(x(4294967296), wall BOOL);
--! fewer than 2^32
CREATE VIRTUAL TABLE bad USING grid(x(65536), y(65536), wall BOOL);
--! fewer than 2^32
CREATE VIRTUAL TABLE bad USING grid(x(4294967295), y(4294967295), z(4294967295), wall BOOL);
--! fewer than 2^32
CREATE VIRTUAL TABLE bad USING grid(x(18446744073709551617), wall BOOL);
--! fewer than 2^32
SELECT count(*) FROM ecs_components WHERE name = 'bad';
--> 0

CREATE VIRTUAL TABLE bad USING template(land);
--! Land, grid
CREATE VIRTUAL TABLE bad USING spatial(odd(entity, size));
--! odd, grid
SELECT ecs_spawn(NULL, '{"land": {"height": 1}}');
--! Land, grid
SELECT * FROM ecs_added('land');
--! Land, only a component
DELETE FROM odd;
SELECT ecs_import('odd.db');
SELECT sum(size) FROM odd;
--> 0

INSERT INTO land VALUES (2, 1, 9, 'peak');
ALTER TABLE land RENAME TO ground;
BEGIN;
DROP TABLE ground;
CREATE VIRTUAL TABLE ground USING grid(East(9), [the north](9), height FLOAT32, note TEXT);
SELECT count(*), count(note) FROM ground;
--> 81|0
ROLLBACK;
SELECT count(*), max(note), ecs_check() FROM ground;
--> 6|peak|ok
