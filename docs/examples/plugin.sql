-- After `make examples`: sqlite3 < docs/examples/plugin.sql
.load ./build/ecs
.load ./build/examples/plugin

-- The plugin's struct is a table, and its C system runs alongside a SQL system.
INSERT INTO spring(entity, stretch) VALUES (ecs_spawn(), 1);
INSERT INTO ecs_systems(name, sql) VALUES ('damp', 'UPDATE spring SET speed = speed * (1 - 0.2 * :dt)');
SELECT name, engine FROM ecs_systems;
--> swing|c
--> damp|native

-- Half a period later, the spring has swung to the other side and lost some energy.
SELECT ecs_tick(0.01, 314);
SELECT round(stretch, 2) FROM spring;
--> -0.73
