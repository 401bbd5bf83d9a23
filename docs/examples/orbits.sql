-- Kepler orbits, with physics at 120 Hz and drawing at 60 Hz.
-- Run it with: sqlite3 < docs/examples/orbits.sql
.load ./build/ecs

-- Distances are in astronomical units, and a second is a year.
CREATE VIRTUAL TABLE body USING component(x REAL, y REAL, dx REAL, dy REAL);
CREATE VIRTUAL TABLE planet USING template(body);
CREATE TABLE frames(tick, entity, x, y);

-- The whole phase repeats at its interval. Drift, pull, drift is the leapfrog method, which
-- conserves energy.
INSERT INTO ecs_phases(name, priority, interval) VALUES ('physics', 250, 1.0 / 120);
INSERT INTO ecs_systems(name, phase, sql) VALUES
  ('drift', 'physics', 'UPDATE body SET x = x + dx * :dt / 2, y = y + dy * :dt / 2'),
  ('pull', 'physics', 'UPDATE body SET dx = dx - 4 * pi() * pi() * x / pow(x * x + y * y, 1.5) * :dt,
                                       dy = dy - 4 * pi() * pi() * y / pow(x * x + y * y, 1.5) * :dt'),
  ('drift on', 'physics', 'UPDATE body SET x = x + dx * :dt / 2, y = y + dy * :dt / 2'),
  ('draw', 'render', 'INSERT INTO frames SELECT :tick, entity, x, y FROM body');

-- Circular orbits with radii of 1 and 4.
INSERT INTO planet(body_x, body_dy) VALUES (1, 2 * pi()), (4, pi());
SELECT ecs_tick(1.0 / 60, 60 * 9);
SELECT name, engine, runs FROM ecs_systems WHERE name IN ('pull', 'draw');
--> pull|native|1080
--> draw|mixed|540

-- Kepler's third law: four times as far out, a year is eight times as long.
SELECT round(x), round(min(tick) / 60.0, 1) AS period
FROM (SELECT *, lag(y) OVER (PARTITION BY entity ORDER BY tick) AS last_y FROM frames)
WHERE last_y < 0 AND y >= 0 GROUP BY entity;
--> 1.0|1.0
--> 4.0|8.0
