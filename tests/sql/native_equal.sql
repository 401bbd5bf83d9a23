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

-- A row of values is compared with TRUE and FALSE as with 1 and 0.
SELECT ecs_exec('INSERT INTO seen SELECT (n, n - 2) IS (TRUE, FALSE) FROM cell WHERE n = 2');
--> 1
SELECT n FROM seen WHERE n <> 3;
--> 0

-- One arm of a union has the same key in all its rows.
SELECT ecs_exec('INSERT INTO seen SELECT sum(n) FROM
  (SELECT 1024 AS who FROM generate_series(1, 100) UNION ALL SELECT entity FROM chosen) JOIN cell ON entity = who');
SELECT max(n) FROM seen;
--> 206

-- The least integer is not the real of the same size.
DELETE FROM seen;
SELECT ecs_exec('INSERT INTO seen SELECT CAST(1e9 * ecs_random(n << 62) AS INT) FROM cell WHERE n = 2');
SELECT n = CAST(1e9 * ecs_random(2 << 62) AS INT) FROM seen;
--> 1

-- Versions of SQLite differ on these, and each is followed.
CREATE VIRTUAL TABLE sample USING component(f REAL DEFAULT 3, half REAL, angle REAL);
INSERT INTO sample(entity) VALUES (1024);
SELECT ecs_exec('UPDATE sample SET half = x / 2 FROM (SELECT CAST(max(f) AS NUMERIC) AS x FROM sample);
                 UPDATE sample SET angle = atan2(-+0.0, -1)');
SELECT half = x / 2, angle = atan2(-+0.0, -1) FROM sample, (SELECT CAST(max(f) AS NUMERIC) AS x FROM sample);
--> 1|1

-- A reference dies with its entity, so the second row has nothing left to destroy.
CREATE VIRTUAL TABLE feud USING component(foe ENTITY);
INSERT INTO ecs_entities(entity) VALUES (1), (2);
INSERT INTO feud VALUES (1, 2), (2, 1);
SELECT ecs_exec('SELECT ecs_destroy(foe) FROM feud');
SELECT * FROM feud;
--> 1|NULL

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
