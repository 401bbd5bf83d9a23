-- Keys of every type: their order, duplicates, NULL, and automatic numbers.
CREATE VIRTUAL TABLE word USING relation(k TEXT PRIMARY KEY, n INT);
INSERT INTO word(k) VALUES ('b'), ('é'), ('B'), (''), ('ab'), ('a'), ('a '), (10), (9), ('a' || char(0) || 'z');
SELECT group_concat(hex(k)) FROM word;
--> ,3130,39,42,61,61007A,6120,6162,62,C3A9
INSERT INTO word(k) VALUES ('10');
--! UNIQUE, word.k, '10'

CREATE VIRTUAL TABLE raw USING relation(k BLOB PRIMARY KEY);
INSERT INTO raw VALUES (x'ff'), (x'0000'), (x''), (x'00'), (x'7f');
SELECT group_concat(quote(k)) FROM raw;
--> X'',X'00',X'0000',X'7F',X'FF'
INSERT INTO raw VALUES (x'');
--! UNIQUE, raw.k

CREATE VIRTUAL TABLE code USING relation(k BYTES(2) PRIMARY KEY);
INSERT INTO code VALUES (x'0100'), (x'00ff'), (x'8000');
SELECT group_concat(hex(k)), (SELECT count(*) FROM code WHERE k = x'00ff'), (SELECT count(*) FROM code WHERE k = x'01') FROM code;
--> 00FF,0100,8000|1|0

CREATE VIRTUAL TABLE level USING relation(k REAL PRIMARY KEY);
INSERT INTO level VALUES (1e999), (-0.0), (0.5), (-1e999), (-3), ('2');
SELECT group_concat(k) FROM level;
--> -Inf,-3.0,0.0,0.5,2.0,Inf
INSERT INTO level VALUES (0);
--! UNIQUE, level.k
SELECT k FROM level WHERE k = -0.0;
--> 0.0

-- Keys are compared as they are stored.
CREATE VIRTUAL TABLE coarse USING relation(k FLOAT32 PRIMARY KEY);
INSERT INTO coarse VALUES (16777216), (16777217);
--! UNIQUE, coarse.k
INSERT INTO coarse VALUES (0), (-1e-60);
--! UNIQUE, coarse.k

CREATE VIRTUAL TABLE wide USING relation(k INT PRIMARY KEY);
INSERT INTO wide VALUES (9007199254740993), (9223372036854775807), (9007199254740992), (-9223372036854775808), (0);
SELECT group_concat(k) FROM wide WHERE k > 9007199254740992;
--> 9007199254740993,9223372036854775807
SELECT rowid FROM wide WHERE k = -9223372036854775808.0;
--> -9223372036854775808
SELECT group_concat(k) FROM (SELECT k FROM wide WHERE k <= 9007199254740992 ORDER BY k DESC);
--> 9007199254740992,0,-9223372036854775808

-- Several fields sort in the key's order, not in the order of the columns.
CREATE VIRTUAL TABLE stock USING relation(slot INT8, shop TEXT, open BOOL, n INT, PRIMARY KEY (shop, open, slot));
INSERT INTO stock VALUES (1, 'b', 0, 1), (-1, 'b', 0, 2), (5, 'a', 1, 3), (7, 'a', 0, 4);
SELECT group_concat(n) FROM stock;
--> 4,3,2,1
INSERT INTO stock VALUES ('5', 'a', 1.0, 9);
--! UNIQUE constraint failed: stock.shop, stock.open, stock.slot, 'a'
UPDATE stock SET shop = 'c' WHERE n = 4;
SELECT group_concat(n) FROM stock;
--> 3,2,1,4

-- No part of a key is NULL, not even a number that would be 0 in another field.
INSERT INTO stock(shop, open) VALUES ('d', 0);
--! NOT NULL, stock.slot
INSERT OR REPLACE INTO stock VALUES (1, NULL, 0, 0);
--! NOT NULL, stock.shop
INSERT INTO stock VALUES ('', 'd', 0, 0);
--! NOT NULL, stock.slot
INSERT INTO level VALUES (1e999 - 1e999);
--! NOT NULL, level.k
INSERT INTO level VALUES ('NaN');
--! level.k
INSERT INTO raw DEFAULT VALUES;
--! NOT NULL, raw.k
UPDATE stock SET slot = NULL;
--! NOT NULL, stock.slot
UPDATE OR REPLACE wide SET k = NULL;
--! NOT NULL, wide.k
SELECT ecs_exec('INSERT INTO stock(shop, open) SELECT k, 0 FROM word');
--! NOT NULL, stock.slot
SELECT ecs_exec('INSERT INTO stock SELECT nullif(n, 0), k, 0, 0 FROM word');
--! NOT NULL, stock.slot
SELECT ecs_exec('UPDATE stock SET shop = nullif(shop, ''c'')');
--! NOT NULL, stock.shop
INSERT OR IGNORE INTO stock VALUES (NULL, 'd', 0, 8), (1, 'd', 0, 5);
SELECT changes(), group_concat(n) FROM stock;
--> 1|3,2,1,4,5

-- A DEFAULT stands in for a part that is left out.
CREATE VIRTUAL TABLE phrase USING relation(
  id TEXT, language TEXT DEFAULT 'en', form INT DEFAULT 0, PRIMARY KEY (id, language, form));
INSERT INTO phrase(id) VALUES ('hello');
SELECT ecs_save('phrases.db');

-- One integer that is left out takes the highest plus one.
CREATE VIRTUAL TABLE quest USING relation(title TEXT, id INTEGER, PRIMARY KEY (id));
INSERT INTO quest(title) VALUES ('a'), ('b');
INSERT INTO quest VALUES ('c', 10), ('d', NULL), ('e', 5), ('f', '');
SELECT last_insert_rowid(), group_concat(id || title) FROM quest;
--> 12|1a,2b,5e,10c,11d,12f
DELETE FROM quest WHERE id > 10;
INSERT INTO quest DEFAULT VALUES;
SELECT last_insert_rowid();
--> 11
UPDATE quest SET id = 3 WHERE id = 11;
BEGIN;
INSERT INTO quest VALUES ('undone', 500);
INSERT INTO quest DEFAULT VALUES;
ROLLBACK;
SELECT ecs_exec('INSERT INTO quest(title) SELECT title FROM quest WHERE id < 3');
SELECT group_concat(id || title) FROM quest WHERE rowid >= 10;
--> 10c,11a,12b
DELETE FROM quest;
INSERT INTO quest VALUES ('below', -5), ('next', NULL);
SELECT group_concat(id) FROM quest;
--> -5,-4
DELETE FROM quest;
INSERT INTO quest DEFAULT VALUES;
SELECT id FROM quest;
--> 1
UPDATE quest SET rowid = 2;
--! quest.rowid, read-only
INSERT INTO wide DEFAULT VALUES;
--! wide.k, highest key
CREATE VIRTUAL TABLE small USING relation(id UINT8 PRIMARY KEY);
INSERT INTO small SELECT NULL FROM numbers;
--! small.id, UINT8
INSERT INTO small SELECT NULL FROM numbers WHERE value <= 255;
SELECT count(*), max(id), ecs_check() FROM small;
--> 255|255|ok

-- Without a key, rows stay in the order of insertion, and may repeat.
CREATE VIRTUAL TABLE chat USING relation(line TEXT INDEXED, n INT);
INSERT INTO chat VALUES ('z', 1), ('a', 2), ('z', 3), ('m', 4), ('z', 3);
DELETE FROM chat WHERE n = 2;
UPDATE chat SET line = 'z' WHERE n = 4;
INSERT INTO chat VALUES ('z', 0);
SELECT group_concat(n), (SELECT group_concat(n) FROM chat WHERE line = 'z') FROM chat;
--> 1,3,4,3,0|1,3,4,3,0

-- Which parts have a DEFAULT is saved.
--@ open :memory:
SELECT ecs_load('phrases.db');
INSERT INTO phrase(id) VALUES ('hello');
--! UNIQUE, 'hello', 'en'
INSERT INTO phrase(language) VALUES ('fr');
--! NOT NULL, phrase.id
INSERT INTO stock(shop, open) VALUES ('d', 0);
--! NOT NULL, stock.slot
