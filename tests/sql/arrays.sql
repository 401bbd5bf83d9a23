-- ecs_pack and ecs_unpack, as users call them. array_engines.c compares the two engines.
CREATE VIRTUAL TABLE place USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE aim USING component(target ENTITY, mark BYTES(3));
CREATE VIRTUAL TABLE spot USING template(place);
INSERT INTO place VALUES (ecs_spawn(), 1, 2), (ecs_spawn(), -2, 0.5), (ecs_spawn(), 3, 4);
INSERT INTO aim VALUES (1, 2, x'aabbcc'), (2, NULL, x'010203');

-- A row is a C struct, with zeros in its gaps.
SELECT hex(ecs_pack('SELECT x, y FROM place LIMIT 2', 'FLOAT32'));
--> 0000803F00000040000000C00000003F
SELECT hex(ecs_pack('SELECT entity, x, x < 0 FROM place WHERE x < ?1', ' uint8,Int32 /* x */, BOOLEAN', 2));
--> 01000000010000000000000002000000FEFFFFFF01000000
SELECT hex(ecs_pack('SELECT mark, target FROM aim', 'BYTES(3), ENTITY'));
--> AABBCC0000000000020000000000000001020300000000000000000000000000
SELECT typeof(b), length(b) FROM (SELECT ecs_pack('SELECT x FROM place WHERE 0', 'REAL') AS b);
--> blob|0

-- Values convert as into a field, except that NULL is NaN in a float. No id need be alive.
SELECT hex(ecs_pack('SELECT ''7'', 2.0, NULL, 77 FROM place LIMIT 1', 'INT16, INT16, FLOAT32, ENTITY'));
--> 070002000000C07F4D00000000000000
SELECT ordinal, column1, column2, column3, column16
FROM ecs_unpack(x'0000C07F0000803F0000000000000000', 'FLOAT32, FLOAT32, ENTITY');
--> 0|NULL|1.0|NULL|NULL

SELECT ecs_pack('SELECT x, y FROM place', 'INT32');
--! row 2, column 2, 0.5, INT32
SELECT ecs_pack('SELECT x * 100 FROM place', 'INT8');
--! row 2, -200, -128 to 127
SELECT ecs_pack('SELECT target FROM aim', 'INT64');
--! row 2, NULL
SELECT ecs_pack('SELECT x * 1e39 FROM place', 'FLOAT32');
--! row 1, FLOAT32
SELECT ecs_pack('SELECT ''one'' FROM place', 'REAL');
--! 'one'
SELECT ecs_pack('SELECT x FROM place', 'ENTITY');
--! row 2, -2
SELECT ecs_pack('SELECT x, y FROM place', 'REAL, REAL, REAL');
--! types is 3, columns is 2
SELECT ecs_pack('SELECT x, y FROM place', 'REAL,');
--! types is 1, columns is 2
SELECT ecs_pack('SELECT x FROM place', 'TEXT');
--! fixed size, found TEXT
SELECT ecs_pack('SELECT x, y FROM place', 'REAL REAL');
--! a comma, found REAL
SELECT ecs_pack('SELECT x FROM place', '');
--! the types end
SELECT ecs_pack('SELECT x FROM place', 'BYTES(0)');
--! BYTES(n)
SELECT ecs_pack('SELECT x FROM place');
--! an argument is missing
SELECT ecs_pack('DELETE FROM place', 'REAL');
--! one SELECT
SELECT ecs_pack('SELECT 1; DELETE FROM place', 'REAL');
--! one SELECT
SELECT ecs_pack('PRAGMA user_version = 7', 'INT');
--! not PRAGMA
CREATE TABLE again AS SELECT 'SELECT length(ecs_pack(sql, ''INT'')) FROM again' AS sql;
SELECT ecs_pack(sql, 'INT') FROM again;
--! ecs_pack
SELECT count(*), (SELECT * FROM pragma_user_version) FROM place;
--> 3|0

SELECT * FROM ecs_unpack(x'010203', 'INT16');
--! ecs_unpack, 3 bytes, rows of 2 bytes
SELECT ecs_exec('UPDATE place SET x = column1 FROM ecs_unpack(?1, ''INT16'')', x'010203');
--! ecs_unpack, 3 bytes, rows of 2 bytes
SELECT * FROM ecs_unpack('0102', 'INT16');
--! must be a BLOB
SELECT * FROM ecs_unpack(NULL, 'INT16');
--! must be a BLOB, NULL
SELECT * FROM ecs_unpack(x'01', 8);
--! types must be text
SELECT * FROM ecs_unpack(x'01');
--! an argument is missing
SELECT * FROM ecs_unpack(zeroblob(17), 'INT8' || replace(hex(zeroblob(16)), '00', ', INT8'));
--! 17 types, at most 16
SELECT count(*) FROM ecs_unpack(x'', 'REAL');
--> 0

-- A row is found by its ordinal, and each row of a table can have an array of its own.
SELECT entity, column1 FROM place LEFT JOIN ecs_unpack(x'0a0b0c', 'INT8') ON ordinal = entity;
--> 1|11
--> 2|12
--> 3|NULL
SELECT column1 FROM ecs_unpack(x'0a0b0c', 'INT8') WHERE ordinal IN ('2', 0.0, 0.5, -1, NULL) ORDER BY 1;
--> 10
--> 12
SELECT entity, sum(column1) FROM aim, ecs_unpack(mark, 'UINT8') GROUP BY entity;
--> 1|561
--> 2|6

-- Out, and back in.
SELECT ecs_pack('SELECT entity, x * 10 FROM place', 'ENTITY, FLOAT32');
--= moved
SELECT ecs_destroy(3), ecs_spawn('spot') > 0;
SELECT ecs_exec('UPDATE place SET x = column2 + ?3 FROM ecs_unpack(?1, ?2) WHERE column1 = entity',
                :moved, 'ENTITY, FLOAT32', 1);
--> 2
SELECT ecs_exec('INSERT INTO spot(place_x, place_y) SELECT column1, ordinal FROM ecs_unpack(?1, ''INT8'')',
                x'0506');
--> 2
SELECT x, y FROM place;
--> 11.0|2.0
--> -19.0|0.5
--> 0.0|0.0
--> 5.0|0.0
--> 6.0|1.0
SELECT ecs_exec('UPDATE aim SET target = column2 FROM ecs_unpack(?1, ''UINT8, UINT8'') WHERE column1 = entity',
                x'01010203');
--! aim.target, 3
SELECT target FROM aim;
--> 2
--> NULL

-- Like ecs_exec, ecs_pack is for the program alone. ecs_unpack works anywhere.
CREATE VIEW packed AS SELECT ecs_pack('SELECT 1', 'INT');
SELECT * FROM packed;
--! unsafe use
PRAGMA trusted_schema = OFF;
CREATE VIRTUAL TABLE bytes USING query(SELECT sum(column1) FROM ecs_unpack(x'0102', 'INT8'));
SELECT * FROM bytes;
--> 3
INSERT INTO ecs_systems(name, sql) VALUES ('weigh',
  'UPDATE place SET y = (SELECT sum(column1) FROM aim a, ecs_unpack(mark, ''UINT8'') WHERE a.entity = 2)');
SELECT ecs_tick(1);
SELECT DISTINCT y FROM place;
--> 6.0

-- ecs_columns gives the types to pack a table with, and the columns that identify a row.
CREATE VIRTUAL TABLE tile USING grid(x(4), level INT8);
CREATE VIRTUAL TABLE stock USING relation(amount INT, shop TEXT, PRIMARY KEY (shop));
CREATE VIRTUAL TABLE ping USING event(at REAL);
CREATE VIRTUAL TABLE near USING spatial(place(x, y));
SELECT t.column1, group_concat(name || ' ' || type || iif(is_key, ' key', '') || iif(hidden, ' hidden', ''), ', ')
FROM (VALUES ('AIM'), ('ecs_entities'), ('ping'), ('spot'), ('stock'), ('tile')) t, ecs_columns(t.column1)
GROUP BY 1;
--> AIM|entity ENTITY key, target ENTITY, mark BYTES(3)
--> ecs_entities|entity ENTITY key, name TEXT, parent ENTITY, enabled BOOL
--> ping|at FLOAT64, tick INT64 hidden
--> spot|entity ENTITY key, place_x FLOAT32, place_y FLOAT32, ecs_name TEXT hidden, ecs_parent ENTITY hidden, ecs_enabled BOOL hidden
--> stock|amount INT64, shop TEXT key
--> tile|x UINT32 key, level INT8
SELECT * FROM ecs_columns('near');
--! near is an index
SELECT * FROM ecs_columns('again');
--! again
