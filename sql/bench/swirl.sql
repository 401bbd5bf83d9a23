-- A system whose time goes into arithmetic: velocities follow a field of currents.
UPDATE velocity
SET dx = sin(p.y / 16) * cos(p.z / 32), dy = sin(p.z / 16) * cos(p.x / 32), dz = sin(p.x / 16) * cos(p.y / 32)
FROM position p WHERE p.entity = velocity.entity;
