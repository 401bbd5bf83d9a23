-- ecs_alter on relations, and rewinds and loads across it.
--@ open host.db
CREATE VIRTUAL TABLE loot USING relation(name TEXT, weight INT);
INSERT INTO loot VALUES ('gem', 10), ('axe', 9), ('orb', 100), ('cap', 9);
SELECT ecs_checkpoint('first'), ecs_save('first.db');

SELECT ecs_alter('loot', 'weight INT, name TEXT, rare BOOL DEFAULT 1');
--> 4
SELECT group_concat(name || rare) FROM loot;
--> gem1,axe1,orb1,cap1
SELECT ecs_hash();
--= before
SELECT ecs_alter('loot', 'weight INT, name TEXT');
--! loot, rare, drop_unknown
SELECT ecs_alter('loot', 'weight INT PRIMARY KEY, name TEXT, rare BOOL');
--! loot, UNIQUE, 9
SELECT ecs_alter('loot', 'weight INT, name TEXT, rare BOOL, zone TEXT, PRIMARY KEY (name, zone)');
--! NOT NULL, loot.zone
SELECT ecs_alter('loot', 'weight INT, name INT, rare BOOL');
--! loot.name, gem
SELECT ecs_alter('loot', 'x(3), weight INT, name TEXT, rare BOOL');
--! loot
SELECT ecs_hash() = :before;
--> 1

-- The order follows the key, and its types.
SELECT ecs_alter('loot', 'weight INT, name TEXT, PRIMARY KEY (weight, name)', 'drop_unknown');
SELECT group_concat(name) FROM loot;
--> axe,cap,gem,orb
SELECT ecs_alter('loot', 'weight TEXT, name TEXT, PRIMARY KEY (weight, name)');
SELECT group_concat(name) FROM loot;
--> gem,orb,axe,cap

-- Without its key, a relation keeps that order. A new automatic key numbers the rows in it.
SELECT ecs_alter('loot', 'weight INT, name TEXT');
INSERT INTO loot VALUES (1, 'gem');
SELECT group_concat(name), (SELECT count(*) FROM ecs_keys) FROM loot;
--> gem,orb,axe,cap,gem|0
SELECT ecs_alter('loot', 'id INTEGER PRIMARY KEY, weight INT, name TEXT INDEXED');
--@ open host.db
SELECT group_concat(id) FROM loot WHERE name = 'gem';
--> 1,5
SELECT ecs_load('first.db');
SELECT group_concat(id || name) FROM loot;
--> 1gem,2axe,3orb,4cap

-- A change of the key alone rolls back too.
BEGIN;
SELECT ecs_alter('loot', 'id INTEGER, weight INT, name TEXT INDEXED PRIMARY KEY');
SELECT group_concat(id) FROM loot;
--> 2,4,1,3
ROLLBACK;
INSERT INTO loot(name) VALUES ('axe');
SELECT group_concat(id) FROM loot;
--> 1,2,3,4,5

-- A rewind keeps the new declaration, and fails whole if the old rows break it.
SELECT ecs_checkpoint('two axes');
DELETE FROM loot WHERE id = 5;
SELECT ecs_checkpoint('one axe');
SELECT ecs_alter('loot', 'name TEXT PRIMARY KEY, weight REAL, worth INT DEFAULT 3', 'drop_unknown');
DELETE FROM loot WHERE name > 'b';
SELECT ecs_rewind('two axes');
--! loot, UNIQUE, axe
SELECT count(*) FROM loot;
--> 1
SELECT ecs_rewind('one axe');
SELECT * FROM loot;
--> axe|9.0|3
--> cap|9.0|3
--> gem|10.0|3
--> orb|100.0|3

-- An altered DEFAULT is for later rows. Systems follow the new key.
INSERT INTO ecs_systems(name, sql) VALUES ('find', 'INSERT OR IGNORE INTO loot(name, weight) VALUES (''axe'', 1)');
SELECT ecs_run('find');
--> 0
SELECT ecs_alter('loot', 'name TEXT, weight REAL, worth INT DEFAULT 8, PRIMARY KEY (name, weight)');
SELECT ecs_run('find');
--> 1
SELECT group_concat(worth), ecs_check() FROM loot;
--> 8,3,3,3,3|ok

-- A diff is for a table with the same key.
SELECT ecs_checkpoint('base'), ecs_save('base.db');
DELETE FROM loot WHERE name = 'orb';
SELECT ecs_diff('base');
--= lost
--@ open :memory:
CREATE VIRTUAL TABLE loot USING relation(name TEXT, weight REAL, worth INT DEFAULT 8, PRIMARY KEY (weight, name));
SELECT ecs_load('base.db');
SELECT ecs_apply(:lost);
--! loot, another PRIMARY KEY
SELECT count(*) FROM loot;
--> 5

-- A diff across an alter carries all the rows, for a world that was altered too.
SELECT ecs_checkpoint('by weight'), ecs_save('by_weight.db');
SELECT ecs_alter('loot', 'name TEXT, weight REAL, worth INT DEFAULT 8, PRIMARY KEY (name, weight)');
DELETE FROM loot WHERE name = 'axe';
SELECT ecs_diff('by weight');
--= altered
SELECT ecs_load('by_weight.db');
SELECT ecs_apply(:altered);
SELECT group_concat(name), ecs_check() FROM loot;
--> cap,gem,orb|ok
