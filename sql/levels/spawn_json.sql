-- Spawns a level from JSON, all of it or none:
--
--   CREATE TEMP TABLE level AS SELECT data FROM fsdir('sql/levels/cave.json');
--   .read sql/levels/spawn_json.sql
--
-- Each key is a template, and lists what ecs_spawn is to override in each of its entities.
-- The order of the keys makes no difference: they are sorted, which the LIMIT makes SQLite honour.
CREATE TEMP TABLE spawned AS
WITH kind AS MATERIALIZED (
  SELECT key, value FROM level, json_each(ltrim(data, char(0xFEFF))) ORDER BY lower(key) LIMIT -1)
SELECT ecs_spawn(kind.key, one.value) FROM kind CROSS JOIN json_each(kind.value) one;
DROP TABLE IF EXISTS spawned;
DROP TABLE level;
