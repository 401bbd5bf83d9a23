-- Spawns a level from a JSON file. On any error, nothing is spawned:
--
--   CREATE TEMP TABLE level AS SELECT data FROM fsdir('sql/levels/cave.json');
--   .read sql/levels/spawn_json.sql
--
-- Each key names a template. Its value is a list with one object for each entity, which holds the
-- overrides to pass to ecs_spawn.
-- docs/levels.md has the rules.

-- Move the input to temp.ecs_level, whose name is reserved, and drop temp.level before anything can
-- fail.
DROP TABLE IF EXISTS temp.ecs_level;
CREATE TEMP TABLE ecs_level(data);
SELECT 1 FROM pragma_table_info('level', 'temp') WHERE CASE name WHEN 'data' THEN ecs_exec(
  'INSERT INTO temp.ecs_level SELECT iif(count(*) = 1, CAST(data AS BLOB), NULL) FROM temp.level') IS NULL END;
DROP TABLE IF EXISTS temp.level;

WITH
file(absent, text) AS MATERIALIZED (
  SELECT data IS NULL, nullif(ltrim(
    -- Decode UTF-16 by turning it into a JSON string of \u escapes.
    CASE WHEN hex(substr(data, 1, 2)) IN ('FFFE', 'FEFF') THEN (
      SELECT ('"' || group_concat('\u' || hex(substr(data, value + high, 1))
                                       || hex(substr(data, value + 1 - high, 1)), '') || '"') ->> '$'
      FROM (SELECT substr(data, 1, 1) = x'FF' AS high), generate_series(1, length(data) - 1, 2))
    ELSE CAST(data AS TEXT) END, char(9, 10, 13, 32, 0xFEFF)), '')
  FROM (SELECT (SELECT data FROM temp.ecs_level) AS data)),

list AS MATERIALIZED (
  SELECT key AS template, type, value
  FROM file, json_each(iif(text LIKE '{%' AND json_valid(text), text, NULL))),
-- Sort by template, so that the order of the keys doesn't matter. The LIMIT stops SQLite from
-- dropping the ORDER BY.
entry AS MATERIALIZED (
  SELECT template, one.key + 1 AS number, one.type, one.value
  FROM list, json_each(iif(list.type = 'array', list.value, NULL)) one ORDER BY lower(template), number LIMIT -1),
part AS MATERIALIZED (
  SELECT template, number, one.key AS component, one.type, one.value
  FROM entry, json_each(iif(entry.type = 'object', entry.value, NULL)) one),
field AS MATERIALIZED (
  SELECT template, number, part.component, one.key AS name, one.value, declared.type,
    CASE declared.type WHEN 'BOOL' THEN 1 ELSE CAST(ltrim(declared.type, 'UINT') AS INT) END AS bits,
    declared.type LIKE 'INT%' AS signed
  FROM part, json_each(iif(part.type = 'object', part.value, NULL)) one
  LEFT JOIN (SELECT lower(component) AS owner, lower(name) AS name, type FROM ecs_fields LIMIT -1) declared
    ON owner = lower(part.component) AND declared.name = lower(one.key)),

fault(template, number, rank, message) AS (
  SELECT NULL, NULL, 1, CASE
    WHEN absent THEN 'no level was read: give one file to temp.level first'
    WHEN text IS NULL THEN 'the file is empty'
    WHEN instr(CAST(text AS BLOB), x'00') THEN 'the file is not text: save it as UTF-8'
    WHEN NOT json_valid(text) THEN 'malformed JSON: look for a stray or missing comma, quote or bracket, or a comment'
    WHEN json_type(text) <> 'object' THEN 'a level is an object of lists, not a JSON ' || json_type(text)
    WHEN NOT EXISTS (SELECT * FROM entry) AND NOT EXISTS (SELECT * FROM list WHERE type <> 'array')
      THEN 'the level has no entries'
    END FROM file
  UNION ALL
  SELECT template, NULL, 2, CASE
    WHEN lower(template) NOT IN (SELECT lower(name) FROM ecs_components WHERE kind = 'template') THEN 'no such template'
    WHEN count(*) > 1 THEN 'the key is repeated'
    WHEN type <> 'array' THEN format('%!.40Q is not a list', value)
    END FROM list GROUP BY lower(template)
  UNION ALL
  SELECT template, number, 3, format('%!.40Q is not an object', value) FROM entry WHERE type <> 'object'
  UNION ALL
  SELECT template, number, 4, CASE
    WHEN lower(component) NOT IN (SELECT lower(name) FROM ecs_components WHERE kind IN ('component', 'tag'))
      THEN format('no such component: %!.40Q', component)
    WHEN count(*) > 1 THEN component || ' is repeated'
    WHEN type <> 'object' THEN format('%s is %!.40Q, not an object', component, value)
    END FROM part GROUP BY template, number, lower(component)
  UNION ALL
  SELECT template, number, 5, CASE
    WHEN type IS NULL THEN format('%s has no field %!.40Q', component, name)
    WHEN count(*) > 1 THEN format('%s.%s is repeated', component, name)
    WHEN value = '' OR NOT (bits OR type LIKE 'FLOAT%' OR type = 'ENTITY') THEN NULL
    WHEN CAST(value AS NUMERIC) <> value OR value + 0 IN (-9e999, 9e999)
      OR bits AND (value + 0 <> CAST(value + 0 AS INT) OR (value + 0) >> (bits - signed) NOT IN (0, -signed))
      THEN format('%s.%s: cannot store %!.40Q in %s', component, name, value, type)
    END FROM field GROUP BY template, number, lower(component), lower(name))

-- Report the first error, or spawn the level. This is one INSERT, so a failure undoes every spawn.
INSERT INTO temp.ecs_level
SELECT ecs_fail(ifnull('key ''' || template || '''' || ifnull(', entry ' || number, '') || ': ', '') || message)
FROM (SELECT * FROM fault WHERE message NOT NULL ORDER BY lower(template), number, rank LIMIT 1)
UNION ALL
SELECT ecs_spawn(template, value) FROM entry;
DROP TABLE temp.ecs_level;
