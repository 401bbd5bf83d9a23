-- tick: 0.016666666666666666
-- A tower defence of 20,000 enemies and 1,000 towers, written with no thought for the executor.
CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy FLOAT32);
CREATE VIRTUAL TABLE body     USING component(radius FLOAT32 DEFAULT 0.4);
CREATE VIRTUAL TABLE health   USING component(hp REAL DEFAULT 100, max_hp REAL DEFAULT 100, last_hit_by ENTITY, tracked=true);
CREATE VIRTUAL TABLE mover    USING component(base_speed FLOAT32 DEFAULT 3, speed FLOAT32 DEFAULT 3);
CREATE VIRTUAL TABLE creep    USING component(kind TEXT DEFAULT 'grunt', state TEXT DEFAULT 'march');
CREATE VIRTUAL TABLE sprite   USING component(image INT16, layer INT8, frame INT8, draw_order INT32);
CREATE VIRTUAL TABLE weapon   USING component(range REAL DEFAULT 8, damage REAL DEFAULT 30, cooldown REAL, reload REAL DEFAULT 0.1,
                                              target ENTITY, mode TEXT DEFAULT 'nearest', splash REAL, visible BOOL DEFAULT 1);
CREATE VIRTUAL TABLE laser    USING component(angle REAL, length REAL DEFAULT 30, dps REAL DEFAULT 50);
CREATE VIRTUAL TABLE firewall USING component(x0 REAL, y0 REAL, x1 REAL, y1 REAL);
CREATE VIRTUAL TABLE shot     USING component(owner ENTITY, damage REAL, splash REAL, ttl REAL DEFAULT 1);
CREATE VIRTUAL TABLE effect   USING component(target ENTITY ON DELETE CASCADE, kind TEXT, stacks INT DEFAULT 1, remaining REAL DEFAULT 3);
CREATE VIRTUAL TABLE score    USING component(kills INT);
CREATE VIRTUAL TABLE pickup   USING component(item INT);
CREATE VIRTUAL TABLE stack    USING component(owner ENTITY ON DELETE CASCADE, item INT, quantity INT);
CREATE VIRTUAL TABLE stats    USING component(bonus REAL);
CREATE VIRTUAL TABLE local    USING component(x FLOAT32, y FLOAT32, angle FLOAT32);
CREATE VIRTUAL TABLE world    USING component(x FLOAT32, y FLOAT32, angle FLOAT32);
CREATE VIRTUAL TABLE game     USING singleton(wave INT DEFAULT 1, lives INT DEFAULT 1000000, goal_x REAL DEFAULT 256, goal_y REAL DEFAULT 256);
CREATE VIRTUAL TABLE damage   USING event(target ENTITY, source ENTITY, amount REAL);
CREATE VIRTUAL TABLE impact   USING event(shot ENTITY, target ENTITY, source ENTITY, x REAL, y REAL, amount REAL, splash REAL);

CREATE VIRTUAL TABLE enemy  USING template(position, velocity, body, health, mover, creep, sprite(image = 1, layer = 1));
CREATE VIRTUAL TABLE tower  USING template(position, weapon, score, stats, sprite(image = 2, layer = 1));
CREATE VIRTUAL TABLE bullet USING template(position, velocity, body(radius = 0.2), shot, sprite(image = 3, layer = 2));
CREATE VIRTUAL TABLE loot   USING template(position, pickup, sprite(image = 4));
CREATE VIRTUAL TABLE status USING template(effect);
CREATE VIRTUAL TABLE slot   USING template(stack);
CREATE VIRTUAL TABLE part   USING template(local, world);

CREATE VIRTUAL TABLE enemies USING spatial(position(x, y), body(radius), enemy);
CREATE VIRTUAL TABLE bullets USING spatial(position(x, y), body(radius), bullet);
CREATE VIRTUAL TABLE drops   USING spatial(position(x, y), loot);

-- Static data, and a map of 128 by 128 tiles of 4 units. These are ordinary tables, unless
-- harbour_tables.sql has declared them.
CREATE TABLE IF NOT EXISTS items(id INTEGER PRIMARY KEY, name TEXT, damage_bonus REAL);
INSERT INTO items VALUES (1,'gold',0),(2,'gem',0.5),(3,'sword',2),(4,'relic',10);
CREATE TABLE IF NOT EXISTS loot_table(kind TEXT, item INT, weight REAL);
INSERT INTO loot_table VALUES ('grunt',1,70),('grunt',2,25),('grunt',3,5),('brute',2,60),('brute',3,30),('brute',4,10);
CREATE TABLE IF NOT EXISTS tiles(tx INT, ty INT, solid INT, dist INT, fx REAL, fy REAL, PRIMARY KEY(tx, ty)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS leaderboard(rank INTEGER PRIMARY KEY, tower INT, kills INT);

BEGIN;
INSERT INTO tiles SELECT value % 128, value / 128, ecs_random(value, 1) < 0.08 AND value <> 64 * 128 + 64, 9999, 0, 0 FROM generate_series(0, 16383);
UPDATE tiles SET dist = abs(tx - 64) + abs(ty - 64) WHERE NOT solid;
INSERT INTO enemy(position_x, position_y, creep_kind, health_hp)
  SELECT 512 * ecs_random(value, 2), 512 * ecs_random(value, 3), iif(value % 10 = 0, 'brute', 'grunt'), 40 + value % 60 FROM generate_series(1, 20000);
INSERT INTO tower(position_x, position_y, weapon_mode, weapon_splash)
  SELECT 512 * ecs_random(value, 4), 512 * ecs_random(value, 5), iif(value % 2, 'nearest', 'weakest'), iif(value % 4 = 0, 3, 0) FROM generate_series(1, 1000);
INSERT INTO laser(entity, angle) SELECT entity, 6.28 * ecs_random(entity) FROM tower LIMIT 20;
INSERT INTO firewall SELECT ecs_spawn(), value * 24, value * 24, value * 24 + 20, value * 24 + 3 FROM generate_series(1, 20);
INSERT INTO status(effect_target, effect_kind) SELECT entity, iif(entity % 8, 'slow', 'poison') FROM enemy WHERE entity % 4 = 0;
INSERT INTO slot(stack_owner, stack_item, stack_quantity) SELECT t.entity, i.id, 1 FROM tower t, items i WHERE i.id < 4;
-- 2,000 ships, each with a tank, each with a turret
INSERT INTO part(local_x, local_y, local_angle) SELECT iif(value <= 2000, 512 * ecs_random(value, 6), 1), iif(value <= 2000, 512 * ecs_random(value, 7), 0), 0.3 FROM generate_series(1, 6000);
CREATE TEMP TABLE numbered(n INTEGER PRIMARY KEY, e INT);
INSERT INTO numbered(e) SELECT entity FROM part;
UPDATE ecs_entities SET parent = p.e FROM numbered c JOIN numbered p ON p.n = c.n - 2000 WHERE c.e = ecs_entities.entity;
COMMIT;

INSERT INTO ecs_systems(name, every, sql) VALUES ('wave_spawner', 5, '
  INSERT INTO enemy(position_x, position_y, health_hp, creep_kind)
  SELECT 256 + 250 * cos(6.2832 * ecs_random(s.value)), 256 + 250 * sin(6.2832 * ecs_random(s.value)),
         80 + 20 * g.wave, CASE WHEN s.value % 10 = 0 THEN ''brute'' ELSE ''grunt'' END
  FROM game g, generate_series(1, 200 + g.wave) s;
  UPDATE game SET wave = wave + 1');

INSERT INTO ecs_systems(name, every, sql) VALUES ('flow_relax', 5, '
  UPDATE tiles SET dist = min(9999, 1 + (SELECT min(n.dist) FROM tiles n
     WHERE n.tx IN (tiles.tx - 1, tiles.tx, tiles.tx + 1) AND n.ty BETWEEN tiles.ty - 1 AND tiles.ty + 1 AND (n.tx, n.ty) <> (tiles.tx, tiles.ty)))
  WHERE NOT solid AND dist > 0;
  UPDATE tiles SET (fx, fy) = (SELECT n.tx - tiles.tx, n.ty - tiles.ty FROM tiles n
     WHERE n.tx IN (tiles.tx - 1, tiles.tx, tiles.tx + 1) AND n.ty BETWEEN tiles.ty - 1 AND tiles.ty + 1 ORDER BY n.dist, n.ty, n.tx LIMIT 1)
  WHERE NOT solid');

INSERT INTO ecs_systems(name, sql) VALUES
('ai_state', 'UPDATE creep SET state = CASE WHEN h.hp < 0.2 * h.max_hp THEN ''flee'' ELSE ''march'' END FROM health h WHERE h.entity = creep.entity'),

('slow', 'UPDATE mover SET speed = base_speed * pow(0.8, coalesce((SELECT sum(stacks) FROM effect WHERE target = mover.entity AND kind = ''slow''), 0))'),

('follow_flow', 'UPDATE velocity SET dx = t.fx * m.speed * iif(c.state = ''flee'', -1, 1), dy = t.fy * m.speed * iif(c.state = ''flee'', -1, 1)
   FROM position p JOIN mover m USING (entity) JOIN creep c USING (entity)
   JOIN tiles t ON t.tx = CAST(p.x / 4 AS INT) AND t.ty = CAST(p.y / 4 AS INT)
   WHERE p.entity = velocity.entity'),

('separation', 'UPDATE velocity SET dx = dx + s.px, dy = dy + s.py
   FROM (SELECT p.entity, sum((p.x - q.x) / (n.distance + 0.01)) AS px, sum((p.y - q.y) / (n.distance + 0.01)) AS py
         FROM mover m JOIN position p USING (entity), ecs_within(''enemies'', 2, p.x, p.y) n JOIN position q ON q.entity = n.entity
         WHERE n.entity <> p.entity GROUP BY p.entity) s
   WHERE s.entity = velocity.entity'),

('tile_collide', 'UPDATE velocity SET dx = 0, dy = 0 FROM position p WHERE p.entity = velocity.entity
   AND EXISTS (SELECT 1 FROM tiles t WHERE t.solid AND t.tx = CAST((p.x + velocity.dx * :dt) / 4 AS INT) AND t.ty = CAST((p.y + velocity.dy * :dt) / 4 AS INT))'),

('move', 'UPDATE position SET x = ecs_clamp(x + v.dx * :dt, 0, 511.9), y = ecs_clamp(y + v.dy * :dt, 0, 511.9) FROM velocity v WHERE v.entity = position.entity'),

('target_nearest', 'UPDATE weapon SET target = (SELECT n.entity FROM ecs_nearest(''enemies'', 1, p.x, p.y) n WHERE n.distance <= weapon.range)
   FROM position p WHERE p.entity = weapon.entity AND mode = ''nearest'''),

('target_weakest', 'UPDATE weapon SET target = (SELECT n.entity FROM ecs_within(''enemies'', weapon.range, p.x, p.y) n JOIN health h USING (entity) ORDER BY h.hp, n.entity LIMIT 1)
   FROM position p WHERE p.entity = weapon.entity AND mode = ''weakest'''),

('line_of_sight', 'UPDATE weapon SET visible = NOT EXISTS (
     SELECT 1 FROM generate_series(1, 7) s JOIN tiles t
       ON t.tx = CAST((p.x + (q.x - p.x) * s.value / 8) / 4 AS INT) AND t.ty = CAST((p.y + (q.y - p.y) * s.value / 8) / 4 AS INT) WHERE t.solid)
   FROM position p, position q WHERE p.entity = weapon.entity AND q.entity = weapon.target'),

('equipment', 'UPDATE stats SET bonus = coalesce((SELECT sum(i.damage_bonus * s.quantity) FROM stack s JOIN items i ON i.id = s.item WHERE s.owner = stats.entity), 0)'),

('fire', 'INSERT INTO bullet(position_x, position_y, velocity_dx, velocity_dy, shot_owner, shot_damage, shot_splash)
   SELECT p.x, p.y, 40 * cos(atan2(q.y - p.y, q.x - p.x)), 40 * sin(atan2(q.y - p.y, q.x - p.x)), w.entity, w.damage + s.bonus, w.splash
   FROM weapon w JOIN position p USING (entity) JOIN stats s USING (entity) JOIN position q ON q.entity = w.target
   WHERE w.cooldown <= 0 AND w.visible;
   UPDATE weapon SET cooldown = CASE WHEN cooldown <= 0 AND visible AND target IS NOT NULL THEN reload ELSE max(0, cooldown - :dt) END'),

('bullet_hits', 'INSERT INTO impact SELECT o.a, o.b, s.owner, p.x, p.y, s.damage, s.splash
   FROM (SELECT a, b, min(distance) FROM ecs_overlaps(''bullets'', ''enemies'') GROUP BY a) o JOIN shot s ON s.entity = o.a JOIN position p ON p.entity = o.a'),

('area_damage', 'INSERT INTO damage SELECT target, source, amount FROM impact WHERE splash = 0;
   INSERT INTO damage SELECT n.entity, i.source, i.amount * (1 - n.distance / i.splash) FROM impact i, ecs_within(''enemies'', i.splash, i.x, i.y) n WHERE i.splash > 0'),

('laser_ray', 'INSERT INTO damage
   SELECT (SELECT n.entity FROM ecs_within(''enemies'', l.length, p.x, p.y) n JOIN position q USING (entity) JOIN body b USING (entity)
           WHERE (q.x - p.x) * cos(l.angle) + (q.y - p.y) * sin(l.angle) > 0
             AND abs((q.x - p.x) * sin(l.angle) - (q.y - p.y) * cos(l.angle)) < b.radius ORDER BY n.distance LIMIT 1) AS hit, l.entity, l.dps * :dt
   FROM laser l JOIN position p USING (entity) WHERE hit IS NOT NULL'),

('box_damage', 'INSERT INTO damage SELECT e.entity, NULL, 20 * :dt FROM firewall f JOIN enemy e
   ON e.position_x BETWEEN f.x0 AND f.x1 AND e.position_y BETWEEN f.y0 AND f.y1'),

('apply_poison', 'UPDATE effect SET stacks = min(stacks + 1, 5), remaining = 3 WHERE kind = ''poison'' AND target IN (SELECT target FROM impact);
   INSERT INTO status(effect_target, effect_kind) SELECT DISTINCT target, ''poison'' FROM impact i
   WHERE ecs_alive(target) AND NOT EXISTS (SELECT 1 FROM effect e WHERE e.target = i.target AND e.kind = ''poison'')'),

('tick_effects', 'INSERT INTO damage SELECT target, NULL, 4 * stacks * :dt FROM effect WHERE kind = ''poison'';
   UPDATE effect SET remaining = remaining - :dt;
   DELETE FROM status WHERE effect_remaining <= 0'),

('apply_damage', 'UPDATE health SET hp = hp - d.total, last_hit_by = coalesce(d.source, last_hit_by)
   FROM (SELECT target, sum(amount) AS total, max(source) AS source FROM damage GROUP BY target) d WHERE d.target = health.entity'),

('drop_loot', 'INSERT INTO loot(position_x, position_y, pickup_item)
   SELECT p.x, p.y, (SELECT item FROM (SELECT item, sum(weight) OVER (ORDER BY item) / sum(weight) OVER () AS upto FROM loot_table l WHERE l.kind = c.kind)
                     WHERE upto > ecs_random(h.entity) ORDER BY upto LIMIT 1)
   FROM health h JOIN position p USING (entity) JOIN creep c USING (entity) WHERE h.hp <= 0'),

('deaths', 'UPDATE score SET kills = kills + (SELECT count(*) FROM health h WHERE h.hp <= 0 AND h.last_hit_by = score.entity);
   DELETE FROM enemy WHERE health_hp <= 0'),

('bullet_expire', 'UPDATE shot SET ttl = ttl - :dt; DELETE FROM bullet WHERE shot_ttl <= 0 OR entity IN (SELECT shot FROM impact)'),

('collect', 'INSERT INTO slot(stack_owner, stack_item, stack_quantity)
     SELECT DISTINCT t.entity, k.item, 0 FROM tower t, ecs_within(''drops'', 3, t.position_x, t.position_y) n JOIN pickup k ON k.entity = n.entity
     WHERE NOT EXISTS (SELECT 1 FROM stack s WHERE s.owner = t.entity AND s.item = k.item);
   UPDATE stack SET quantity = quantity + g.n FROM (SELECT t.entity AS owner, k.item, count(*) AS n
     FROM tower t, ecs_within(''drops'', 3, t.position_x, t.position_y) n JOIN pickup k ON k.entity = n.entity GROUP BY 1, 2) g
     WHERE g.owner = stack.owner AND g.item = stack.item;
   DELETE FROM loot WHERE entity IN (SELECT n.entity FROM tower t, ecs_within(''drops'', 3, t.position_x, t.position_y) n)'),

('transforms', 'UPDATE local SET angle = angle + 0.1 * :dt;
   WITH RECURSIVE t(entity, x, y, angle) AS (
     SELECT l.entity, l.x, l.y, l.angle FROM local l JOIN ecs_entities e USING (entity) WHERE e.parent IS NULL
     UNION ALL
     SELECT l.entity, t.x + l.x * cos(t.angle) - l.y * sin(t.angle), t.y + l.x * sin(t.angle) + l.y * cos(t.angle), t.angle + l.angle
     FROM t JOIN ecs_entities e ON e.parent = t.entity JOIN local l ON l.entity = e.entity)
   UPDATE world SET x = t.x, y = t.y, angle = t.angle FROM t WHERE t.entity = world.entity'),

('animate', 'UPDATE sprite SET frame = (:tick / 6 + entity) % 8'),

('sort_sprites', 'UPDATE sprite SET draw_order = r.n FROM
   (SELECT entity, row_number() OVER (ORDER BY layer, y) AS n FROM sprite JOIN position USING (entity)) r WHERE r.entity = sprite.entity'),

('top5', 'DELETE FROM leaderboard; INSERT INTO leaderboard(tower, kills) SELECT entity, kills FROM score ORDER BY kills DESC, entity LIMIT 5');

CREATE TEMP VIEW digest AS SELECT
  (SELECT count(*) FROM enemy), (SELECT count(*) FROM bullet), (SELECT count(*) FROM loot), (SELECT count(*) FROM status),
  (SELECT total(x + 2 * y) FROM position), (SELECT total(hp) FROM health), (SELECT total(x + 2 * y) FROM world),
  (SELECT total(visible) FROM weapon), (SELECT total(bonus) FROM stats), (SELECT total(quantity) FROM stack),
  (SELECT total(dist + fx + 2 * fy) FROM tiles), (SELECT total(rank * kills) FROM leaderboard),
  (SELECT total(draw_order * y) FROM sprite JOIN position USING (entity));
