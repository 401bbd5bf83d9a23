-- Statements whose result would differ if they were compiled as they stand.
CREATE VIRTUAL TABLE cell USING component(n INT, link INT INDEXED);
CREATE VIRTUAL TABLE unit USING template(cell);
CREATE VIRTUAL TABLE chosen USING component;
CREATE VIRTUAL TABLE seen USING event(n INT);
INSERT INTO unit(cell_n, cell_link) VALUES (1, 1025), (2, 1024);

SELECT ecs_exec('INSERT INTO unit(cell_n) VALUES (5); INSERT INTO chosen VALUES (last_insert_rowid())');
SELECT * FROM chosen;
--> 1026
SELECT ecs_exec('UPDATE cell SET n = n + 1; INSERT INTO seen VALUES ("CHANGES" ())');
SELECT * FROM seen;
--> 3

-- A WHERE that needs the right side of a LEFT JOIN lets SQLite start from there.
INSERT INTO ecs_systems(name, sql) VALUES
  ('needs', 'INSERT INTO seen SELECT a.n FROM cell a LEFT JOIN cell b ON b.entity = a.link WHERE b.n > 0'),
  ('lacks', 'INSERT INTO seen SELECT a.n FROM cell a LEFT JOIN cell b ON b.entity = a.link WHERE b.n IS NULL');
SELECT group_concat(engine) FROM ecs_systems;
--> sqlite,native

-- So does an OR of a search and a filter.
UPDATE ecs_systems SET sql = 'INSERT INTO seen SELECT n FROM cell WHERE entity IN chosen OR n > 2';
SELECT DISTINCT engine FROM ecs_systems;
--> sqlite

-- The ON of a LEFT JOIN drops no row of the left side.
SELECT count(*) FROM cell LEFT JOIN chosen ON n <> 2 AND chosen.entity = cell.entity;
--> 3

-- A system may read events through ecs_exec.
DELETE FROM ecs_systems;
DELETE FROM seen;
CREATE TABLE log(n);
INSERT INTO ecs_systems(name, sql) VALUES
  ('read', 'SELECT ecs_exec(''INSERT INTO log SELECT n FROM seen'')'), ('write', 'INSERT INTO seen VALUES (:tick)');
SELECT ecs_tick(1, 4);
SELECT group_concat(n) FROM log;
--> 1,2,3
