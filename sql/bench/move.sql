-- One system, run unchanged on components and on plain tables.
UPDATE position SET x = x + v.dx * :dt, y = y + v.dy * :dt, z = z + v.dz * :dt
FROM velocity v WHERE v.entity = position.entity;
