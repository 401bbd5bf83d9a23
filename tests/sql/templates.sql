CREATE VIRTUAL TABLE place USING component(x INT, y INT DEFAULT 7);
CREATE VIRTUAL TABLE life USING component(hp INT8 DEFAULT 10, cry TEXT DEFAULT 'ow', skin BLOB);
CREATE VIRTUAL TABLE hostile USING component;
CREATE VIRTUAL TABLE shot USING event(power INT);
CREATE VIRTUAL TABLE monster USING template(place, life(hp = 20), hostile);
CREATE VIRTUAL TABLE ogre USING template(monster, "LIFE"(Cry = 'grr', hp = '50'), main.place());
CREATE VIRTUAL TABLE tree USING template(place(y = NULL));
SELECT group_concat(name) FROM pragma_table_info('ogre');
--> entity,place_x,place_y,life_hp,life_cry,life_skin
SELECT group_concat(component) FROM ecs_template_components WHERE template = 'ogre';
--> monster,place,life,hostile

CREATE VIRTUAL TABLE bad USING template(plaec);
--! bad, plaec
CREATE VIRTUAL TABLE bad USING template(place(z = 1));
--! place, z
CREATE VIRTUAL TABLE bad USING template(life(hp = 500));
--! life.hp, 500
CREATE VIRTUAL TABLE bad USING template(place(x = 1 y = 2));
--! comma
CREATE VIRTUAL TABLE bad USING template(monster(hp = 1));
--! monster is a template
CREATE VIRTUAL TABLE bad USING template(shot);
--! shot, event

-- Each kind takes its ids from pages of its own.
INSERT INTO monster(place_x) VALUES (1);
INSERT INTO ogre(place_x, life_hp) VALUES (2, ''), (3, 99);
SELECT last_insert_rowid();
--> 2049
INSERT INTO monster(place_x) VALUES (4);
SELECT ecs_spawn('TREE'), ecs_spawn();
--> 3072|1
SELECT entity, place_x, place_y, life_hp, life_cry FROM monster;
--> 1024|1|7|20|ow
--> 1025|4|7|20|ow
--> 2048|2|7|50|grr
--> 2049|3|7|99|grr
INSERT INTO ogre(entity, place_x) VALUES (500, 5);
INSERT INTO ogre(entity) VALUES (500);
--! ogre, 500
BEGIN;
INSERT INTO ogre(place_x, life_hp) VALUES (6, 1000);
--! life.hp, 1000
COMMIT;
SELECT (SELECT count(*) FROM hostile), entities FROM ecs_world;
--> 5|7

-- UPDATE writes all the parts or none.
UPDATE ogre SET place_y = life_hp, life_cry = upper(life_cry) WHERE place_x > 2;
BEGIN;
UPDATE ogre SET place_x = 0, life_hp = 1000 WHERE entity = 500;
--! life.hp
COMMIT;
SELECT x, y, cry FROM place JOIN life USING (entity) WHERE entity IN (SELECT entity FROM ogre);
--> 5|50|GRR
--> 2|7|grr
--> 3|99|GRR
UPDATE ogre SET entity = 501 WHERE entity = 500;
--! cannot change

-- A part that an entity lost reads NULL.
DELETE FROM life WHERE entity = 500;
UPDATE ogre SET place_x = 8 WHERE entity = 500;
UPDATE ogre SET life_hp = 1 WHERE entity = 500;
--! 500, lost its life
SELECT place_x, life_hp FROM ogre WHERE entity = 500;
--> 8|NULL

-- An INSERT never reads what it spawned, in its scans or in its subqueries.
INSERT INTO tree(place_x, place_y) SELECT 100, (SELECT count(*) FROM place q WHERE q.x >= 100 - p.x * 0) FROM place p;
SELECT count(*), sum(place_y) FROM tree WHERE place_x = 100;
--> 6|0
BEGIN;
INSERT INTO tree(place_x) SELECT 200 FROM ecs_entity_components WHERE component = 'place';
INSERT INTO tree(place_x) SELECT 300 FROM place WHERE x = 200;
SELECT count(*) FROM tree WHERE place_x = 300;
--> 12
ROLLBACK;

-- JSON in and out.
SELECT ecs_spawn('ogre', '{"place": {"X": "9", "y": null}, "Life": {"cry": "a\"b\n", "skin": "00fF"}}');
--= made
SELECT ecs_json(:made);
--> {"hostile":{},"life":{"hp":50,"cry":"a\"b\n","skin":"00FF"},"monster":{},"ogre":{},"place":{"x":9,"y":7}}
SELECT ecs_json(ecs_spawn('ogre', ecs_json(:made))) = ecs_json(:made), ecs_json(1), ecs_json(77);
--> 1|{}|NULL
SELECT json_object('e', ecs_json(ecs_spawn('tree', CAST(char(65279) || '{"life": {}}' AS BLOB))));
--> {"e":{"life":{"hp":10,"cry":"ow","skin":null},"place":{"x":0,"y":7},"tree":{}}}
SELECT ecs_json(ecs_spawn(NULL, '{"hostile": {}}')), ecs_json(ecs_spawn('tree', '{}')) = ecs_json(ecs_spawn('tree', ''));
--> {"hostile":{}}|1
SELECT ecs_hash();
--= before
SELECT ecs_spawn('ogre', '{"place": {"x": 1');
--! ecs_spawn, JSON
SELECT ecs_spawn('ogre', '[1]');
--! object for each component
SELECT ecs_spawn('ogre', '{"place": 1}');
--! object for each component
SELECT ecs_spawn('ogre', '{"plaec": {}}');
--! plaec
SELECT ecs_spawn('ogre', '{"place": {"w": 1}}');
--! place, w
SELECT ecs_spawn('ogre', '{"life": {"hp": 1.5}}');
--! life.hp, 1.5
SELECT ecs_spawn('ogre', '{"life": {"skin": "xyz"}}');
--! life.skin, hexadecimal
SELECT ecs_spawn('ogre', '{"shot": {}}');
--! shot, event
SELECT ecs_spawn('place');
--! place, template
SELECT ecs_spawn('dragon');
--! dragon
SELECT ecs_hash() = :before;
--> 1

-- DELETE destroys. What a template lists cannot be dropped or renamed; the template itself can.
DELETE FROM monster WHERE entity IN (SELECT entity FROM ogre);
SELECT (SELECT count(*) FROM ogre), (SELECT count(*) FROM monster), ecs_alive(500);
--> 0|2|0
DROP TABLE life;
--!
ALTER TABLE life RENAME TO vitality;
--! life, used by
DROP TABLE monster;
--!
DROP TABLE ogre;
ALTER TABLE monster RENAME TO beast;
DROP TABLE beast;
SELECT count(*), ecs_check() FROM life;
--> 3|ok
