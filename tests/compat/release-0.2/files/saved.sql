SELECT ecs_check(), ecs_hash(), tick, time, entities FROM ecs_world;
--> ok|c385e626dc2ccd73|5|1.625|205
SELECT group_concat(entity) FROM position JOIN odd USING (entity) WHERE entity > 200;
--> 3072,3073,3074
SELECT entity, hp FROM health JOIN aim USING (entity);
--> 1|100
SELECT amount, note, tick FROM hit;
--> 5|late|3
--> 7|NULL|4
--> 2|fresh|5
SELECT * FROM burden;
--> 1|3.5
--> 4|1.0
SELECT x, y, height FROM tile WHERE height <> 3;
--> 39|59|9
SELECT ecs_tick(0.25);
--> 6
SELECT changes, ecs_hash() FROM game;
--> 1001|56684cd501e8abce
