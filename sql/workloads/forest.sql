-- tick: 1
-- A forest fire on 200 by 200 cells. Trees grow at random, and lightning sets a few alight.
CREATE VIRTUAL TABLE plot USING grid(x(200), y(200), tree BOOL, burning BOOL);
UPDATE plot SET tree = ecs_random(x, y) < 0.6;

INSERT INTO ecs_systems(name, sql) VALUES
('spread', '
  UPDATE plot SET
    burning = tree AND (ecs_random(x, y) < 0.0005 OR EXISTS (
      SELECT 1 FROM plot near
      WHERE near.x BETWEEN plot.x - 1 AND plot.x + 1 AND near.y BETWEEN plot.y - 1 AND plot.y + 1
        AND near.burning))'),
('regrow', 'UPDATE plot SET tree = NOT burning AND (tree OR ecs_random(x, y) < 0.01)');

CREATE TEMP VIEW digest AS SELECT total(tree), total(burning), total(tree * x * y) FROM plot;
