-- Spawns a level for sql/rpg.sql from a spreadsheet's CSV file. On any error, nothing is spawned:
--
--   .import --csv --schema temp sql/levels/cave.csv level
--   .read sql/levels/spawn_csv.sql
--
-- .import can't read UTF-16, and in a file separated by semicolons or tabs it truncates each line at
-- the first comma. For such files, read the whole file instead of using .import:
--
--   CREATE TEMP TABLE level AS SELECT data FROM fsdir('sql/levels/cave.csv');
--
-- The header names the columns, in any order. An empty cell takes the template's value.
-- docs/levels.md has the rules. For another game, change `known` and the last SELECT.

-- Move the input to temp.ecs_level, whose name is reserved, and drop temp.level before anything can
-- fail. A whole file is stored as a BLOB, and the rows from .import are joined back into CSV text.
DROP TABLE IF EXISTS temp.ecs_level;
CREATE TEMP TABLE ecs_level(data);
WITH input(name, cell) AS (
  -- .import calls a nameless column `?`.
  SELECT iif(rtrim(name, '_0123456789') = '?', '', name), format('ifnull("%w", '''')', name)
  FROM pragma_table_info('level', 'temp')),
query(sql) AS (
  SELECT CASE
    WHEN group_concat(name) = 'data' THEN 'iif(count(*) = 1, CAST(data AS BLOB), NULL)'
    WHEN count(*) = 1 THEN format('%Q || ifnull(group_concat(char(10) || %s, ''''), '''')', name, cell)
    ELSE format('%Q || ifnull(group_concat(char(10) || %s, ''''), '''')',
                group_concat('"' || trim(name, ' "') || '"'),
                group_concat(format('''"'' || trim(%s, char(9, 10, 13, 32, 34)) || ''"''', cell), ' || '','' || '))
    END FROM input HAVING count(*) > 0)
SELECT 1 FROM query WHERE ecs_exec(
  'INSERT INTO temp.ecs_level SELECT ' || sql || ' FROM temp.level') IS NULL;
DROP TABLE IF EXISTS temp.level;

WITH RECURSIVE
known(name, whole) AS (VALUES ('kind', NULL), ('x', 0), ('y', 0), ('hp', 1)),

file(absent, imported, padding, advice, text) AS MATERIALIZED (
  SELECT data IS NULL, typeof(data) = 'text', char(9, 32, 34, 0xA0, 0xFEFF),
    '. In place of .import, type: CREATE TEMP TABLE level AS SELECT data FROM fsdir(''FILE'');',
    -- Decode UTF-16 by turning it into a JSON string of \u escapes.
    CASE WHEN typeof(data) = 'blob' AND hex(substr(data, 1, 2)) IN ('FFFE', 'FEFF') THEN (
      SELECT ('"' || group_concat('\u' || hex(substr(data, value + high, 1))
                                       || hex(substr(data, value + 1 - high, 1)), '') || '"') ->> '$'
      FROM (SELECT substr(data, 1, 1) = x'FF' AS high), generate_series(1, length(data) - 1, 2))
    ELSE CAST(data AS TEXT) END
  FROM (SELECT (SELECT data FROM temp.ecs_level) AS data)),

-- Split the text into lines by rewriting it as a JSON array. Lines are numbered as in a spreadsheet,
-- which doesn't count a first line such as `sep=;`.
line(number, text, is_first) AS MATERIALIZED (
  SELECT key + 1 - (ltrim(text, padding) LIKE 'sep=%'), value, key = 0
  FROM file, json_each('[' || replace(replace(replace(replace(
    json_quote('' || text), '\\', '\u005c'), '\r\n', '\n'), '\r', '\n'), '\n', '","') || ']')
  WHERE trim(value, padding || ',;') <> ''),

header AS MATERIALIZED (
  SELECT top, is_first, separator, imported AND separator <> ',' AS may_be_cut FROM (SELECT imported FROM file), (
    SELECT number AS top, is_first,
      CASE WHEN instr(text, ';') THEN ';' WHEN instr(text, ',') THEN ',' ELSE char(9) END AS separator
    FROM line WHERE number > 0 ORDER BY number LIMIT 1)),

-- Split each line into cells. A quoted cell ends at the first separator after its closing quote, but
-- .import may have turned "" into ". Offsets are in bytes, because the file may not be UTF-8.
split(number, place, rest, size) AS (
  SELECT number, 0, CAST(text || separator AS BLOB), 0 FROM line, header WHERE number >= top
  UNION ALL
  SELECT number, place + 1, substr(rest, size + 1), (
    SELECT skip + instr(substr(tail, skip + 1), CAST(separator AS BLOB)) FROM (
      SELECT tail, iif(ltrim(tail) LIKE '"%' AND NOT (may_be_cut AND instr(tail, '"' || separator) = 1),
                       instr(tail, x'22') + instr(substr(tail, instr(tail, x'22') + 1), x'22'), 0) AS skip
      FROM (SELECT substr(rest, size + 1) AS tail)))
  FROM split, header WHERE size < length(rest)),
piece(number, place, raw, value, is_last) AS MATERIALIZED (
  SELECT number, place, '' || substr(rest, 1, size - 1), trim(substr(rest, 1, size - 1), padding), size = length(rest)
  FROM split, file WHERE place > 0),

-- .import adds `_2` and so on to a repeated name.
heading(place, title, stem) AS MATERIALIZED (
  SELECT place, value, lower(rtrim(value, '_0123456789')) FROM piece, header WHERE number = top),
cell AS MATERIALIZED (
  SELECT piece.*, name, whole, replace(value, ',', '.') AS decimal,
    substr(ltrim(value, '+-0123456789'), 1, 1) AS mark,
    ltrim(value, '+-') GLOB '[1-9]*[.,][0-9][0-9][0-9]' AND length(ltrim(value, '+-')) <= 7 AS like_thousands
  FROM piece JOIN header ON number > top LEFT JOIN heading USING (place) LEFT JOIN known ON name = lower(title)),
decimal_mark(mark) AS MATERIALIZED (
  SELECT DISTINCT mark FROM cell WHERE whole NOT NULL AND NOT like_thousands
  UNION SELECT '.' FROM header WHERE separator = ','),

fault(number, rank, message) AS (
  SELECT 0, 0, CASE
    WHEN absent THEN 'no level was read: give one file to temp.level first'
    WHEN imported AND substr(ltrim(hex(text), '2'), 1, 4) IN ('FFFE', 'FEFF') THEN 'the file is UTF-16' || advice
    WHEN imported AND instr(text, char(13)) AND NOT instr(text, char(10)) THEN 'the lines end in CR' || advice
    WHEN instr(CAST(text AS BLOB), x'00') THEN 'the file is not text: save it as CSV UTF-8'
    END FROM file
  UNION ALL
  SELECT top, rank, message || iif(imported AND NOT is_first, advice, '')
  FROM file, header, (
    SELECT 1 AS rank, format('the column %Q is repeated', stem) AS message FROM heading
    WHERE stem IN (SELECT name FROM known) GROUP BY stem HAVING count(*) > 1
    UNION ALL
    SELECT 2, format('unknown column %!.40Q; the columns are %s', title, (SELECT group_concat(name, ', ') FROM known))
    FROM heading WHERE title <> '' AND lower(title) NOT IN (SELECT name FROM known)
    UNION ALL
    SELECT 3, format('the column %Q is missing', name) FROM known WHERE name NOT IN (SELECT lower(title) FROM heading))
  UNION ALL
  -- Detect a row that .import truncated: it has too few cells, an unclosed quote, or a last number
  -- that may have lost its fraction.
  SELECT number, 0, format('.import may have cut this row at a comma, after %!.40Q', max(iif(is_last, value, ''))) || advice
  FROM cell, header, file WHERE may_be_cut GROUP BY number
  HAVING count(*) < (SELECT count(*) FROM heading)
    OR max(is_last AND raw GLOB '"*[^"]') AND NOT max(place = 1 AND raw LIKE '%"%')
    OR max(is_last AND whole IS 0 AND mark = '') AND '.' NOT IN decimal_mark
  UNION ALL
  SELECT number, place, CASE
    WHEN name = 'kind' AND value = '' THEN 'the kind is missing'
    WHEN name = 'kind' AND lower(value) NOT IN (SELECT lower(name) FROM ecs_components WHERE kind = 'template')
      THEN format(iif(value LIKE 'kind', 'a second header: was the file imported twice?', 'no such template: %!.40Q'), value)
    WHEN name = 'kind' OR value = '' THEN NULL
    WHEN name IS NULL THEN format('%!.40Q is in column %d, which has no name', value, place)
    WHEN CAST(decimal AS REAL) <> decimal OR abs(decimal) = 9e999 THEN format('%s is %!.40Q, not a number', name, value)
    WHEN like_thousands AND mark NOT IN decimal_mark
      THEN format('%s is %Q, which is ambiguous: write %s or %s0', name, value, replace(value, mark, ''), decimal)
    WHEN whole AND decimal + 0 <> ecs_clamp(round(decimal), -2147483648, 2147483647)
      THEN format('%s is %!.40Q, not a whole number of 32 bits', name, value)
    END FROM cell
  UNION ALL
  SELECT number, 0.5, 'the kind is missing' FROM cell GROUP BY number HAVING NOT max(name IS 'kind')
  UNION ALL
  SELECT NULL, 0, 'the level has no rows' WHERE NOT EXISTS (SELECT * FROM cell)),

entry(cells) AS MATERIALIZED (
  SELECT json_group_object(name, iif(whole IS NULL, value, decimal)) FROM cell
  WHERE name NOT NULL GROUP BY number ORDER BY number LIMIT -1)

-- Report the first error, or spawn the level. This is one INSERT, so a failure undoes every spawn.
INSERT INTO temp.ecs_level
SELECT ecs_fail(ifnull('row ' || nullif(number, 0) || ': ', '') || message)
FROM (SELECT * FROM fault WHERE message NOT NULL ORDER BY number NULLS LAST, rank LIMIT 1)
UNION ALL
SELECT ecs_spawn(cells ->> 'kind', json_object(
  'position', json_object('x', cells ->> 'x', 'y', cells ->> 'y'),
  'health', json_object('hp', cells ->> 'hp'))) FROM entry;
DROP TABLE temp.ecs_level;
