-- Conway's Life. Click a cell to set it, or change the rule and apply it.

CREATE VIRTUAL TABLE cell USING grid(x(192), y(108), alive BOOL);

INSERT INTO ecs_systems(name, sql) VALUES

('sow', 'UPDATE cell SET alive = ecs_random(x, y) < 0.3 WHERE :tick = 1'),

-- The sum counts the cell itself, and its eight neighbours.
('live', '
  UPDATE cell SET alive = (
    SELECT sum(n.alive) FROM cell n
    WHERE n.x BETWEEN cell.x - 1 AND cell.x + 1 AND n.y BETWEEN cell.y - 1 AND cell.y + 1
  ) IN (3, 3 + alive)');
