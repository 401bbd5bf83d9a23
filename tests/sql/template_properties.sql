-- A template's hidden columns, and the same three keys in the JSON of ecs_spawn.
CREATE VIRTUAL TABLE hull USING component(plates INT DEFAULT 4, escort ENTITY);
CREATE VIRTUAL TABLE ship USING template(hull);
CREATE VIRTUAL TABLE tug USING template(ship, hull(plates = 1));
SELECT group_concat(name) FROM pragma_table_xinfo('ship') WHERE hidden;
--> ecs_name,ecs_parent,ecs_enabled
INSERT INTO ship VALUES (NULL, 9, NULL);
SELECT *, ecs_name, ecs_parent, ecs_enabled FROM ship;
--> 1024|9|NULL|NULL|NULL|1

-- A row can name the parent that an earlier row spawned. Values convert as in ecs_entities.
INSERT INTO ship(ECS_NAME, ecs_parent, ecs_enabled) VALUES
  ('flag', NULL, NULL), (7, ecs_entity('flag'), '0'), ('', '', '');
INSERT INTO tug(entity, ecs_name, ecs_parent) VALUES (50, 'tow', '1026');
SELECT entity, quote(name), parent, enabled FROM ecs_entities WHERE entity <> 1024;
--> 50|'tow'|1026|1
--> 1025|'flag'|NULL|1
--> 1026|'7'|1025|0
--> 1027|NULL|NULL|1
SELECT entity FROM ship WHERE ecs_parent = 1026 OR ecs_name = 7 ORDER BY 1;
--> 50
--> 1026
SELECT count(*) FROM tug WHERE ecs_parent = 1025;
--> 0

-- A refusal changes nothing, even where SQLite opens no savepoint.
SELECT ecs_hash();
--= before
BEGIN;
INSERT INTO ship(ecs_name) VALUES ('flag');
--! ship.ecs_name, UNIQUE, flag
INSERT INTO ship(ecs_name) VALUES ('twin'), ('twin');
--! twin
INSERT INTO ship(ecs_name, ecs_parent) VALUES ('lost', 999);
--! ship.ecs_parent, 999, not alive
INSERT INTO ship(entity, ecs_parent) VALUES (60, 60);
--! ship.ecs_parent, 60
INSERT INTO ship(ecs_parent) VALUES ('flag');
--! ship.ecs_parent, flag
INSERT INTO ship(ecs_enabled) VALUES (2);
--! ship.ecs_enabled, 2
INSERT INTO ship(ecs_name) VALUES ('a' || char(0));
--! NUL
INSERT OR REPLACE INTO ship(ecs_name, hull_plates) VALUES ('flag', 0.5);
--! hull.plates
INSERT OR REPLACE INTO ship(ecs_name, ecs_parent) VALUES ('flag', 50);
--! 50, not alive
INSERT OR REPLACE INTO ship(ecs_name, hull_escort) VALUES ('flag', 1025);
--! hull.escort, 1025
UPDATE ship SET hull_plates = 0, ecs_parent = 50 WHERE entity = 1025;
--! ship.ecs_parent, cycle
UPDATE ship SET hull_plates = 0, ecs_name = 'tow' WHERE entity = 1025;
--! tow
UPDATE ship SET hull_plates = 0.5, ecs_name = 'new' WHERE entity = 1025;
--! hull.plates
UPDATE ship SET ecs_enabled = NULL WHERE entity = 1025;
--! ship.ecs_enabled, NULL
UPDATE OR REPLACE ship SET hull_plates = 0, ecs_name = 'flag' WHERE entity = 50;
--! 50, not alive
INSERT OR IGNORE INTO ship(ecs_name, ecs_parent) VALUES ('flag', NULL), ('lost', 999);
UPDATE OR IGNORE ship SET hull_plates = 0, ecs_name = 'tow' WHERE entity = 1025;
COMMIT;
SELECT ecs_hash() = :before;
--> 1

-- OR FAIL keeps the earlier rows, and OR REPLACE destroys the name's owner.
INSERT OR FAIL INTO ship(ecs_name) VALUES ('kept'), ('flag'), ('never');
--! flag
SELECT ecs_entity('kept'), ecs_entity('never');
--> 1028|NULL
REPLACE INTO tug(ecs_name) VALUES ('kept');
SELECT ecs_alive(1028), ecs_entity('kept');
--> 0|2048
UPDATE ship SET hull_escort = 2048 WHERE entity = 1027;
UPDATE OR REPLACE ship SET ecs_name = 'kept', hull_plates = 2 WHERE entity = 1027;
SELECT ecs_alive(2048), hull_plates, hull_escort FROM ship WHERE ecs_name = 'kept';
--> 0|2|NULL

-- An UPDATE keeps the properties that it doesn't set, and needs none of the parts.
UPDATE ship SET hull_plates = value FROM generate_series(3, 3);
DELETE FROM hull WHERE entity = 1026;
UPDATE ship SET ecs_name = NULL, ecs_enabled = 1 WHERE ecs_enabled = 0;
SELECT entity, ecs_name, ecs_parent, ecs_enabled FROM ship WHERE ecs_parent;
--> 50|tow|1026|1
--> 1026|NULL|1025|1

-- JSON.
SELECT ecs_spawn('tug', '{"ECS_Name": "pilot", "ecs_parent": 1025, "ecs_enabled": false}');
--= pilot
SELECT ecs_name, ecs_parent, ecs_enabled, ecs_json(entity) FROM tug WHERE entity = :pilot;
--> pilot|1025|0|{"hull":{"plates":1,"escort":null},"ship":{},"tug":{}}
SELECT ecs_spawn(NULL, '{"ecs_name": null, "ecs_parent": null, "ecs_enabled": null}');
--> 1
SELECT * FROM ecs_entities WHERE entity = 1;
--> 1|NULL|NULL|1
SELECT ecs_json(ecs_spawn(NULL, '{"tug": {}}')), ecs_json(ecs_spawn(NULL, ecs_json(1026)));
--> {"tug":{}}|{"ship":{}}
SELECT ecs_json(ecs_spawn(NULL, ecs_json(:pilot))) = ecs_json(:pilot);
--> 1
SELECT ecs_hash();
--= before
SELECT ecs_spawn('ship', '{"ecs_name": "pilot"}');
--! ecs_name, pilot
SELECT ecs_spawn(NULL, '{"hull": {}, "ecs_parent": 999}');
--! parent, 999
SELECT ecs_spawn(NULL, '{"ecs_name": {}}');
--! ecs_name, one value
SELECT ecs_spawn(NULL, '{"ecs_enabled": "maybe"}');
--! enabled, maybe
SELECT ecs_spawn(NULL, '{"ecs_title": {}}');
--! ecs_title
SELECT ecs_spawn(NULL, '{"tug": {"plates": 1}}');
--! tug has no field plates
SELECT ecs_hash() = :before, ecs_check();
--> 1|ok

-- A field that has one of the names keeps it.
CREATE VIRTUAL TABLE ECS USING component(Name INT);
CREATE VIRTUAL TABLE odd USING template(ecs);
INSERT INTO odd(ecs_name, ecs_parent) VALUES (5, 1025), (5, NULL);
SELECT ecs_exec('UPDATE odd SET ecs_name = ecs_name + 1 WHERE ecs_parent');
SELECT odd.*, name FROM odd JOIN ecs_entities USING (entity);
--> 3072|6|NULL
--> 3073|5|NULL
