-- The message for a usual mistake says what to do.
CREATE VIRTUAL TABLE health USING component(hp INT16 DEFAULT 4);
CREATE VIRTUAL TABLE dead USING component;
CREATE VIRTUAL TABLE game USING singleton(score INT);
CREATE VIRTUAL TABLE orc USING template(health);
INSERT INTO orc DEFAULT VALUES;

UPDATE game SET score = score + (SELECT sum(hp) FROM health WHERE hp > 9);
--! game.score, sum of no rows, coalesce
UPDATE health SET hp = hp * 0.9;
--! 3.6, round()
SELECT * FROM ecs_changed('game');
--! only a component
INSERT INTO orc(entity) VALUES (ecs_spawn());
--! leave out the column entity
SELECT ecs_clone(ecs_entity('nobody'));
--! NULL, unknown name
SELECT * FROM ecs_added('');
--! no such table: ''
INSERT INTO ecs_systems(name, interval, sql) VALUES ('heal', 1 / 60, 'SELECT 1');
--! interval, 1.0 / 60
INSERT INTO ecs_phases(name, interval) VALUES ('physics', 1 / 120);
--! interval, 1.0 / 60

INSERT INTO dead VALUES (1024);
UPDATE ecs_entities SET enabled = 0;
INSERT INTO ecs_systems(name, sql) VALUES
  ('bury', 'INSERT INTO dead SELECT entity FROM ecs_entities WHERE entity NOT IN dead');
SELECT ecs_run('bury');
--! already, disabled
