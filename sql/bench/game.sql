-- Seven systems over six components, run unchanged on components and on plain tables.
-- tests/bench/game_rules.h has the same rules in C.

-- Sparks fall.
UPDATE velocity SET dy = max(dy - 8 * :dt, -32) WHERE entity IN (SELECT entity FROM timer);

-- Whatever has a velocity moves.
UPDATE position SET x = x + v.dx * :dt, y = y + v.dy * :dt, z = z + v.dz * :dt
FROM velocity v WHERE v.entity = position.entity;

-- What has left the arena turns back.
UPDATE velocity
SET dx = CASE WHEN p.x < 0 THEN abs(dx) WHEN p.x > 1024 THEN -abs(dx) ELSE dx END,
    dy = CASE WHEN p.y < 0 THEN abs(dy) WHEN p.y > 1024 THEN -abs(dy) ELSE dy END
FROM position p
WHERE p.entity = velocity.entity AND (p.x < 0 OR p.x > 1024 OR p.y < 0 OR p.y > 1024);

-- Poison hurts.
UPDATE health SET hp = hp - p.damage FROM poison p WHERE p.entity = health.entity;

-- The living heal, and the dead come back.
UPDATE health SET hp = CASE WHEN hp <= 0 THEN maximum ELSE min(hp + 1, maximum) END;

-- Timers run down and start again.
UPDATE timer SET remaining = CASE WHEN remaining <= :dt THEN period ELSE remaining - :dt END;

-- A sprite shows how hurt its owner is.
UPDATE sprite SET frame = CASE WHEN h.hp * 4 < h.maximum THEN 2 WHEN h.hp < h.maximum THEN 1 ELSE 0 END
FROM health h WHERE h.entity = sprite.entity;
