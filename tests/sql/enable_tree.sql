INSERT INTO ecs_entities(entity, parent, enabled) VALUES (1, NULL, 1), (2, 1, 1), (3, 2, 0), (4, 2, 1), (5, NULL, 1);
SELECT ecs_enable_tree(2, 0);
--> 3
SELECT group_concat(entity) FROM ecs_entities WHERE enabled;
--> 1,5

-- Nothing is no tree, and above all not the whole world.
SELECT ecs_enable_tree(NULL, 0), ecs_enable_tree(0, 0), ecs_enable_tree(99, 0);
--> 0|0|0
SELECT ecs_enable_tree('root', 0);
--! ecs_enable_tree, ecs_entity('root')
SELECT ecs_enable_tree(1, NULL);
--! flag
SELECT ecs_enable_tree(1, 2);
--! flag, 1 or 0
BEGIN;
SELECT ecs_enable_tree(1, true);
ROLLBACK;
SELECT group_concat(entity) FROM ecs_entities WHERE enabled;
--> 1,5

-- A system reaches the disabled entities that it doesn't see.
INSERT INTO ecs_systems(name, sql) VALUES ('wake', 'SELECT ecs_enable_tree(1, 1)');
SELECT ecs_tick(1);
SELECT sum(enabled), ecs_check() FROM ecs_entities;
--> 5|ok
