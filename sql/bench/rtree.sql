-- What ecs_overlaps takes on plain SQLite: refill an R*Tree with the bodies' boxes, look each
-- body up in it, and keep the circles that touch.
DELETE FROM box;

INSERT INTO box
SELECT entity, x - radius, x + radius, y - radius, y + radius FROM position JOIN body USING (entity);

SELECT p.entity, q.entity
FROM position p
CROSS JOIN body pb ON pb.entity = p.entity
CROSS JOIN box ON x1 >= p.x - pb.radius AND x0 <= p.x + pb.radius
              AND y1 >= p.y - pb.radius AND y0 <= p.y + pb.radius AND box.entity > p.entity
CROSS JOIN position q ON q.entity = box.entity
CROSS JOIN body qb ON qb.entity = box.entity
WHERE (p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y)
      <= (pb.radius + qb.radius) * (pb.radius + qb.radius);
