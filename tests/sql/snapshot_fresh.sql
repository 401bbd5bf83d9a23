-- What a load must rebuild in a connection that never had the world.
CREATE VIRTUAL TABLE hull USING component(hp INT);
CREATE VIRTUAL TABLE ship USING template(hull);
CREATE VIRTUAL TABLE hit USING event(n INT, rowid INT);
CREATE VIRTUAL TABLE total USING singleton(n INT);
INSERT INTO ecs_entities(parent) VALUES (ecs_spawn('ship'));
DELETE FROM ecs_phases WHERE name = 'render';
INSERT INTO ecs_systems(name, sql) VALUES ('add', 'UPDATE total SET n = n + (SELECT total(n) FROM hit)');
INSERT INTO hit(n) VALUES (10), (20);
SELECT ecs_tick(1);
INSERT INTO hit(n) VALUES (100);
SELECT ecs_save('thinned.db'), ecs_save('refilled.db');

-- A child that comes before its parent still dies with it.
--@ open :memory:
SELECT ecs_load('thinned.db'), ecs_destroy(1024);
--> 2|1
SELECT count(*), ecs_check() FROM ecs_entities;
--> 0|ok
SELECT group_concat(name) FROM ecs_phases;
--> input,update

-- Edits keep apart the events that were seen and those that were not.
--@ plain thinned.db
DELETE FROM hit WHERE n = 10;
VACUUM;
--@ plain refilled.db
DELETE FROM hit;
INSERT INTO hit(n) VALUES (1000);
--@ open :memory:
SELECT ecs_load('thinned.db'), ecs_tick(1);
SELECT n FROM total;
--> 130
SELECT ecs_load('refilled.db'), ecs_tick(1);
SELECT n FROM total;
--> 1030

--@ open :memory:
CREATE VIRTUAL TABLE total USING component(n INT);
SELECT ecs_import('thinned.db');
--! total, singleton in the file

DELETE FROM ecs_phases;
SELECT ecs_save('bare.db');
--@ open :memory:
SELECT ecs_load('bare.db');
SELECT count(*) FROM ecs_phases;
--> 0

-- What systems read doesn't depend on the order in which tables were made.
CREATE VIRTUAL TABLE zeta USING component;
CREATE VIRTUAL TABLE alpha USING component;
SELECT ecs_spawn(NULL, '{"zeta": {}, "alpha": {}}');
SELECT group_concat(component) FROM ecs_entity_components;
--> alpha,zeta

-- A file cannot start the counters so high that they overflow.
--@ plain bare.db
UPDATE ecs_saved_world SET tick = (1 << 62) - 2;
--@ open :memory:
SELECT ecs_load('bare.db'), ecs_tick(1);
SELECT ecs_tick(1);
--! all the ticks
SELECT ecs_check();
--> ok
