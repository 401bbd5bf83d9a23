-- A relation that the text of ecs_define inserts into gets exactly those rows.
--@ open game.db
SELECT '
  CREATE VIRTUAL TABLE ware USING relation(id INTEGER PRIMARY KEY, title TEXT INDEXED, price INT DEFAULT 1);
  CREATE VIRTUAL TABLE motto USING relation(words TEXT);
  CREATE VIRTUAL TABLE sale USING relation(ware INT);
  CREATE VIRTUAL TABLE stall USING grid(x(4), y(4), ware INT);
  INSERT INTO ware(title, price) VALUES (''salt'', 2), (''silk'', 30);
  INSERT INTO ware(title) SELECT title || '' bag'' FROM ware WHERE price < 10;
  INSERT OR REPLACE INTO ware VALUES (2, ''silk'', 40);
  INSERT INTO motto VALUES (''buy''), (''sell'');';
--= market
SELECT ecs_define(:market);
--> 4
INSERT INTO sale VALUES (2);
INSERT INTO stall VALUES (3, 3, 1);
SELECT ecs_hash();
--= open
SELECT ecs_define(:market), ecs_hash() = :open;
--> 0|1
SELECT count(*) FROM ware WHERE title = 'salt bag' AND id = 3;
--> 1

-- Rows that were changed by hand come back. A relation that it only declares keeps its rows.
INSERT INTO ware(title) VALUES ('junk');
DELETE FROM motto WHERE words = 'buy';
INSERT INTO motto VALUES ('buy');
SELECT ecs_define(:market), ecs_hash() = :open;
--> 2|1
SELECT ecs_define(replace(replace(:market, '2), (', '20), ('), 'x(4)', 'x(9)'));
--> 2
SELECT *, (SELECT count(*) FROM sale), (SELECT sum(ware) FROM stall) FROM ware;
--> 1|salt|20|1|1
--> 2|silk|40|1|1
SELECT ecs_define(replace(:market, 'x(4)', 'x(2)'));
--! line 5, stall, drop_unknown
SELECT ecs_define('INSERT INTO stall VALUES (0, 0, 1)');
--! line 1, stall, relation

-- A failure brings the old rows back.
SELECT ecs_define('INSERT INTO motto VALUES (''haggle'');
  INSERT OR FAIL INTO ware(id) VALUES (7), (7)');
--! line 2, ware
SELECT group_concat(words), (SELECT group_concat(id) FROM ware) FROM motto;
--> buy,sell|1,2

-- The text need not declare the relation, a TEMP table doesn't hide it, and no row is a result too.
CREATE TEMP TABLE motto(words);
SELECT ecs_define('INSERT INTO Motto SELECT 1 WHERE 0');
--> 1
SELECT count(*) FROM main.motto;
--> 0

-- The rows that are replaced need not fit the new declaration.
SELECT ecs_define('CREATE VIRTUAL TABLE ware USING relation(id INT, title INT PRIMARY KEY, price INT8);
  INSERT INTO ware VALUES (1, 2, 3)');
--> 1
--@ open game.db
SELECT *, ecs_check() FROM ware;
--> 1|2|3|ok
