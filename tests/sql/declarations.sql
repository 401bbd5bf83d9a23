-- What cannot be enforced is refused, with the table, the field and the cause.
CREATE VIRTUAL TABLE t USING component(x QUATERNION);
--! t: field x, QUATERNION, FLOAT32
CREATE VIRTUAL TABLE t USING component(x, y);
--! field x, expected a type
CREATE VIRTUAL TABLE t USING component(x INT CHECK (x > 0));
--! field x, CHECK
CREATE VIRTUAL TABLE t USING component(x INT UNIQUE);
--! UNIQUE
CREATE VIRTUAL TABLE t USING component(x INT PRIMARY KEY);
--! PRIMARY
CREATE VIRTUAL TABLE t USING component(x TEXT COLLATE NOCASE);
--! COLLATE
CREATE VIRTUAL TABLE t USING component(x INT, CHECK (x > 0));
--! table constraints
CREATE VIRTUAL TABLE t USING component(x INT REFERENCES other);
--! REFERENCES, ENTITY
CREATE VIRTUAL TABLE t USING component(x INT DEFAULT 1 DEFAULT 2);
--! field x
CREATE VIRTUAL TABLE t USING component(x INT DEFAULT (1 + 2));
--! not an expression
CREATE VIRTUAL TABLE t USING component(x INT DEFAULT -'a');
--! literal
CREATE VIRTUAL TABLE t USING component(x INT8 DEFAULT 200);
--! DEFAULT of field x, 200
CREATE VIRTUAL TABLE t USING component(x ENTITY DEFAULT 1);
--! must be NULL
CREATE VIRTUAL TABLE t USING component(x INT ON DELETE CASCADE);
--! ENTITY
CREATE VIRTUAL TABLE t USING component(x ENTITY ON DELETE RESTRICT);
--! CASCADE or SET NULL
CREATE VIRTUAL TABLE t USING event(x ENTITY ON DELETE SET NULL);
--! event, ON DELETE
CREATE VIRTUAL TABLE t USING component(x BYTES);
--! field x
CREATE VIRTUAL TABLE t USING component(x BYTES(0));
--! size above 0
CREATE VIRTUAL TABLE t USING component(x BYTES(1e3));
--! number of bytes
CREATE VIRTUAL TABLE t USING component(x BYTES(99999));
--! at most
CREATE VIRTUAL TABLE t USING component(x INT, X REAL);
--! twice
CREATE VIRTUAL TABLE t USING component(x INT, entity INT);
--! entity, key
CREATE VIRTUAL TABLE t USING component(entity TEXT);
--! entity, key
CREATE VIRTUAL TABLE t USING component(hp = 5);
--! option hp, DEFAULT
CREATE VIRTUAL TABLE t USING component(tracked = maybe);
--! true or false
CREATE VIRTUAL TABLE t USING component(tracked = true false);
--! comma
CREATE VIRTUAL TABLE t USING component(5 INT);
--! name of a field
CREATE VIRTUAL TABLE t USING component(x INT OFFSET 8, y INT);
--! OFFSET, every field
CREATE VIRTUAL TABLE t USING singleton;
--! needs a field
CREATE VIRTUAL TABLE t USING event(tick INT);
--! tick
CREATE VIRTUAL TABLE ecs_mine USING component;
--! reserved
CREATE VIRTUAL TABLE temp.t USING component;
--! temp.t, main, ecs_load
SELECT (SELECT count(*) FROM ecs_components), (SELECT count(*) FROM sqlite_schema WHERE name = 't');
--> 0|0

-- Words that start a constraint can still name a field.
CREATE VIRTUAL TABLE "odd ""名"" one" USING component("check" INT, "primary" BOOL, size INT, hidden REAL);
INSERT INTO "odd ""名"" one" VALUES (ecs_spawn(), 1, 1, 3, 4);
SELECT * FROM "ODD ""名"" ONE";
--> 1|1|1|3|4.0
SELECT ecs_json(1);
--> {"odd \"名\" one":{"check":1,"primary":1,"size":3,"hidden":4.0}}

-- A struct with gaps.
CREATE VIRTUAL TABLE gapped USING component(b INT32 OFFSET 16, a INT8 OFFSET 0, size=32, align=32);
SELECT size, (SELECT group_concat("offset") FROM ecs_fields WHERE component = 'gapped')
FROM ecs_components WHERE name = 'gapped';
--> 32|16,0

-- The catalog and our hidden tables take no writes.
DELETE FROM ecs_components;
--! may not be modified
SELECT * FROM ecs_transaction;
--! own use
INSERT INTO ecs_transaction VALUES (1);
--! own use
SELECT ecs_plugin(1);
--! C code
SELECT * FROM ecs_explain;
--! argument is missing, ecs_explain(name)

-- Settings.
SELECT ecs_config('sync'), ecs_config('native'), ecs_config('threads'), ecs_config('seed'),
       ecs_config('trust'), ecs_config('max_bytes');
--> commit|1|1|0|0|0
SELECT ecs_config('SYNC', 'Manual'), ecs_config('native', FALSE), ecs_config('seed', '42');
--> manual|0|42
SELECT ecs_config('sync', 'often');
--! 'commit' or 'manual'
SELECT ecs_config('speed', 9);
--! speed, max_bytes
SELECT ecs_config('threads', 0);
--! threads
SELECT ecs_config('threads', 1.5);
--! whole number, 1.5
SELECT ecs_config(NULL);
--! key, NULL
BEGIN;
SELECT ecs_config('seed', 7);
ROLLBACK;
SELECT ecs_config('seed');
--> 42
