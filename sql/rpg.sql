-- The rules of a role-playing game: heroes and monsters seek each other out, fight, and leave loot.
--
--   .read sql/rpg.sql
--   .read sql/levels/cave.sql
--   SELECT ecs_tick(0.1, 600);
--   SELECT entity, health_hp, purse_gold FROM hero;
--
-- sql/levels has the same cave as CSV and as JSON, and a script that reads each.

CREATE VIRTUAL TABLE position USING component(x REAL, y REAL);
CREATE VIRTUAL TABLE health USING component(hp INT32, max_hp INT32);
CREATE VIRTUAL TABLE purse USING component(gold INT32);
CREATE VIRTUAL TABLE weapon USING component(damage INT32, reach REAL DEFAULT 1.5);
CREATE VIRTUAL TABLE regeneration USING component(amount INT32 DEFAULT 1);
CREATE VIRTUAL TABLE venom USING component(doses INT32);
CREATE VIRTUAL TABLE poisoned USING component(doses INT32);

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
CREATE VIRTUAL TABLE loot USING template(position, purse);

CREATE VIRTUAL TABLE heroes USING spatial(position(x, y), hero);
CREATE VIRTUAL TABLE monsters USING spatial(position(x, y), monster);

CREATE VIRTUAL TABLE wound USING event(victim ENTITY, amount INT32, attacker ENTITY);
CREATE VIRTUAL TABLE pickup USING event(finder ENTITY, item ENTITY, gold INT32);

-- A system with an interval runs at that interval in seconds, whatever the length of a tick.
INSERT INTO ecs_systems(name, interval, sql) VALUES

('look', NULL, '
  UPDATE hero SET mind_target = (SELECT entity FROM ecs_nearest(''monsters'', 1, position_x, position_y));
  UPDATE monster SET mind_target = (SELECT entity FROM ecs_nearest(''heroes'', 1, position_x, position_y));
  UPDATE mind SET distance = sqrt(pow(enemy.x - self.x, 2) + pow(enemy.y - self.y, 2))
  FROM position self, position enemy WHERE self.entity = mind.entity AND enemy.entity = mind.target'),

('decide', NULL, '
  UPDATE creature SET mind_state = CASE
    WHEN mind_target IS NULL OR mind_distance > mind_sight THEN 0
    WHEN health_hp < mind_flee_below THEN 3
    WHEN mind_distance <= weapon_reach THEN 2
    ELSE 1 END'),

('walk', NULL, '
  UPDATE position AS self SET
    x = self.x + (enemy.x - self.x) / distance * iif(state = 3, -speed, speed) * :dt,
    y = self.y + (enemy.y - self.y) / distance * iif(state = 3, -speed, speed) * :dt
  FROM mind, position enemy
  WHERE mind.entity = self.entity AND enemy.entity = target AND state IN (1, 3) AND distance > 0'),

-- One attack in ten does double damage.
('strike', 0.5, '
  INSERT INTO wound SELECT mind_target, weapon_damage * iif(ecs_random(entity) < 0.1, 2, 1), entity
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

-- The dead drop between half of their gold and all of it.
('die', NULL, '
  INSERT INTO loot(position_x, position_y, purse_gold)
  SELECT position_x, position_y, CAST(purse_gold * (1 + ecs_random(entity)) / 2 AS INT)
  FROM creature WHERE health_hp <= 0;
  DELETE FROM creature WHERE health_hp <= 0'),

('regenerate', 1, '
  UPDATE health SET hp = min(hp + amount, max_hp) FROM regeneration r
  WHERE r.entity = health.entity AND health.entity NOT IN (SELECT entity FROM poisoned)'),

('search', NULL, '
  INSERT INTO pickup SELECT finder.entity, loot.entity, purse_gold
  FROM loot, ecs_nearest(''heroes'', 1, position_x, position_y) finder WHERE finder.distance <= 2'),

('pocket', NULL, '
  UPDATE purse SET gold = purse.gold + total
  FROM (SELECT finder, sum(gold) AS total FROM pickup GROUP BY finder) WHERE finder = entity;
  DELETE FROM loot WHERE entity IN (SELECT item FROM pickup)');
