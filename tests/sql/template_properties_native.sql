-- Systems that use a template's hidden columns run natively, and end as they do in SQLite.
CREATE VIRTUAL TABLE hull USING component(plates INT DEFAULT 4);
CREATE VIRTUAL TABLE dock USING component(berth INT);
CREATE VIRTUAL TABLE ship USING template(hull);
CREATE VIRTUAL TABLE buoy USING template;
INSERT INTO ecs_entities(name) VALUES ('port');
INSERT INTO dock SELECT ecs_spawn(), value FROM generate_series(1, 300);
INSERT INTO ecs_systems(name, include_disabled, sql) VALUES
  ('launch', 0, 'INSERT INTO ship(ecs_parent, ecs_enabled, hull_plates) SELECT entity, nullif(berth % 3, 2), berth FROM dock'),
  ('christen', 0, 'INSERT INTO ship(ecs_name, ecs_parent) SELECT ''flag'', ecs_entity(''port'') FROM dock WHERE berth = 1'),
  ('once', 0, 'INSERT INTO buoy(ecs_name) SELECT ''bell'' WHERE ecs_entity(''bell'') IS NULL'),
  ('renew', 0, 'REPLACE INTO buoy(ecs_name, ecs_parent) VALUES (''bell'', ecs_entity(''nobody''))'),
  ('mark', 0, 'INSERT INTO buoy(ecs_parent) SELECT t.entity FROM dock CROSS JOIN ecs_tree(1) t WHERE berth < 3'),
  ('arm', 0, 'UPDATE ship SET hull_plates = hull_plates + ecs_enabled WHERE ecs_name = ''flag'''),
  ('count', 0, 'UPDATE dock SET berth = (SELECT count(*) FROM ship WHERE ecs_parent = dock.entity)'),
  ('wake', 1, 'UPDATE ship SET ecs_enabled = 1, ecs_parent = NULL, hull_plates = 0 WHERE NOT ecs_enabled AND hull_plates < 100'),
  ('rename', 0, 'UPDATE ship SET ecs_name = ''admiral'' WHERE ecs_parent = 1'),
  ('sink', 0, 'DELETE FROM ship WHERE ecs_parent = 2');
SELECT ecs_checkpoint('start'), ecs_tick(1);
SELECT count(*), sum(engine = 'native'), sum(fallbacks) FROM ecs_profile;
--> 10|10|0
SELECT count(*), sum(ecs_enabled), count(ecs_parent), (SELECT count(*) FROM buoy) FROM ship;
--> 300|233|267|5
SELECT hull_plates, (SELECT sum(berth) FROM dock) FROM ship WHERE ecs_name = 'admiral';
--> 5|200
SELECT ecs_hash();
--= native
SELECT ecs_rewind('start'), ecs_config('native', 0), ecs_tick(1);
SELECT ecs_hash() = :native, ecs_config('native', 1);
--> 1|1

-- Rows that depend on the names that earlier rows gave or took.
SELECT ecs_exec('INSERT INTO ship(ecs_name, ecs_parent) VALUES (''a'', 1), (''b'', ecs_entity(''a''))');
SELECT ecs_parent = ecs_entity('a') FROM ship WHERE ecs_name = 'b';
--> 1
SELECT ecs_exec('INSERT OR IGNORE INTO ship(ecs_name, ecs_parent) VALUES (''a'', 1), (''c'', 1), (''d'', 999)');
--> 1
SELECT ecs_exec('REPLACE INTO ship(ecs_name, hull_plates) VALUES (''e'', 1), (''e'', 2), (''a'', 3)');
SELECT ecs_name, hull_plates FROM ship WHERE length(ecs_name) = 1 ORDER BY 1;
--> a|3
--> c|4
--> e|2
SELECT ecs_exec('UPDATE OR REPLACE ship SET ecs_name = ''e'' WHERE ecs_name = ''c''');
SELECT hull_plates FROM ship WHERE ecs_name = 'e';
--> 4

SELECT ecs_hash();
--= before
SELECT ecs_exec('INSERT INTO ship(ecs_name) SELECT ''twin'' FROM dock');
--! ship.ecs_name, twin
SELECT ecs_exec('INSERT INTO ship(ecs_parent) SELECT entity + 100 FROM dock');
--! ship.ecs_parent, not alive
SELECT ecs_exec('UPDATE ship SET hull_plates = 1, ecs_parent = entity');
--! ship.ecs_parent, cycle
SELECT ecs_hash() = :before, ecs_check();
--> 1|ok
