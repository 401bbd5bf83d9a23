-- Declaring relations, and what the catalog says of them.
CREATE VIRTUAL TABLE Recipe USING RELATION( -- what the smith knows
  "Id" integer not null Primary /* , */ Key ASC, [its name] TEXT INDEXED, `cost` REAL DEFAULT 1.5);
INSERT INTO recipe("ITS NAME") VALUES ('sword');
SELECT rowid, * FROM recipe;
--> 1|1|sword|1.5
CREATE VIRTUAL TABLE needs USING relation(PRIMARY KEY ([PART], "recipe" ASC), recipe INT32, part TEXT, amount INT8);
CREATE VIRTUAL TABLE journal USING relation(line TEXT);
SELECT group_concat(name) FROM pragma_table_xinfo('needs');
--> recipe,part,amount
SELECT * FROM ecs_keys;
--> Recipe|0|Id|NULL
--> needs|0|part|NULL
--> needs|1|recipe|NULL
SELECT name, kind, size, rows FROM ecs_components;
--> Recipe|relation|24|1
--> needs|relation|24|0
--> journal|relation|8|0
SELECT name, type, offset, default_value FROM ecs_fields WHERE component = 'RECIPE';
--> Id|INT64|0|0
--> its name|TEXT|8|NULL
--> cost|FLOAT64|16|1.5

-- Names that mean something in other tables are plain fields here.
CREATE VIRTUAL TABLE odd USING relation(entity TEXT, tick INT, "primary" INT, key INT, rowid INT, "a""%s" INT);
INSERT INTO odd VALUES ('b', 1, 2, 3, 9, 5), ('a', 1, 2, 3, 4, 5);
UPDATE odd SET tick = 7, rowid = rowid + 1 WHERE rowid = 4;
SELECT ecs_save('odd.db'), ecs_load('odd.db');
SELECT * FROM odd;
--> b|1|2|3|9|5
--> a|7|2|3|5|5

CREATE VIRTUAL TABLE bad USING relation;
--! bad, needs a field
CREATE VIRTUAL TABLE bad USING relation(a INT, A TEXT);
--! bad, A
CREATE VIRTUAL TABLE bad USING relation(a PRIMARY KEY);
--! field a, a type
CREATE VIRTUAL TABLE bad USING relation(a INT PRIMARY);
--! field a, KEY
CREATE VIRTUAL TABLE bad USING relation(a INT, PRIMARY KEY ());
--! the name of a field
CREATE VIRTUAL TABLE bad USING relation(a INT, PRIMARY KEY (b));
--! lists b, not a field
CREATE VIRTUAL TABLE bad USING relation(a INT, PRIMARY KEY (a, A));
--! lists A twice
CREATE VIRTUAL TABLE bad USING relation(a INT PRIMARY KEY, b INT PRIMARY KEY);
--! field b, only one PRIMARY KEY
CREATE VIRTUAL TABLE bad USING relation(a INT PRIMARY KEY, PRIMARY KEY (a));
--! only one PRIMARY KEY
CREATE VIRTUAL TABLE bad USING relation(a INTEGER PRIMARY KEY AUTOINCREMENT);
--! AUTOINCREMENT, highest plus one
CREATE VIRTUAL TABLE bad USING relation(a INT, PRIMARY KEY (a DESC));
--! DESC, ORDER BY
CREATE VIRTUAL TABLE bad USING relation(a TEXT PRIMARY KEY COLLATE NOCASE);
--! field a, COLLATE
CREATE VIRTUAL TABLE named USING relation(a INT, b INT, CONSTRAINT "the key" PRIMARY KEY (b));
SELECT name FROM ecs_keys WHERE component = 'named';
--> b
DROP TABLE named;
CREATE VIRTUAL TABLE bad USING relation(a INT, UNIQUE (a));
--! not supported, UNIQUE
CREATE VIRTUAL TABLE bad USING relation(a INT, tracked=true);
--! only a component
CREATE VIRTUAL TABLE bad USING relation(a ENTITY NOT NULL);
--! NOT NULL, CASCADE
CREATE VIRTUAL TABLE bad USING component(a INT PRIMARY KEY);
--! field a, PRIMARY
CREATE VIRTUAL TABLE temp.bad USING relation(a INT);
--! main
SELECT count(*) FROM ecs_components WHERE name = 'bad';
--> 0

-- What takes components says that a relation is none, and what lists them leaves it out.
CREATE VIRTUAL TABLE spot USING relation(entity ENTITY PRIMARY KEY, x REAL, y REAL);
INSERT INTO spot VALUES (ecs_spawn(), 1, 2);
SELECT ecs_json(1), ecs_clone(1), (SELECT count(*) FROM spot), (SELECT count(*) FROM ecs_entity_components);
--> {}|2|1|0
SELECT ecs_spawn(NULL, '{"spot": {"x": 1}}');
--! spot, relation
SELECT ecs_spawn('spot');
--! spot, not a template
CREATE VIRTUAL TABLE bad USING template(spot);
--! spot, relation
CREATE VIRTUAL TABLE bad USING spatial(spot(x, y));
--! spot, relation
SELECT * FROM ecs_changed('spot');
--! spot, only a component
SELECT ecs_save('level.db'), ecs_import('level.db');
SELECT entities, (SELECT count(*) FROM spot), (SELECT count(*) FROM odd) FROM ecs_world;
--> 4|1|2

-- RENAME and DROP keep the key and the rows, if they are rolled back too.
INSERT INTO needs VALUES (1, 'iron', 2), (1, 'coal', 1);
ALTER TABLE needs RENAME TO takes;
INSERT INTO takes VALUES (1, 'iron', 3);
--! UNIQUE, takes.part, takes.recipe, 'iron'
BEGIN;
ALTER TABLE takes RENAME TO uses;
DROP TABLE uses;
CREATE VIRTUAL TABLE takes USING relation(other INT PRIMARY KEY);
INSERT INTO takes DEFAULT VALUES;
ROLLBACK;
SELECT * FROM takes;
--> 1|coal|1
--> 1|iron|2
SELECT group_concat(name) FROM ecs_keys WHERE component = 'takes';
--> part,recipe
DROP TABLE spot;
SELECT ecs_destroy(1), ecs_check(), (SELECT count(*) FROM ecs_keys WHERE component = 'spot');
--> 1|ok|0
