-- A battle without end. main.c adds the C systems: turrets fire bullets, and everything moves.
CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE velocity USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE health USING component(hp INT32 DEFAULT 3, tracked=true);
CREATE VIRTUAL TABLE fuse USING component(until INT, shooter ENTITY);
CREATE VIRTUAL TABLE burning USING component;
CREATE VIRTUAL TABLE turret USING template(position);
CREATE VIRTUAL TABLE soldier USING template(position, velocity, health);
CREATE VIRTUAL TABLE hit USING event(victim ENTITY);
CREATE VIRTUAL TABLE score USING singleton(hits INT, wounded INT, fallen INT, days INT);
CREATE VIRTUAL TABLE soldiers USING spatial(position(x, y), soldier, wrap=(1000, 1000));

INSERT INTO turret(position_x, position_y)
SELECT 1000 * ecs_random(value, 1), 1000 * ecs_random(value, 2) FROM generate_series(1, 200);

-- The army swells and shrinks three times a minute.
INSERT INTO ecs_systems(name, sql) VALUES
  ('recruit', 'INSERT INTO soldier(position_x, position_y, velocity_x, velocity_y)
               SELECT 1000 * ecs_random(value, 1), 1000 * ecs_random(value, 2),
                      20 * ecs_normal(value, 3), 20 * ecs_normal(value, 4)
               FROM generate_series(1, 5000 + 5 * abs(:tick % 1200 - 600)
                                       - (SELECT count(*) FROM soldier))'),
  ('burst', 'INSERT INTO hit SELECT w.entity
             FROM fuse f JOIN position p ON p.entity = f.entity,
                  ecs_within(''soldiers'', 12, p.x, p.y) w
             WHERE f.until <= :tick;
             SELECT ecs_destroy(entity) FROM fuse WHERE until <= :tick'),
  ('wound', 'UPDATE health SET hp = hp - 1 WHERE entity IN (SELECT victim FROM hit);
             UPDATE score SET hits = hits + (SELECT count(*) FROM hit)'),
  ('ignite', 'INSERT OR IGNORE INTO burning SELECT entity FROM health
              WHERE hp = 1 AND entity IN (SELECT entity FROM ecs_changed(''health''));
              DELETE FROM burning WHERE ecs_random(entity) < 0.05'),
  ('bury', 'DELETE FROM soldier WHERE health_hp <= 0'),
  ('count', 'UPDATE score SET wounded = wounded + (SELECT count(*) FROM ecs_changed(''health'')),
                              fallen = fallen + (SELECT count(*) FROM ecs_removed(''health''))');
INSERT INTO ecs_systems(name, every, sql) VALUES ('dawn', 1200, 'UPDATE score SET days = days + 1');
