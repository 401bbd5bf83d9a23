-- Spawns a level of sql/rpg.sql that a spreadsheet saved, all of it or none:
--
--   .import --csv --schema temp sql/levels/cave.csv level
--   .read sql/levels/spawn_csv.sql
--
-- The header names the columns, in any order. An empty cell takes the template's value.
CREATE TEMP TABLE header(known
  CONSTRAINT "the first row must be kind,x,y,hp with commas and no spaces" CHECK (known = 4));
INSERT INTO header SELECT count(*) FROM pragma_table_info('level') WHERE lower(name) IN ('kind', 'x', 'y', 'hp');
DROP TABLE header;

CREATE TEMP TABLE spawned AS
SELECT ecs_spawn(coalesce(nullif(trim(kind), ''), '(a row has no kind)'),
                 json_object('position', json_object('x', trim(x), 'y', trim(y)),
                             'health', json_object('hp', trim(hp))))
FROM level WHERE trim(kind) <> '' OR trim(x) <> '' OR trim(y) <> '' OR trim(hp) <> '';
DROP TABLE IF EXISTS spawned;
DROP TABLE level;
