-- Birds that keep apart, match their neighbours' course, and keep together, on a torus of 960 by
-- 600. Change the numbers of `flock` while they fly.

CREATE VIRTUAL TABLE flock USING singleton(
  birds INT DEFAULT 1000, speed REAL DEFAULT 90, vision REAL DEFAULT 28, elbow_room REAL DEFAULT 11,
  separation REAL DEFAULT 60, alignment REAL DEFAULT 4, cohesion REAL DEFAULT 3);

CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy FLOAT32);
CREATE VIRTUAL TABLE heading USING component(angle FLOAT32);
CREATE VIRTUAL TABLE bird USING template(position, velocity, heading);
CREATE VIRTUAL TABLE sky USING spatial(position(x, y), wrap=(960, 600));

INSERT INTO ecs_systems(name, sql) VALUES

('hatch', '
  INSERT INTO bird(position_x, position_y, velocity_dx, velocity_dy)
  SELECT 960 * ecs_random(value, 1), 600 * ecs_random(value, 2), ecs_normal(value, 1), ecs_normal(value, 2)
  FROM flock, generate_series(1, birds - (SELECT count(*) FROM bird))'),

-- ecs_wrap gives the shortest way to a neighbour, which may be across an edge.
('steer', '
  UPDATE velocity SET dx = dx + ax * :dt, dy = dy + ay * :dt
  FROM (
    SELECT me.entity AS bird,
      avg(ecs_wrap(p.x - me.x, -480, 480) * iif(distance < elbow_room, -separation, cohesion) + v.dx * alignment) AS ax,
      avg(ecs_wrap(p.y - me.y, -300, 300) * iif(distance < elbow_room, -separation, cohesion) + v.dy * alignment) AS ay
    FROM flock, position me, ecs_within(''sky'', vision, me.x, me.y) near
    JOIN position p ON p.entity = near.entity JOIN velocity v ON v.entity = near.entity
    WHERE near.entity <> me.entity
    GROUP BY me.entity)
  WHERE entity = bird'),

('keep speed', '
  UPDATE bird SET
    velocity_dx = speed * velocity_dx / sqrt(velocity_dx * velocity_dx + velocity_dy * velocity_dy),
    velocity_dy = speed * velocity_dy / sqrt(velocity_dx * velocity_dx + velocity_dy * velocity_dy),
    heading_angle = atan2(velocity_dy, velocity_dx)
  FROM flock WHERE velocity_dx <> 0 OR velocity_dy <> 0'),

('move', '
  UPDATE position SET x = ecs_wrap(x + v.dx * :dt, 0, 960), y = ecs_wrap(y + v.dy * :dt, 0, 600)
  FROM velocity v WHERE v.entity = position.entity');
