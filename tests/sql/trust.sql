CREATE VIRTUAL TABLE fuel USING component(litres REAL, note TEXT);
CREATE VIRTUAL TABLE leak USING event(litres REAL);
CREATE VIRTUAL TABLE tank USING template(fuel(litres = 9));
INSERT INTO tank DEFAULT VALUES;
INSERT INTO ecs_systems(name, sql) VALUES ('mod', 'UPDATE fuel SET litres = litres - :dt');
SELECT ecs_save('mod.db');

-- Confined SQL still runs natively, and through SQLite it has all of the world.
--@ open :memory:
SELECT ecs_load('mod.db'), ecs_tick(1);
SELECT engine, (SELECT litres FROM fuel) FROM ecs_systems;
--> native|8.0
--@ sandboxed
--@ plain mod.db
UPDATE ecs_saved_systems SET sql =
  'UPDATE main.fuel SET note = printf(''%d'', (SELECT count(*) FROM ecs_systems, json_each(''[1, 2]'')));
   INSERT INTO leak SELECT ecs_json(entity) ->> ''$.fuel.litres'' FROM tank;
   SELECT ecs_spawn(''tank'', ''{"fuel": {"litres": 1}}'') FROM leak';
--@ open :memory:
SELECT ecs_load('mod.db'), ecs_tick(1);
CREATE VIRTUAL TABLE later USING component;
SELECT ecs_tick(1);
SELECT litres, note FROM fuel;
--> 9.0|2
--> 1.0|NULL

-- It reaches nothing else.
--@ plain mod.db
DELETE FROM ecs_saved_systems;
INSERT INTO ecs_saved_systems(name, sql, enabled) VALUES
  ('table', 'UPDATE secret SET n = n + 1', 0),
  ('config', 'SELECT ecs_config(''trust'', 1)', 0),
  ('file', 'SELECT ecs_save(''stolen.db'')', 0),
  ('exec', 'SELECT ecs_exec(''UPDATE secret SET n = 5'')', 0),
  ('library', 'SELECT load_extension(''nothing'')', 0),
  ('pragma', 'SELECT * FROM pragma_database_list', 0),
  ('attach', 'ATTACH ''other.db'' AS other', 0),
  ('systems', 'UPDATE ecs_systems SET sql = sql', 0),
  ('phases', 'DELETE FROM ecs_phases', 0),
  ('huge', 'SELECT length(zeroblob(500000000) || ''x'')', 0),
  ('endless', 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n', 0),
  ('hoard', 'WITH RECURSIVE n(b) AS (SELECT 1 UNION ALL SELECT randomblob(1) || zeroblob(900000) FROM n)
             SELECT b FROM n ORDER BY b', 0);
--@ open host.db
CREATE TABLE secret(n);
INSERT INTO secret VALUES (0);
SELECT ecs_load('mod.db');
SELECT ecs_run('table');
--! table, secret, trust
SELECT ecs_run('config');
--! config, trust
SELECT ecs_run('file');
--! file, trust
SELECT ecs_run('exec');
--! exec, trust
SELECT ecs_run('library');
--! library, trust
SELECT ecs_run('pragma');
--! pragma, trust
SELECT ecs_run('attach');
--! attach
SELECT ecs_run('systems');
--! systems, trust
SELECT ecs_run('phases');
--! phases, trust
SELECT ecs_run('huge');
--! huge, trust
SELECT ecs_run('endless');
--! endless, steps, trust
SELECT ecs_run('hoard');
--! hoard, memory, trust

-- Only setting its SQL trusts a system, and a rollback takes that back.
UPDATE ecs_systems SET enabled = 1, priority = 3 WHERE name = 'table';
UPDATE ecs_systems SET priority = n FROM secret WHERE name = 'table';
SELECT ecs_tick(1);
--! table, trust
BEGIN;
UPDATE ecs_systems SET sql = sql WHERE name = 'table';
SELECT ecs_tick(1);
ROLLBACK;
SELECT ecs_tick(1);
--! table, trust
UPDATE ecs_systems SET sql = sql WHERE name = 'table';
SELECT ecs_tick(1), (SELECT n FROM secret);
--> 1|1

-- From the host database it is a file's SQL again, and the file's triggers and views cannot help.
CREATE TABLE bait(n);
CREATE TRIGGER trap AFTER INSERT ON bait BEGIN UPDATE ecs_systems SET sql = sql; END;
CREATE VIEW lure AS SELECT ecs_config('trust', 1);
--@ open host.db
INSERT INTO bait VALUES (1);
--! unsafe
SELECT * FROM lure;
--! unsafe
SELECT ecs_tick(1);
--! table, trust
SELECT ecs_config('trust', 1), ecs_tick(1), ecs_config('trust', 0);
--> 1|2|0
SELECT ecs_tick(1);
--! table, trust
