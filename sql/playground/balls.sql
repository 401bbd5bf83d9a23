-- 100,000 balls that fall and bounce, in a box of 960 by 600. y points down.

CREATE VIRTUAL TABLE physics USING singleton(gravity REAL DEFAULT 300, bounce REAL DEFAULT 1);

CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy FLOAT32);
CREATE VIRTUAL TABLE ball USING template(position(x = 40, y = 560), velocity);

INSERT INTO ecs_systems(name, sql) VALUES

-- The first tick throws them all. Each goes a little farther than the last, and they rise and
-- fall in waves.
('throw', '
  INSERT INTO ball(velocity_dx, velocity_dy)
  SELECT 20 + value / 700.0, -440 - abs(value % 40000 - 20000) / 180.0 + 6 * ecs_normal(value)
  FROM generate_series(1, iif(:tick = 1, 100000, 0))'),

('fall', 'UPDATE velocity SET dy = dy + gravity * :dt FROM physics'),

('move', '
  UPDATE position SET x = x + v.dx * :dt, y = y + v.dy * :dt
  FROM velocity v WHERE v.entity = position.entity'),

('bounce', '
  UPDATE ball SET position_y = 1200 - position_y, velocity_dy = -bounce * abs(velocity_dy)
  FROM physics WHERE position_y > 600;
  UPDATE ball SET position_x = ecs_clamp(position_x, 0.0, 960.0), velocity_dx = -velocity_dx
  WHERE position_x NOT BETWEEN 0 AND 960');
