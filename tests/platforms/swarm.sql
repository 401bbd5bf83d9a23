-- Floats, doubles, random numbers and searches in space, in which one wrong bit would spread.
CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy FLOAT32);
CREATE VIRTUAL TABLE energy USING component(joules REAL, level INT8);
CREATE VIRTUAL TABLE bee USING template(position, velocity, energy);
CREATE VIRTUAL TABLE air USING spatial(position(x, y), wrap=(200, 200));
INSERT INTO bee(position_x, position_y, velocity_dx, velocity_dy)
SELECT 200 * ecs_random(value, 1), 200 * ecs_random(value, 2), ecs_normal(value, 1), ecs_normal(value, 2)
FROM generate_series(1, 3000);

INSERT INTO ecs_systems(name, sql) VALUES
('avoid', 'UPDATE velocity SET dx = dx * 0.99 + ecs_normal(velocity.entity) / 3, dy = dy + coalesce((
    SELECT sum((p.y - o.y) / (n.distance + 0.1)) FROM ecs_within(''air'', 4, p.x, p.y) n
    JOIN position o ON o.entity = n.entity), 0) FROM position p WHERE p.entity = velocity.entity'),
('fly', 'UPDATE position SET x = x + v.dx * :dt, y = y + v.dy * :dt
    FROM velocity v WHERE v.entity = position.entity;
  UPDATE position SET x = ecs_wrap(x, 0, 200), y = ecs_wrap(y, 0, 200)'),
('tire', 'UPDATE energy SET joules = joules + sqrt(dx * dx + dy * dy) * 0.3 - floor(dx) / 7,
    level = max(-100, min(100, round(dy) + ceil(dx) % 3)) FROM velocity v WHERE v.entity = energy.entity');
