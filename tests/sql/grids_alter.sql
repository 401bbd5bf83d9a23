-- ecs_alter on grids, and rewinds across it.
--@ open host.db
CREATE VIRTUAL TABLE map USING grid(x(3), y(2), cost INT DEFAULT 1);
CREATE VIEW picture AS SELECT group_concat(cost, '') FROM map;
INSERT INTO map VALUES (1, 0, 5), (2, 1, 7), (0, 1, 1);

-- Cells that hold the DEFAULT follow it, and a cell that equals the new one becomes unwritten.
SELECT ecs_alter('map', 'x(3), y(2), cost INT DEFAULT 5');
SELECT * FROM picture;
--> 555557
SELECT ecs_alter('map', 'x(3), y(2), cost INT DEFAULT 0');
--@ open host.db
SELECT *, ecs_check() FROM picture;
--> 000007|ok

-- Resizing keeps cells by their coordinates.
INSERT INTO map VALUES (1, 0, 5);
SELECT ecs_checkpoint('small');
SELECT ecs_hash();
--= small
SELECT ecs_alter('map', 'x(4), y(3), cost INT');
--> 12
SELECT * FROM picture;
--> 050000700000
SELECT ecs_hash() = :small;
--> 0
SELECT ecs_alter('map', 'x(3), y(2), cost INT');
SELECT ecs_hash() = :small;
--> 1
SELECT ecs_alter('map', 'x(2), y(2), cost INT');
--! map, cell (2, outside, drop_unknown
SELECT ecs_alter('map', 'x(3), cost INT');
--! map, cell (2, drop_unknown
SELECT ecs_alter('map', 'x(65536), y(65536), cost INT');
--! fewer than 2^32
SELECT ecs_alter('map', 'x(3), y(2), cost BOOL');
--! cell (1, cost, 5
SELECT ecs_alter('map', 'x(3), y(2), price INT');
--! cost, drop_unknown
SELECT ecs_alter('map', 'x INT, y INT, cost INT');
--! axes
BEGIN;
SELECT ecs_alter('map', 'x(2), y(2), cost INT', 'drop_unknown');
SELECT * FROM picture;
--> 0500
ROLLBACK;
SELECT *, ecs_hash() = :small FROM picture;
--> 050007|1

-- Axes are matched by name, and then by position. A new axis starts at 0.
SELECT ecs_alter('map', 'Y(2), X(3), cost INT');
SELECT * FROM picture;
--> 005007
SELECT ecs_alter('map', 'line(2), x(3), cost INT');
SELECT line, x FROM map WHERE cost = 5;
--> 0|1
SELECT ecs_alter('map', 'x(3), line(2), floor(2), cost INT');
SELECT * FROM picture;
--> 050007000000
SELECT ecs_alter('map', 'x(3), y(2), cost INT');
SELECT ecs_hash() = :small;
--> 1

-- A cell that differed only in a field that is dropped is unwritten again.
SELECT ecs_alter('map', 'x(3), y(2), cost REAL, name TEXT DEFAULT ''field''');
UPDATE map SET name = 'ford' WHERE x = 0;
SELECT group_concat(name), total(cost) FROM map WHERE y = 0;
--> ford,field,field|5.0
SELECT ecs_alter('map', 'x(3), y(2), cost INT', 'drop_unknown');
SELECT ecs_hash() = :small, ecs_check();
--> 1|ok

-- A system follows a new size, on either engine.
INSERT INTO ecs_systems(name, sql) VALUES ('wear', 'UPDATE map SET cost = cost + 1 WHERE y = 1');
SELECT ecs_run('wear');
--> 3
SELECT ecs_alter('map', 'x(4), y(2), cost INT');
SELECT ecs_run('wear'), ecs_config('native', 0), ecs_run('wear');
--> 4|0|4
SELECT ecs_alter('map', 'x(2), y(2), cost INT', 'drop_unknown');
SELECT ecs_run('wear');
--> 2
SELECT * FROM picture;
--> 0544

-- A rewind keeps the new declaration, and drops the cells that are now outside.
SELECT ecs_rewind('small');
SELECT * FROM picture;
--> 0500
SELECT ecs_alter('map', 'x(3), y(3), cost INT DEFAULT 5');
SELECT ecs_rewind('small');
SELECT *, ecs_check() FROM picture;
--> 555557555|ok

-- So it does if only the DEFAULT has changed.
SELECT ecs_checkpoint('fives');
SELECT ecs_alter('map', 'x(3), y(3), cost INT DEFAULT 7');
SELECT ecs_rewind('fives');
SELECT *, ecs_check() FROM picture;
--> 777777777|ok
