-- ecs_explain gives the plan, or why SQLite runs a statement and what to write instead.
CREATE VIRTUAL TABLE place USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE drift USING component(dx FLOAT32, dy FLOAT32);
CREATE VIRTUAL TABLE moored USING component;
CREATE VIRTUAL TABLE blow USING event(ship ENTITY, force REAL);
CREATE VIRTUAL TABLE splash USING template(place);
CREATE TABLE chart(depth);
INSERT INTO ecs_systems(name, sql) VALUES
  ('sail', 'UPDATE place SET x = x + dx * :dt, y = y + dy * :dt FROM drift d
            WHERE d.entity = place.entity AND place.entity NOT IN moored'),
  ('twice', 'UPDATE drift SET dx = dx - force FROM blow WHERE ship = entity'),
  ('reals', 'UPDATE drift SET dx = (SELECT total(force) FROM blow WHERE ship = entity)'),
  ('top', 'INSERT INTO splash(place_x) SELECT x FROM blow JOIN place ON entity = ship ORDER BY force LIMIT 3'),
  ('dice', 'UPDATE place SET x = random() % 9'),
  ('host', 'UPDATE place SET y = (SELECT depth FROM chart)'),
  ('both', 'DELETE FROM moored; SELECT 1');

SELECT engine, detail LIKE 'updates place: scans place and drift without moored%2 fields as one array%'
FROM ecs_explain('sail');
--> native|1
SELECT engine, detail LIKE 'warning: blow%several%GROUP BY%' FROM ecs_explain('twice');
--> native|1
SELECT engine, detail LIKE '%once for all rows%scans blow%' FROM ecs_explain('reals');
--> native|1
SELECT engine, replace(detail, char(10), '/') FROM ecs_explain('top');
--> native|inserts into splash: takes each of these rows/  keeps the top rows: scans blow/    looks up place by entity/    filters
SELECT engine, detail LIKE '%ecs_random%' FROM ecs_explain('dice');
--> mixed|1
SELECT engine, detail LIKE '%SQLite%chart%' FROM ecs_explain('host');
--> mixed|1
SELECT engine FROM ecs_explain('both');
--> native
--> sqlite

-- Where only the last table of FROM leads to the target, no rows are paired.
CREATE VIRTUAL TABLE sea USING spatial(place(x, y));
INSERT INTO place SELECT ecs_spawn(), value, 0 FROM numbers;
INSERT INTO drift(entity) SELECT entity FROM place;
INSERT INTO blow VALUES (10, 1), (500, 2);
INSERT INTO ecs_systems(name, sql) VALUES
  ('blast', 'UPDATE drift SET dx = force FROM blow, place p, ecs_within(''sea'', force, x, y) n
             WHERE p.entity = ship AND n.entity = drift.entity'),
  ('either', 'UPDATE drift SET dy = 1 WHERE entity = 7 OR entity IN (SELECT ship FROM blow)');
SELECT detail LIKE '%finds a few by entity%hashes blow%', detail LIKE '%pairs%' FROM ecs_explain('blast');
--> 1|0
SELECT ecs_run('blast'), ecs_run('either'), detail LIKE '%finds a few by entity%' FROM ecs_explain('either');
--> 8|3|1
SELECT sum(entity * dx), sum(entity * dy) FROM drift;
--> 5030.0|517.0

-- Each reason is the true one.
INSERT INTO ecs_systems(name, sql) VALUES
  ('typo', 'DELETE FROM moored WHERE entity IN (SELECT entity FROM ecs_within(''see'', 1, 0, 0))'),
  ('untracked', 'DELETE FROM moored WHERE entity IN (SELECT entity FROM ecs_changed(''drift''))'),
  ('too many', 'DELETE FROM moored WHERE entity IN (SELECT entity FROM ecs_nearest(''sea'', 1, 0, 0, 0))'),
  ('spawns', 'INSERT INTO moored SELECT ecs_spawn() FROM blow'),
  ('writes host', 'UPDATE chart SET depth = (SELECT max(y) FROM place)'),
  ('words', 'UPDATE place SET x = length((SELECT group_concat(force) FROM blow))');
SELECT engine, detail FROM ecs_explain('typo');
--> sqlite|ecs_within will fail: there is no table see; ecs_components lists them
SELECT detail FROM ecs_explain('untracked');
--> ecs_changed will fail: drift is not tracked; declare a component with tracked=true
SELECT detail FROM ecs_explain('too many');
--> ecs_nearest will fail: sea has 2 axes, but the point has 3 coordinates
SELECT detail FROM ecs_explain('spawns');
--> ecs_spawn() changes the world; INSERT into a template spawns natively
SELECT substr(detail, instr(detail, char(10)) + 1) FROM ecs_explain('writes host');
--> it updates chart, a table of the host; declare it USING relation or USING grid
SELECT detail LIKE 'the aggregate group_concat()%' FROM ecs_explain('words');
--> 1

-- Nesting beyond the compiler's bound is left to SQLite.
INSERT INTO ecs_systems(name, sql)
SELECT 'long', 'UPDATE place SET x = x' || group_concat(' + 1', '') FROM numbers WHERE value <= 300;
SELECT engine, detail LIKE '%too long%' FROM ecs_explain('long');
--> sqlite|1

-- A temporary table takes the name, so the statement no longer means the component.
CREATE TEMP TABLE moored(entity);
INSERT INTO ecs_systems(name, sql) VALUES ('shadowed', 'DELETE FROM place WHERE entity IN moored');
SELECT engine, detail LIKE '%has SQLite read moored%' FROM ecs_explain('shadowed');
--> mixed|1
