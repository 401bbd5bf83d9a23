-- Grids in snapshots, the host database and diffs.
--@ open host.db
CREATE VIRTUAL TABLE cave USING grid(x(40), y(50), rock INT8 DEFAULT 1, sign TEXT DEFAULT 'none', bat ENTITY);
CREATE VIRTUAL TABLE fog USING grid(x(4), seen BOOL, transient=true);
INSERT INTO cave VALUES (39, 0, 0, 'in', NULL), (2, 49, 3, 'out', ecs_spawn()), (5, 5, 1, 'none', NULL);
UPDATE cave SET sign = NULL WHERE x = 0 AND y = 30;
INSERT INTO ecs_systems(name, sql) VALUES ('dig', 'UPDATE cave SET rock = 0 WHERE y = 10 AND x = :tick');
SELECT ecs_hash();
--= saved
UPDATE fog SET seen = 1;
SELECT ecs_hash() = :saved, ecs_save('good.db') >= 0, ecs_save('edited.db') >= 0, ecs_checkpoint('saved');
--> 1|1|1|0

-- A diff carries cells that were written, changed and reset.
UPDATE cave SET rock = 2 WHERE x = 39 AND y < 2;
DELETE FROM cave WHERE y = 30;
SELECT ecs_destroy(1), ecs_tick(1);
SELECT ecs_diff('saved');
--= dug
SELECT ecs_hash();
--= later
--@ open host.db
SELECT ecs_hash() = :later, ecs_check(), sum(seen) FROM fog;
--> 1|ok|0
--@ open :memory:
SELECT ecs_load('host.db');
SELECT ecs_hash() = :later;
--> 1
SELECT ecs_load('good.db');
SELECT ecs_hash() = :saved, count(*), sum(seen) FROM fog;
--> 1|4|0
SELECT ecs_apply(:dug);
SELECT ecs_hash() = :later, ecs_check();
--> 1|ok

-- A snapshot lists the cells that differ from the defaults, in scan order.
--@ plain edited.db
SELECT * FROM cave;
--> 39|0|0|in|NULL
--> 0|30|1|NULL|NULL
--> 2|49|3|out|1
DROP TABLE cave;
CREATE TABLE Cave(ROCK, Y, X);
INSERT INTO cave VALUES (4, '2', 3.0), (1, 0, 0), (NULL, 1, 1);
--@ open :memory:
SELECT ecs_load('edited.db'), ecs_check();
--> 1|ok
SELECT * FROM cave WHERE rock <> 1 OR sign IS NOT 'none';
--> 3|2|4|none|NULL
SELECT ecs_hash();
--= edited

-- Each fault is put right before the next.
ATTACH 'edited.db' AS file;
INSERT INTO file.cave VALUES (9, 2, 3);
SELECT ecs_load('edited.db');
--! cave, cell (3, twice
UPDATE file.cave SET x = 2.5 WHERE rock = 9;
SELECT ecs_load('edited.db');
--! cave, x, 2.5
UPDATE file.cave SET x = NULL WHERE rock = 9;
SELECT ecs_load('edited.db');
--! cave, x must be, NULL
UPDATE file.cave SET x = -1 WHERE rock = 9;
SELECT ecs_load('edited.db');
--! cave, cell (-1, outside, drop_unknown
SELECT ecs_load('edited.db', 'drop_unknown');
SELECT ecs_hash() = :edited;
--> 1

-- The running declaration wins: its size, its axes and its defaults.
--@ open :memory:
CREATE VIRTUAL TABLE cave USING grid(x(40), y(40), rock INT, sign TEXT, bat ENTITY);
SELECT ecs_load('good.db');
--! cave, cell (2, outside, drop_unknown
SELECT ecs_load('good.db', 'drop_unknown');
SELECT x, y, rock, sign FROM cave WHERE rock OR sign NOTNULL;
--> 39|0|0|in
--> 0|30|1|NULL
--@ open :memory:
CREATE VIRTUAL TABLE cave USING grid(y(64), x(64), z(2), rock INT DEFAULT 1, sign TEXT, bat ENTITY);
SELECT ecs_load('good.db');
SELECT x, y, z, ecs_check() FROM cave WHERE bat = 1;
--> 2|49|0|ok

-- An axis that only the file has is not lost without a word.
--@ open :memory:
CREATE VIRTUAL TABLE cave USING grid(x(40), rock INT DEFAULT 1, sign TEXT, bat ENTITY);
SELECT ecs_load('good.db');
--! cave, drop_unknown

-- Axes are matched as ecs_alter matches them: only the cells at 0 outlive an axis, and one may be renamed.
--@ open :memory:
CREATE VIRTUAL TABLE shelf USING grid(x(4), y(4), z(2), jar INT);
INSERT INTO shelf VALUES (1, 2, 0, 7), (1, 2, 1, 8), (3, 3, 1, 9);
SELECT ecs_save('shelf.db');
DROP TABLE shelf;
CREATE VIRTUAL TABLE shelf USING grid(x(4), level(4), jar INT);
SELECT ecs_load('shelf.db');
--! shelf, outside, drop_unknown
SELECT ecs_load('shelf.db', 'drop_unknown');
SELECT * FROM shelf WHERE jar;
--> 1|2|7

-- The file's systems reach the grid from the sandbox.
--@ sandboxed
--@ open :memory:
SELECT ecs_load('good.db'), ecs_tick(1), ecs_config('native', 0), ecs_tick(1);
SELECT group_concat(x) FROM cave WHERE y = 10 AND rock = 0;
--> 1,2
