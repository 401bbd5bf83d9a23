CREATE VIRTUAL TABLE every_type USING component(
  i8 INT8, i16 INT16, i32 INT32, i64 BIGINT, u8 UINT8, u16 UINT16, u32 UINT32, flag BOOLEAN,
  single FLOAT32, wide DOUBLE PRECISION, label VARCHAR(20), data BLOB, raw BYTES(3), other ENTITY);
SELECT group_concat(type || '@' || "offset", ' ') FROM ecs_fields WHERE component = 'EVERY_TYPE';
--> INT8@0 INT16@2 INT32@4 INT64@8 UINT8@16 UINT16@18 UINT32@20 BOOL@24 FLOAT32@28 FLOAT64@32 TEXT@40 BLOB@48 BYTES(3)@56 ENTITY@64
SELECT name, kind, size, rows FROM ecs_components;
--> every_type|component|72|0

-- What is missing is zero or NULL.
INSERT INTO every_type(entity) VALUES (ecs_spawn());
SELECT i8, u32, flag, single, wide, label, data, hex(raw), other FROM every_type;
--> 0|0|0|0.0|0.0|NULL|NULL|000000|NULL

-- Each type holds its whole range, and nothing beyond.
UPDATE every_type SET i8 = -128, i16 = -32768, i32 = -2147483648, i64 = -9223372036854775807 - 1,
  u8 = 255, u16 = 65535, u32 = 4294967295, flag = TRUE, single = 9e999, wide = -9e999;
SELECT i8, i16, i32, i64, u8, u16, u32, flag, single > 1e308, wide < -1e308 FROM every_type;
--> -128|-32768|-2147483648|-9223372036854775808|255|65535|4294967295|1|1|1
UPDATE every_type SET i8 = 128;
--! every_type.i8, entity 1, 128
UPDATE every_type SET i16 = i16 - 1;
--! i16, -32769
UPDATE every_type SET i32 = 2147483648;
--! i32
UPDATE every_type SET i64 = i64 - 1e19;
--! i64
UPDATE every_type SET u8 = -1;
--! u8, -1
UPDATE every_type SET u32 = u32 + 1;
--! u32
UPDATE every_type SET flag = 2;
--! flag, 2
UPDATE every_type SET single = 1e39;
--! single
UPDATE every_type SET raw = x'0102';
--! raw
UPDATE every_type SET data = 'text';
--! data
UPDATE every_type SET label = x'00';
--! label
UPDATE every_type SET i32 = 1 / 0;
--! i32, NULL

-- Values convert as in a STRICT table.
UPDATE every_type SET i8 = ' 7 ', i16 = 8.0, i32 = '9.0', i64 = '1e3' || char(13), wide = '2.5',
  single = 0.1, label = 1.5, data = x'', raw = x'ff00ff', other = '1';
SELECT i8, i16, i32, i64, wide, single, typeof(label), label, typeof(data), hex(raw), other FROM every_type;
--> 7|8|9|1000|2.5|0.10000000149011612|text|1.5|blob|FF00FF|1
UPDATE every_type SET i8 = 0.5;
--! i8, 0.5
UPDATE every_type SET wide = '2,5';
--! wide, 2,5
UPDATE every_type SET label = 'a' || char(0) || 'b', other = '';
SELECT hex(label), other FROM every_type;
--> 610062|NULL

-- Defaults, in every spelling.
CREATE VIRTUAL TABLE spelled USING COMPONENT(
  Entity integer not null primary key, -- the key
  [a b] int /* why not */ default (-3) not null, `c``d` Real Default +.5e1, 'e' text default "x, 'y'",
  f bool default true, g blob default X'0aff', h int default '0x10' indexed, Tracked = 'ON');
--! spelled, h, 0x10
CREATE VIRTUAL TABLE spelled USING COMPONENT(
  Entity integer not null primary key, -- the key
  [a b] int /* why not */ default (-3) not null, `c``d` Real Default +.5e1, 'e' text default "x, 'y'",
  f bool default true, g blob default X'0aff', h int default 0x10 indexed, Tracked = 'ON');
INSERT INTO spelled VALUES (1, '', NULL, NULL, '', '', NULL);
SELECT "a b", "c`d", e, f, hex(g), h FROM spelled;
--> -3|5.0|x, 'y'|1|0AFF|16
SELECT default_value FROM ecs_fields WHERE component = 'spelled' AND name IN ('A B', 'e');
--> -3
--> x, 'y'
SELECT entity FROM ecs_added('spelled');
--> 1

-- Conflicts.
CREATE VIRTUAL TABLE sign USING component(words TEXT NOT NULL, size INT8 DEFAULT 4);
SELECT count(ecs_spawn()) FROM numbers WHERE value <= 4;
INSERT INTO sign(entity) VALUES (1);
--! sign.words, NOT NULL
INSERT OR FAIL INTO sign VALUES (1, 'a', 1), (2, 'b', 2), (1, 'again', 3), (3, 'c', 3);
--! unique, sign
INSERT OR IGNORE INTO sign VALUES (1, 'again', 1), (99, 'dead', 1), (NULL, 'none', 1), (4, 'big', 999), (3, 'c', 3);
SELECT changes(), group_concat(words) FROM sign;
--> 1|a,b,c
REPLACE INTO sign(entity, words) VALUES (2, 'new');
UPDATE OR IGNORE sign SET size = size * 40;
UPDATE OR REPLACE sign SET size = NULL WHERE entity = 1;
SELECT group_concat(words || size) FROM sign;
--> a4,new4,c120
BEGIN;
DELETE FROM sign WHERE entity = 3;
INSERT OR ROLLBACK INTO sign VALUES (1, 'again', 1);
--! unique
COMMIT;
--! no transaction
SELECT count(*) FROM sign;
--> 3

-- A singleton's index has the defaults.
CREATE VIRTUAL TABLE lone USING singleton(level INT8 DEFAULT 7 INDEXED);
SELECT count(*), ecs_check() FROM lone WHERE level = 7;
--> 1|ok
