-- A tank with a turret and a gunner, and upgrades that modify its weapon.
-- Run it with: sqlite3 < docs/examples/tank.sql
.load ./build/ecs

CREATE VIRTUAL TABLE mount USING component(x REAL, y REAL);  -- relative to the parent
CREATE VIRTUAL TABLE place USING component(x REAL, y REAL);  -- in world coordinates
CREATE VIRTUAL TABLE engine USING component(speed REAL);
CREATE VIRTUAL TABLE weapon USING component(base INT, damage INT);
-- An upgrade is an entity of its own, which is destroyed along with its weapon.
CREATE VIRTUAL TABLE upgrade USING component(weapon ENTITY ON DELETE CASCADE, percent INT, seconds REAL);
CREATE VIRTUAL TABLE part USING template(mount, place);
CREATE VIRTUAL TABLE boost USING template(upgrade(seconds = 9e999));

INSERT INTO ecs_systems(name, sql) VALUES
  ('drive', 'UPDATE mount SET x = x + e.speed * :dt FROM engine e WHERE e.entity = mount.entity'),
  ('locate', 'UPDATE place SET (x, y) =
     (SELECT sum(m.x), sum(m.y) FROM ecs_ancestors(place.entity) JOIN mount m USING (entity))'),
  ('wear off', 'UPDATE upgrade SET seconds = seconds - :dt; DELETE FROM boost WHERE upgrade_seconds <= 0'),
  ('modify', 'UPDATE weapon SET damage = base *
     (100 + coalesce((SELECT sum(percent) FROM upgrade u WHERE u.weapon = weapon.entity), 0)) / 100');

INSERT INTO part(mount_x, mount_y) VALUES (100, 0);
UPDATE ecs_entities SET name = 'tank' WHERE entity = last_insert_rowid();
INSERT INTO part(mount_x, mount_y) VALUES (1, 2);
UPDATE ecs_entities SET name = 'turret', parent = ecs_entity('tank') WHERE entity = last_insert_rowid();
INSERT INTO part(mount_x, mount_y) VALUES (-0.5, 1);
UPDATE ecs_entities SET name = 'gunner', parent = ecs_entity('turret') WHERE entity = last_insert_rowid();
INSERT INTO engine VALUES (ecs_entity('tank'), 5);
INSERT INTO weapon(entity, base) VALUES (ecs_entity('turret'), 40);
INSERT INTO boost(upgrade_weapon, upgrade_percent, upgrade_seconds)
VALUES (ecs_entity('turret'), 25, NULL), (ecs_entity('turret'), 100, 3);

SELECT ecs_tick(0.5, 4);
SELECT name, x, y FROM ecs_tree(ecs_entity('tank')) JOIN ecs_entities USING (entity) JOIN place USING (entity) ORDER BY depth;
--> tank|110.0|0.0
--> turret|111.0|2.0
--> gunner|110.5|3.0
SELECT damage FROM weapon;
--> 90
SELECT ecs_tick(0.5, 4);
SELECT damage FROM weapon;
--> 50

-- The gunner gets out. Destroying the tank then destroys its turret and the turret's upgrades.
UPDATE ecs_entities SET parent = NULL WHERE name = 'gunner';
DELETE FROM ecs_entities WHERE name = 'tank';
SELECT name FROM ecs_entities;
--> gunner
