SELECT ecs_check(), ecs_hash(), tick, time, entities FROM ecs_world;
--> ok|22d154be974e42da|6|1.875|211
SELECT group_concat(entity) FROM position JOIN odd USING (entity) WHERE entity > 200;
--> 3072,3073,3074,3075,3076,3077
SELECT entity, hp FROM health JOIN aim USING (entity);
--> 1|100
--> 4096|50
--> 4097|50
--> 4098|50
SELECT amount, note, tick FROM hit;
--> 5|late|3
--> 7|NULL|4
--> 2|fresh|5
SELECT * FROM burden;
--> 1|3.5
--> 4|1.0
SELECT x, y, height FROM tile WHERE height <> 3;
--> 2|2|1
--> 39|59|9
SELECT changes FROM game;
--> 1001
