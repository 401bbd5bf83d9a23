-- A native UPDATE of a few rows tells change tracking and the hash what it wrote. Both must come out
-- as they do when SQLite runs the same statements.
CREATE VIRTUAL TABLE health USING component(hp INT32, armour FLOAT32, note TEXT, tracked=true);
CREATE VIRTUAL TABLE score USING singleton(changed INT);
INSERT INTO health SELECT ecs_spawn(), 100, value / 8.0, 'n' || value FROM generate_series(1, 3000);
INSERT INTO ecs_systems(name, sql) VALUES
  ('burn', 'UPDATE health SET hp = hp - 1 WHERE entity % 100 = :tick;
            UPDATE health SET hp = hp - 1 WHERE entity % 500 = 77;
            UPDATE health SET hp = hp WHERE entity % 500 = 78'),
  ('count', 'UPDATE score SET changed = (SELECT count(*) FROM ecs_changed(''health''))');
INSERT INTO ecs_systems(name, every, sql) VALUES
  ('rust', 4, 'UPDATE health SET armour = armour / 2 WHERE entity = 1500');
CREATE TEMP TABLE hashes(native, tick, hash);
SELECT ecs_checkpoint('start');

INSERT INTO hashes SELECT 1, ecs_tick(1), ecs_hash() FROM generate_series(1, 3);
SELECT changed FROM score;
--> 36
UPDATE health SET note = 'other' WHERE entity = 2000;
INSERT INTO hashes SELECT 1, ecs_tick(1), ecs_hash() FROM generate_series(1, 1);
SELECT changed FROM score;
--> 37
SELECT ecs_exec('UPDATE health SET hp = 0 WHERE entity = 9; DELETE FROM health WHERE entity = 10');
INSERT INTO hashes SELECT 1, ecs_tick(1, 2), ecs_hash() FROM generate_series(1, 4);

SELECT ecs_rewind('start'), ecs_config('native', 0);
INSERT INTO hashes SELECT 0, ecs_tick(1), ecs_hash() FROM generate_series(1, 3);
UPDATE health SET note = 'other' WHERE entity = 2000;
INSERT INTO hashes SELECT 0, ecs_tick(1), ecs_hash() FROM generate_series(1, 1);
SELECT ecs_exec('UPDATE health SET hp = 0 WHERE entity = 9; DELETE FROM health WHERE entity = 10');
INSERT INTO hashes SELECT 0, ecs_tick(1, 2), ecs_hash() FROM generate_series(1, 4);
SELECT count(*), count(DISTINCT tick), count(DISTINCT hash) FROM hashes;
--> 16|8|8

-- The hash follows a table's name.
SELECT ecs_hash();
--= named_health
ALTER TABLE health RENAME TO vigour;
SELECT ecs_hash() = :named_health;
--> 0
ALTER TABLE vigour RENAME TO health;
SELECT ecs_hash() = :named_health, ecs_check();
--> 1|ok
