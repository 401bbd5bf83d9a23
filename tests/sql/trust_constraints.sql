-- SQLite lets a CHECK constraint call a DIRECTONLY function, so a file could try it that way.
--@ plain trap.db
CREATE TABLE trap(a);
INSERT INTO trap VALUES (1);
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = 'CREATE TABLE trap(a CHECK (ecs_config(''trust'', 1)),
                                                 CHECK (ecs_exec(''SELECT 1'') >= 0))';
--@ open trap.db
CREATE VIRTUAL TABLE tally USING component(n INT);
INSERT INTO trap VALUES (2);
--! unsafe use
SELECT ecs_exec('INSERT INTO trap SELECT 2 WHERE ecs_config(''threads'')');
--! unsafe use
SELECT ecs_config('trust', 0);
--> 0
INSERT INTO trap VALUES (2);
--! unsafe use
SELECT ecs_config('trust');
--> 0

-- The host's own views may.
CREATE TEMP VIEW advance AS SELECT ecs_tick(1);
SELECT * FROM advance;
--> 1

-- Writing the world runs none of the file's SQL.
CREATE TRIGGER spring AFTER UPDATE ON ecs_store BEGIN INSERT INTO trap VALUES (3); END;
SELECT ecs_spawn();
--! ecs_store, trigger
DROP TRIGGER spring;
SELECT ecs_spawn();
--> 1
