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
  ('any order', 'INSERT INTO splash(place_x) SELECT x FROM blow JOIN place ON entity = ship'),
  ('one order', 'INSERT INTO splash(place_x) SELECT x FROM blow CROSS JOIN place ON entity = ship'),
  ('dice', 'UPDATE place SET x = random() % 9'),
  ('host', 'UPDATE place SET y = (SELECT depth FROM chart)'),
  ('both', 'DELETE FROM moored; SELECT 1');

SELECT engine, detail LIKE 'updates place: scans place and drift without moored%2 fields as one array%'
FROM ecs_explain('sail');
--> native|1
SELECT engine, detail LIKE 'warning: blow%several%GROUP BY%' FROM ecs_explain('twice');
--> sqlite|1
SELECT engine, detail LIKE '%reals%integer field%' FROM ecs_explain('reals');
--> sqlite|1
SELECT engine, detail LIKE '%order%CROSS JOIN%' FROM ecs_explain('any order');
--> sqlite|1
SELECT engine, detail LIKE '%looks up place%' FROM ecs_explain('one order');
--> native|1
SELECT engine, detail LIKE '%ecs_random%' FROM ecs_explain('dice');
--> sqlite|1
SELECT engine, detail LIKE '%chart%' FROM ecs_explain('host');
--> sqlite|1
SELECT engine FROM ecs_explain('both');
--> native
--> sqlite

-- Nesting beyond the compiler's bound is left to SQLite.
INSERT INTO ecs_systems(name, sql)
SELECT 'long', 'UPDATE place SET x = x' || group_concat(' + 1', '') FROM numbers WHERE value <= 300;
SELECT engine, detail LIKE '%too long%' FROM ecs_explain('long');
--> sqlite|1

-- A temporary table takes the name, so the statement no longer means the component.
CREATE TEMP TABLE moored(entity);
INSERT INTO ecs_systems(name, sql) VALUES ('shadowed', 'DELETE FROM place WHERE entity IN moored');
SELECT engine FROM ecs_explain('shadowed');
--> sqlite
