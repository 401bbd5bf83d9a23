-- The rules of a role-playing game: heroes and monsters seek each other out, fight, and leave loot.
--
--   .read sql/rpg.sql
--   .read sql/levels/cave.sql
--   SELECT ecs_tick(0.1, 600);
--   SELECT entity, health_hp, purse_gold FROM hero;
--
-- sql/levels has the same cave as CSV and as JSON, a crypt with walls from Tiled and from LDtk, and a
-- script that reads each.

-- Walls block movement and sight. A position is in the cell (floor(x), floor(y)), and all around the
-- map is open ground.
CREATE VIRTUAL TABLE map USING grid(x(64), y(64), wall BOOL);

CREATE VIRTUAL TABLE item USING relation(name TEXT PRIMARY KEY, damage INT32, healing INT32);
INSERT INTO item VALUES ('dagger', 3, 0), ('sword', 8, 0), ('herb', 0, 10), ('potion', 0, 40);
CREATE VIRTUAL TABLE inventory USING relation(
  owner ENTITY, item TEXT, quantity INT32 DEFAULT 1, PRIMARY KEY (owner, item));

CREATE VIRTUAL TABLE position USING component(x REAL, y REAL);
CREATE VIRTUAL TABLE health USING component(hp INT32, max_hp INT32);
CREATE VIRTUAL TABLE purse USING component(gold INT32);
CREATE VIRTUAL TABLE weapon USING component(damage INT32, reach REAL DEFAULT 1.5);
CREATE VIRTUAL TABLE regeneration USING component(amount INT32 DEFAULT 1);
CREATE VIRTUAL TABLE venom USING component(doses INT32);
CREATE VIRTUAL TABLE poisoned USING component(doses INT32);
CREATE VIRTUAL TABLE dropped USING component(owner ENTITY);

-- `state` is 0 idle, 1 chase, 2 attack or 3 flee. `target` turns NULL when that enemy dies.
CREATE VIRTUAL TABLE mind USING component(
  state UINT8, target ENTITY, distance REAL, sight REAL DEFAULT 12, speed REAL DEFAULT 2, flee_below INT32);

CREATE VIRTUAL TABLE creature USING template(position, health, purse, weapon, mind);
CREATE VIRTUAL TABLE hero USING template(
  creature, health(hp = 100, max_hp = 100), weapon(damage = 12), mind(sight = 60, speed = 3), regeneration);
CREATE VIRTUAL TABLE monster USING template(creature);
CREATE VIRTUAL TABLE goblin USING template(
  monster, health(hp = 30, max_hp = 30), weapon(damage = 4), purse(gold = 10), mind(flee_below = 10));
CREATE VIRTUAL TABLE spider USING template(
  monster, health(hp = 20, max_hp = 20), weapon(damage = 2), purse(gold = 4), venom(doses = 5));
CREATE VIRTUAL TABLE troll USING template(
  monster, health(hp = 120, max_hp = 120), weapon(damage = 9), purse(gold = 80), mind(speed = 1),
  regeneration(amount = 3));
CREATE VIRTUAL TABLE loot USING template(position, purse, dropped);

CREATE VIRTUAL TABLE heroes USING spatial(position(x, y), hero);
CREATE VIRTUAL TABLE monsters USING spatial(position(x, y), monster);

CREATE VIRTUAL TABLE sighting USING relation(viewer ENTITY, enemy ENTITY, distance REAL);
CREATE VIRTUAL TABLE wound USING event(victim ENTITY, amount INT32, attacker ENTITY);
CREATE VIRTUAL TABLE pickup USING event(finder ENTITY, item ENTITY, gold INT32);
CREATE VIRTUAL TABLE dose USING event(patient ENTITY, remedy TEXT);

-- A system with an interval runs at that interval in seconds, whatever the length of a tick.
INSERT INTO ecs_systems(name, interval, sql) VALUES

-- A wall hides an enemy if its cell is within the box around the two, and the line between them touches it.
('look', NULL, '
  DELETE FROM sighting;
  INSERT INTO sighting
  SELECT hero.entity, n.entity, distance FROM hero, ecs_within(''monsters'', mind_sight, position_x, position_y) n
  UNION ALL
  SELECT monster.entity, n.entity, distance FROM monster, ecs_within(''heroes'', mind_sight, position_x, position_y) n;
  DELETE FROM sighting WHERE EXISTS (
    SELECT 1 FROM position a, position b, map
    WHERE a.entity = viewer AND b.entity = enemy AND wall
      AND map.x BETWEEN floor(min(a.x, b.x)) AND max(a.x, b.x)
      AND map.y BETWEEN floor(min(a.y, b.y)) AND max(a.y, b.y)
      AND 2 * abs((map.x + 0.5 - a.x) * (b.y - a.y) - (map.y + 0.5 - a.y) * (b.x - a.x))
        <= abs(b.x - a.x) + abs(b.y - a.y))'),

('aim', NULL, '
  UPDATE mind SET
    target = (SELECT enemy FROM sighting s WHERE viewer = entity ORDER BY s.distance, enemy LIMIT 1),
    distance = (SELECT ifnull(min(s.distance), 0) FROM sighting s WHERE viewer = entity)'),

('decide', NULL, '
  UPDATE creature SET mind_state = CASE
    WHEN mind_target IS NULL THEN 0
    WHEN health_hp < mind_flee_below THEN 3
    WHEN mind_distance <= weapon_reach THEN 2
    ELSE 1 END'),

-- A step is taken one axis at a time, so that a creature slides along a wall.
('walk', NULL, '
  UPDATE position SET x = x + step
  FROM (SELECT c.entity AS walker,
    (x - position_x) / mind_distance * iif(mind_state = 3, -1, 1) * mind_speed * :dt AS step
        FROM creature c JOIN position p ON p.entity = mind_target WHERE mind_state IN (1, 3) AND mind_distance > 0)
  WHERE entity = walker AND NOT EXISTS (
    SELECT 1 FROM map WHERE wall AND map.y = floor(position.y)
      AND map.x BETWEEN floor(position.x + min(step, 0)) AND position.x + max(step, 0));
  UPDATE position SET y = y + step
  FROM (SELECT c.entity AS walker,
    (y - position_y) / mind_distance * iif(mind_state = 3, -1, 1) * mind_speed * :dt AS step
        FROM creature c JOIN position p ON p.entity = mind_target WHERE mind_state IN (1, 3) AND mind_distance > 0)
  WHERE entity = walker AND NOT EXISTS (
    SELECT 1 FROM map WHERE wall AND map.x = floor(position.x)
      AND map.y BETWEEN floor(position.y + min(step, 0)) AND position.y + max(step, 0))'),

-- The best item in the inventory adds its damage, and one attack in ten does double.
('strike', 0.5, '
  INSERT INTO wound SELECT mind_target, iif(ecs_random(entity) < 0.1, 2, 1) * (weapon_damage + (
    SELECT ifnull(max(damage), 0) FROM inventory JOIN item ON name = inventory.item WHERE owner = entity)), entity
  FROM creature WHERE mind_state = 2 AND mind_target IS NOT NULL'),

('bite', NULL, '
  INSERT OR REPLACE INTO poisoned
  SELECT victim, max(doses) FROM wound JOIN venom ON venom.entity = attacker GROUP BY victim'),

('poison', 1, '
  INSERT INTO wound(victim, amount) SELECT entity, 2 FROM poisoned;
  UPDATE poisoned SET doses = doses - 1;
  DELETE FROM poisoned WHERE doses <= 0'),

('bleed', NULL, '
  UPDATE health SET hp = hp - total
  FROM (SELECT victim, sum(amount) AS total FROM wound GROUP BY victim) WHERE victim = entity'),

-- The dead drop between half of their gold and all of it, and all their items.
('die', NULL, '
  INSERT INTO loot(position_x, position_y, purse_gold, dropped_owner)
  SELECT position_x, position_y, CAST(purse_gold * (1 + ecs_random(entity)) / 2 AS INT), entity
  FROM creature WHERE health_hp <= 0;
  INSERT INTO inventory SELECT entity, item, quantity FROM loot JOIN inventory ON owner = dropped_owner;
  DELETE FROM creature WHERE health_hp <= 0'),

-- Below half of its health, a creature uses its strongest remedy, one each tick.
('choose_remedy', NULL, '
  INSERT INTO dose SELECT owner, name FROM (
    SELECT owner, name, row_number() OVER (PARTITION BY owner ORDER BY healing DESC, name) AS choice
    FROM health JOIN inventory ON owner = entity JOIN item ON name = inventory.item
    WHERE healing > 0 AND 2 * hp < max_hp)
  WHERE choice = 1'),

('heal', NULL, '
  UPDATE health SET hp = min(hp + total, max_hp)
  FROM (SELECT patient, sum(healing) AS total FROM dose JOIN item ON name = remedy GROUP BY patient)
  WHERE patient = entity;
  UPDATE inventory SET quantity = quantity - 1 WHERE item IN (SELECT remedy FROM dose WHERE patient = owner);
  DELETE FROM inventory WHERE quantity <= 0'),

('regenerate', 1, '
  UPDATE health SET hp = min(hp + amount, max_hp) FROM regeneration r
  WHERE r.entity = health.entity AND health.entity NOT IN (SELECT entity FROM poisoned)'),

('search', NULL, '
  INSERT INTO pickup SELECT finder.entity, loot.entity, purse_gold
  FROM loot, ecs_nearest(''heroes'', 1, position_x, position_y) finder WHERE finder.distance <= 2'),

('pocket', NULL, '
  UPDATE purse SET gold = purse.gold + total
  FROM (SELECT finder, sum(gold) AS total FROM pickup GROUP BY finder) WHERE finder = entity;
  INSERT OR REPLACE INTO inventory
  SELECT finder, found.item, sum(found.quantity) + ifnull(max(held.quantity), 0)
  FROM pickup JOIN inventory found ON found.owner = pickup.item
  LEFT JOIN inventory held ON held.owner = finder AND held.item = found.item
  GROUP BY finder, found.item;
  DELETE FROM loot WHERE entity IN (SELECT item FROM pickup)');
