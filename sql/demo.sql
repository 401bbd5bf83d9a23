-- Bouncing balls in the sqlite3 shell: `make demo`. It leaves balls.db in the current folder.

CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy FLOAT32);
CREATE VIRTUAL TABLE ball USING template(position(x = 2, y = 1), velocity);

INSERT INTO ecs_systems(name, sql) VALUES
  ('fall', 'UPDATE velocity SET dy = dy - 9.8 * :dt'),
  ('move', 'UPDATE position SET x = x + dx * :dt, y = y + dy * :dt
            FROM velocity WHERE velocity.entity = position.entity'),
  ('bounce', 'UPDATE ball SET position_y = 0, velocity_dy = -0.85 * velocity_dy WHERE position_y < 0;
              UPDATE ball SET position_x = ecs_clamp(position_x, 0.0, 76.0), velocity_dx = -velocity_dx
              WHERE position_x NOT BETWEEN 0 AND 76');

-- Draws one character for each square metre. Denser characters stand for more balls.
CREATE TEMP VIEW picture(line) AS
WITH cell AS MATERIALIZED (
  SELECT CAST(y AS INT) AS y, CAST(x AS INT) AS x, count(*) AS balls FROM position GROUP BY 1, 2)
SELECT '|' || (SELECT group_concat(coalesce((SELECT substr('.:+*#@', min(1 + sqrt(balls) / 5, 6), 1)
                                             FROM cell WHERE x = across.value AND y = up.value), ' '), '')
               FROM generate_series(0, 75) across) || '|'
FROM generate_series(0, 15) up ORDER BY up.value DESC;
CREATE TEMP VIEW scene(line) AS
SELECT line FROM picture
UNION ALL SELECT printf('+%.76c+', '-')
UNION ALL SELECT printf('%,d balls at tick %d, after %.1f s', entities, tick, time) FROM ecs_world;

.print Throwing 100,000 balls from the lower left.
INSERT INTO ball(velocity_dx, velocity_dy)
SELECT 1 + 42 * value / 1e5, 14.5 + 2.5 * sin(value / 6e3) - 3 * pow(ecs_random(value), 12)
FROM generate_series(1, 100000);
SELECT 'Running 100 ticks of these systems:';
.mode box
SELECT name, engine FROM ecs_systems;
.mode list
.timer on
SELECT 'Now at tick ' || ecs_tick(1.0 / 60, 100);
.timer off
SELECT line FROM scene;

.print
.print The world is a set of tables. The three highest balls:
.mode box
SELECT entity, round(x, 2) AS x, round(y, 2) AS y, round(sqrt(dx * dx + dy * dy), 2) AS speed
FROM position JOIN velocity USING (entity) ORDER BY position.y DESC, entity LIMIT 3;
.mode list

.print
SELECT printf('Saved %,d entities in balls.db, with the hash %s.', ecs_save('balls.db'), ecs_hash());
CREATE TEMP TABLE later AS SELECT ecs_tick(1.0 / 60, 200) AS tick, ecs_hash() AS hash;
SELECT line FROM scene;

.print
.print A snapshot is an ordinary database:
ATTACH 'balls.db' AS saved;
SELECT printf('%,d of its balls are above 10 m.', count(*)) FROM saved.position WHERE y > 10;
DETACH saved;

.print
SELECT printf('Loaded %,d entities, with the hash %s.', ecs_load('balls.db'), ecs_hash());
SELECT printf('At tick %d again, the world is %s.', ecs_tick(1.0 / 60, 200),
              iif(ecs_hash() = hash, 'the same as the first time, bit for bit', 'DIFFERENT'))
FROM later;
