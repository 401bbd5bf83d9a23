-- SQLite lets a CHECK constraint call a DIRECTONLY function, so a file could try it that way.
--@ plain trap.db
CREATE TABLE trap(a);
CREATE TABLE harmless(ecs_exec CHECK (ecs_exec <> 'ecs_exec()'));
INSERT INTO trap VALUES (1);
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = 'CREATE TABLE trap(a CHECK ("ECS_config" /**/ (''trust'', 1)))'
  WHERE name = 'trap';

--@ open trap.db
INSERT INTO trap VALUES (2);
--! unsafe use, trap
SELECT ecs_exec('INSERT INTO harmless VALUES (1)');
--> 1
DROP TABLE trap;
SELECT ecs_config('trust');
--> 0

-- Writing the world runs none of the file's SQL.
SELECT ecs_spawn();
CREATE TRIGGER spring AFTER UPDATE ON ecs_store BEGIN INSERT INTO harmless VALUES (3); END;
SELECT ecs_spawn();
--! ecs_store, trigger
DROP TRIGGER spring;
SELECT ecs_spawn();
--> 2
