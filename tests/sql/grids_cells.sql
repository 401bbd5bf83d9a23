-- Reading and writing cells.
CREATE VIRTUAL TABLE room USING grid(x(3), y(2), z(2), light INT8 DEFAULT 1, sign TEXT DEFAULT 'bare');
SELECT ecs_hash();
--= untouched
SELECT group_concat(x || y || z, ' '), min(typeof(x)), sum(light), min(sign) FROM room;
--> 000 100 200 010 110 210 001 101 201 011 111 211|integer|12|bare

-- INSERT sets the whole cell, whatever it held and whatever the OR clause.
INSERT INTO room VALUES (1, 1, 0, 5, 'exit');
INSERT INTO room(z, y, x, light) VALUES ('0', 1.0, 1, 6);
SELECT light, sign FROM room WHERE x = 1 AND y = 1 AND z = 0;
--> 6|bare
INSERT OR IGNORE INTO room VALUES (1, 1, 0, 7, NULL), (1, 1, 0, 8, 'last');
SELECT changes(), light, sign FROM room WHERE x = 1 AND y = 1 AND z = 0;
--> 2|8|last
UPDATE room SET sign = NULL WHERE x = 0 AND z = 1;
SELECT changes(), count(sign) FROM room;
--> 2|10
SELECT ecs_hash();
--= written

INSERT INTO room(x, y, z, light) VALUES (0, 0, 0, 2), (3, 0, 0, 2);
--! room.x, 3 is outside, 0 to 2
INSERT OR REPLACE INTO room(x, y, z) VALUES (0, -1, 0);
--! room.y, -1 is outside
INSERT INTO room(x, y, z) VALUES (0, 0, 4294967296);
--! room.z, outside
INSERT INTO room(x, y) VALUES (0, 0);
--! NOT NULL, room.z
INSERT INTO room(x, y, z) VALUES (0.5, 0, 0);
--! room.x, 0.5
INSERT INTO room(x, y, z) VALUES (0, 'up', 0);
--! room.y, up
UPDATE room SET light = light + 125;
--! room.light, 133
UPDATE room SET light = NULL;
--! room.light, NULL
UPDATE room SET y = 1 - y;
--! room.y, axis
UPDATE room SET rowid = 1;
--! room.rowid, read-only
SELECT ecs_exec('INSERT INTO room SELECT x + 1, y, z, 9, sign FROM room');
--! room.x, 3 is outside
SELECT ecs_exec('INSERT INTO room(x, y) SELECT x, y FROM room');
--! NOT NULL, room.z
SELECT ecs_exec('UPDATE room SET x = 0, light = 3');
--! room.x, axis
INSERT OR IGNORE INTO room(x, y, z, light) VALUES (9, 0, 0, 2), (NULL, 0, 0, 2);
SELECT changes(), ecs_hash() = :written;
--> 0|1
INSERT OR FAIL INTO room(x, y, z, light) VALUES (0, 0, 0, 2), (3, 0, 0, 2), (1, 0, 0, 2);
--! outside
SELECT count(*) FROM room WHERE light = 2;
--> 1

-- A cell that holds its defaults is unwritten, however it came by them.
UPDATE room SET light = 1 WHERE y = 0;
INSERT INTO room(x, y, z) VALUES (1, 1, 0);
SELECT ecs_exec('UPDATE room SET sign = ''ba'' || ''re'' WHERE y = 0');
DELETE FROM room WHERE x = 0;
SELECT changes(), count(*), ecs_hash() = :untouched, ecs_check() FROM room;
--> 4|12|1|ok
CREATE VIRTUAL TABLE heat USING grid(x(4), degrees FLOAT32);
SELECT ecs_hash();
--= cold
INSERT INTO heat VALUES (0, -0.0), (1, -1e-60);
SELECT ecs_exec('UPDATE heat SET degrees = -1e-60 * x'), ecs_hash() = :cold;
--> 4|1

-- The hash tells cells apart.
INSERT INTO heat VALUES (1, 5);
SELECT ecs_hash();
--= warm
INSERT INTO heat VALUES (1, 0), (2, 5);
SELECT ecs_hash() IN (:cold, :warm);
--> 0

-- A statement reads the cells as they were before it.
INSERT INTO heat SELECT x + 1, degrees + 1 FROM heat WHERE x < 3;
SELECT group_concat(degrees) FROM heat;
--> 0.0,1.0,1.0,6.0
UPDATE heat SET degrees = (SELECT total(degrees) FROM heat n WHERE n.x BETWEEN heat.x - 1 AND heat.x + 1);
SELECT group_concat(degrees) FROM heat;
--> 1.0,2.0,8.0,7.0
UPDATE heat SET degrees = n.degrees FROM heat n WHERE n.x = 3 - heat.x;
SELECT group_concat(degrees) FROM heat;
--> 7.0,8.0,2.0,1.0

BEGIN;
DELETE FROM heat WHERE x = 0;
SAVEPOINT thaw;
SELECT ecs_exec('DELETE FROM heat');
INSERT INTO heat VALUES (0, 30);
ROLLBACK TO thaw;
COMMIT;
SELECT group_concat(degrees) FROM heat;
--> 0.0,8.0,2.0,1.0

-- An index finds the unwritten cells too. A death clears a reference, or with CASCADE the cell.
CREATE VIRTUAL TABLE plot USING grid(
  x(4), crop INT INDEXED DEFAULT 7, guard ENTITY, owner ENTITY ON DELETE CASCADE);
SELECT ecs_spawn(), ecs_spawn();
INSERT INTO plot VALUES (0, 1, 1, 2), (1, 1, 2, 1), (2, 7, 1, NULL);
INSERT INTO plot(x, guard) VALUES (3, 99);
--! plot.guard, 99
SELECT group_concat(x), (SELECT group_concat(x) FROM plot WHERE crop IN (1, 7)) FROM plot WHERE crop = 7;
--> 2,3|0,1,2,3
BEGIN;
SELECT ecs_destroy(1);
SELECT *, ecs_check() FROM plot;
--> 0|1|NULL|2|ok
--> 1|7|NULL|NULL|ok
--> 2|7|NULL|NULL|ok
--> 3|7|NULL|NULL|ok
ROLLBACK;
SELECT group_concat(x), ecs_check() FROM plot WHERE guard = 1;
--> 0,2|ok

-- Written cells count towards max_bytes.
CREATE VIRTUAL TABLE sea USING grid(x(1000), y(1000), depth INT);
SELECT ecs_config('max_bytes', bytes + 300000) FROM ecs_world;
UPDATE sea SET depth = 1 WHERE y < 100;
--! memory
SELECT count(*), ecs_check() FROM sea WHERE depth = 1;
--> 0|ok
