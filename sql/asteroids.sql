-- The rules of Asteroids. `make play` runs them in a window, and reloads them when this file is
-- saved. To run or reload them in the sqlite3 shell:
--
--   SELECT ecs_define(readfile('sql/asteroids.sql'));
--   UPDATE input SET turn = 1, fire = 1;
--   SELECT ecs_tick(1.0 / 60, 600);
--   SELECT * FROM game;
--
-- Space is 960 by 600 and wraps around. Angles are in radians, and times in seconds.

CREATE VIRTUAL TABLE input USING singleton(turn INT8, thrust BOOL, fire BOOL);
CREATE VIRTUAL TABLE game USING singleton(score INT, lives INT DEFAULT 3, wave INT);

CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy FLOAT32);
CREATE VIRTUAL TABLE heading USING component(angle FLOAT32, spin FLOAT32);
CREATE VIRTUAL TABLE body USING component(radius FLOAT32);
CREATE VIRTUAL TABLE life USING component(remaining FLOAT32);
CREATE VIRTUAL TABLE gun USING component(cooldown FLOAT32);
CREATE VIRTUAL TABLE shield USING component(remaining FLOAT32);

CREATE VIRTUAL TABLE ship USING template(
  position(x = 480, y = 300), velocity, heading(angle = -1.5708), body(radius = 12), gun);
CREATE VIRTUAL TABLE new_ship USING template(ship, shield);
CREATE VIRTUAL TABLE rock USING template(position, velocity, heading, body(radius = 48));
CREATE VIRTUAL TABLE bullet USING template(position, velocity, body(radius = 2), life(remaining = 1));
CREATE VIRTUAL TABLE spark USING template(position, velocity, life);

CREATE VIRTUAL TABLE ships USING spatial(position(x, y), body(radius), ship);
CREATE VIRTUAL TABLE rocks USING spatial(position(x, y), body(radius), rock);
CREATE VIRTUAL TABLE bullets USING spatial(position(x, y), body(radius), bullet);

-- A rock collided with a bullet or a ship. Both are destroyed by the end of the tick.
CREATE VIRTUAL TABLE hit USING event(rock ENTITY, other ENTITY);

INSERT INTO ecs_systems(name, sql) VALUES

('launch', '
  INSERT INTO new_ship(shield_remaining) SELECT 2 FROM game
  WHERE lives > 0 AND NOT EXISTS (SELECT 1 FROM ship)'),

-- When the last rock is gone, more come in from the edge: four, then five, up to eight.
('wave', '
  UPDATE game SET wave = wave + 1 WHERE NOT EXISTS (SELECT 1 FROM rock);
  INSERT INTO rock(position_y, velocity_dx, velocity_dy, heading_spin)
  SELECT 600 * ecs_random(n, 1), (30 + 10 * wave) * (n % 2 * 2 - 1),
         80 * ecs_random(n, 2) - 40, 2 * ecs_random(n, 3) - 1
  FROM game CROSS JOIN (SELECT column1 AS n FROM (VALUES (1), (2), (3), (4), (5), (6), (7), (8)))
  WHERE n <= wave + 3 AND NOT EXISTS (SELECT 1 FROM rock)'),

('steer', '
  UPDATE ship SET
    heading_spin = 4 * (SELECT turn FROM input),
    velocity_dx = velocity_dx + (300 * (SELECT thrust FROM input) * cos(heading_angle) - velocity_dx / 2) * :dt,
    velocity_dy = velocity_dy + (300 * (SELECT thrust FROM input) * sin(heading_angle) - velocity_dy / 2) * :dt'),

('shoot', '
  UPDATE gun SET cooldown = max(cooldown - :dt, 0);
  INSERT INTO bullet(position_x, position_y, velocity_dx, velocity_dy)
  SELECT position_x + 14 * cos(heading_angle), position_y + 14 * sin(heading_angle),
         velocity_dx + 480 * cos(heading_angle), velocity_dy + 480 * sin(heading_angle)
  FROM ship WHERE gun_cooldown = 0 AND (SELECT fire FROM input);
  UPDATE gun SET cooldown = 0.18 WHERE cooldown = 0 AND (SELECT fire FROM input)'),

('move', '
  UPDATE position SET x = ecs_wrap(x + dx * :dt, 0, 960), y = ecs_wrap(y + dy * :dt, 0, 600)
  FROM velocity WHERE velocity.entity = position.entity;
  UPDATE heading SET angle = ecs_wrap(angle + spin * :dt, -pi(), pi())'),

('collide', '
  INSERT INTO hit SELECT a, b FROM ecs_overlaps(''rocks'', ''bullets'');
  INSERT INTO hit SELECT a, b FROM ecs_overlaps(''rocks'', ''ships'') WHERE b NOT IN (SELECT entity FROM shield)'),

-- Large rocks are worth 25, medium ones 50 and small ones 100.
('score', '
  UPDATE game SET
    score = score + (SELECT coalesce(sum(CAST(1200 / body_radius AS INT)), 0) FROM rock
                     WHERE entity IN (SELECT rock FROM hit)),
    lives = lives - (SELECT count(*) FROM ship WHERE entity IN (SELECT other FROM hit))'),

-- A rock that is hit splits in two, unless it is small. The halves fly apart along its heading.
('split', '
  INSERT INTO rock(position_x, position_y, velocity_dx, velocity_dy, heading_spin, body_radius)
  SELECT position_x, position_y, velocity_dx + 70 * cos(heading_angle), velocity_dy + 70 * sin(heading_angle),
         3 * ecs_random(entity, 1), body_radius / 2
  FROM rock WHERE entity IN (SELECT rock FROM hit) AND body_radius > 12;
  INSERT INTO rock(position_x, position_y, velocity_dx, velocity_dy, heading_spin, body_radius)
  SELECT position_x, position_y, velocity_dx - 70 * cos(heading_angle), velocity_dy - 70 * sin(heading_angle),
         -3 * ecs_random(entity, 2), body_radius / 2
  FROM rock WHERE entity IN (SELECT rock FROM hit) AND body_radius > 12'),

('burst', '
  INSERT INTO spark(position_x, position_y, velocity_dx, velocity_dy, life_remaining)
  SELECT x, y, (40 + 160 * ecs_random(entity, n)) * cos(n * 2.4),
         (40 + 160 * ecs_random(entity, n)) * sin(n * 2.4), 0.3 + 0.6 * ecs_random(entity, -n)
  FROM position CROSS JOIN (SELECT column1 AS n FROM
    (VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11), (12), (13), (14)))
  WHERE entity IN (SELECT other FROM hit)'),

('destroy', '
  DELETE FROM ecs_entities WHERE entity IN (SELECT rock FROM hit);
  DELETE FROM ecs_entities WHERE entity IN (SELECT other FROM hit)'),

('age', '
  UPDATE life SET remaining = remaining - :dt;
  DELETE FROM ecs_entities WHERE entity IN (SELECT entity FROM life WHERE remaining <= 0);
  UPDATE shield SET remaining = remaining - :dt;
  DELETE FROM shield WHERE remaining <= 0');
