-- Altering a template that others list. knight and archer list unit, and hero lists both.
--@ open realm.db
CREATE VIRTUAL TABLE spot USING component(x REAL, y REAL);
CREATE VIRTUAL TABLE stats USING component(hp INT DEFAULT 1, aim INT DEFAULT 2);
CREATE VIRTUAL TABLE unit USING template(spot, stats(hp = 10, aim = 20));
CREATE VIRTUAL TABLE knight USING template(unit, stats(aim = NULL));
CREATE VIRTUAL TABLE archer USING template(stats(hp = 5), unit, spot(y = 3));
CREATE VIRTUAL TABLE hero USING template(archer, knight);
CREATE VIRTUAL TABLE heroes USING spatial(spot(x, y), hero);
CREATE VIRTUAL TABLE purse USING component(gold INT);
INSERT INTO hero(ecs_name) VALUES ('old');
SELECT ecs_checkpoint('start'), ecs_save('start.db');
SELECT ecs_hash();
--= start

-- Refusals.
SELECT ecs_alter('unit', 'spot, unit');
--! unit, itself, cycle
SELECT ecs_alter('unit', 'spot, hero');
--! hero includes unit, cycle
SELECT ecs_alter('unit', 'spot(z = 1)');
--! unit, spot has no field z
ALTER TABLE unit RENAME TO troop;
--! unit, used by

-- A rollback takes the change back from all of them.
BEGIN;
SELECT ecs_alter('unit', 'stats(hp = 99)');
SELECT ecs_json(ecs_spawn('knight'));
--> {"knight":{},"stats":{"hp":99,"aim":2},"unit":{}}
ROLLBACK;
SELECT ecs_hash() = :start, ecs_json(ecs_spawn('knight')) ->> '$.stats.hp';
--> 1|10

-- Later spawns follow, in values and parts. What a template sets itself stays, and so do entities.
SELECT ecs_alter('unit', 'stats(hp = 11, aim = 21), purse(gold = 7), spot(x = 1)');
--> 2
SELECT ecs_alter('stats', 'hp INT DEFAULT 1, aim INT DEFAULT 4');
INSERT INTO hero(ecs_name) VALUES ('new');
SELECT ecs_name, spot_x, spot_y, stats_hp, stats_aim, purse_gold FROM hero;
--> old|0.0|3.0|10|2|NULL
--> new|1.0|3.0|11|4|7
SELECT entity FROM ecs_within('heroes', 9, 0, 0) ORDER BY 1;
--> 1024
--> 1025

-- A rewind keeps the present definitions.
SELECT ecs_rewind('start');
SELECT ecs_hash() = :start, ecs_json(ecs_spawn('hero')) ->> '$.purse.gold', ecs_check();
--> 1|7|ok

-- The host database and a snapshot hold what was declared.
ALTER TABLE heroes RENAME TO champions;
--@ open realm.db
SELECT sql FROM sqlite_schema WHERE name = 'knight';
--> CREATE VIRTUAL TABLE "knight" USING template("unit", "stats"("aim" = NULL))
SELECT ecs_alter('unit', 'spot'), ecs_save('later.db');
SELECT ecs_json(ecs_spawn('hero'));
--> {"archer":{},"hero":{},"knight":{},"spot":{"x":0.0,"y":3.0},"stats":{"hp":5,"aim":4},"unit":{}}
--@ plain start.db
SELECT declaration FROM ecs_saved_components WHERE name IN ('archer', 'hero');
--> "stats"("hp" = 5), "unit", "spot"("y" = 3.0)
--> "archer", "knight"

-- Release 0.1 wrote the inherited values out, so they are the template's own until it is altered.
UPDATE ecs_saved_components SET declaration = '"unit", "spot", "stats"("hp" = 10, "aim" = 2)' WHERE name = 'knight';
--@ open :memory:
SELECT ecs_load('start.db');
SELECT ecs_hash() = :start, ecs_alter('unit', 'spot, stats(hp = 12)');
--> 1|1
SELECT ecs_json(ecs_spawn('knight')) ->> '$.stats.hp', ecs_json(ecs_spawn('archer')) ->> '$.stats.hp';
--> 10|12
SELECT ecs_alter('knight', 'unit');
SELECT ecs_json(ecs_spawn('knight')) ->> '$.stats.hp';
--> 12

-- A template may come to list a younger one, and still load.
CREATE VIRTUAL TABLE mortal USING template(purse(gold = 1));
SELECT ecs_alter('unit', 'mortal, spot'), ecs_save('younger.db');
--@ open :memory:
SELECT ecs_load('younger.db');
SELECT ecs_json(ecs_spawn('hero')) ->> '$.purse.gold', ecs_check();
--> 1|ok
