SELECT ecs_check(), ecs_hash(), ecs_config('seed'), tick, time, entities FROM ecs_world;
--> ok|3c2a740af5da9a00|43|5|1.625|201
SELECT * FROM ecs_entities WHERE entity IN (3, 4, 9, 2049) ORDER BY 1;
--> 3|squire|5|1
--> 2049|NULL|NULL|1
SELECT * FROM aim;
--> 1|NULL|NULL
SELECT count(*), min(entity), max(entity), (SELECT count(*) FROM doomed) FROM odd;
--> 91|20|200|0
SELECT entity, i64, i16, i8, u32, u16, flag, "a b", quote(data), hex(raw) FROM "größe ""x"""
  WHERE entity > 1;
--> 2|9223372036854775807|-7|127|4294967295|65535|1|new|NULL|040506
--> 5|-1|-2|-3|4|5|1|six|X'07'|080900
SELECT b, a, x FROM padded JOIN position USING (entity);
--> -2|0.75|1.5
SELECT amount, note, tick FROM hit;
--> 5|late|3
--> 7|NULL|4
--> 11|sent|5
SELECT name, interval FROM ecs_phases WHERE priority > 300;
--> late|0.5
SELECT name, interval FROM ecs_systems WHERE name IN ('heal', 'off', 'roll') ORDER BY name;
--> heal|NULL
--> roll|2.0
SELECT * FROM item WHERE id > 0;
--> 4|axe|2.0
--> 7|rope|1.5
SELECT * FROM stock;
--> 1|axe|1|NULL
--> 2|axe|1|NULL
--> 1|rope|3|NULL
SELECT group_concat(note || ifnull(about, '')) FROM diary;
--> rose,ate1,ate1,left2
SELECT * FROM tile WHERE height != 3 OR mark NOT NULL OR guard NOT NULL;
--> 0|0|3||NULL
--> 39|58|12|top|NULL
--> 39|59|12|top|NULL
SELECT x, y, z FROM voxel WHERE solid = 1;
--> 65536|256|254
SELECT ecs_tick(0.5);
SELECT hits, removals, hp FROM game JOIN health ON entity = hero;
--> 1023|2|101
SELECT ecs_config('trust', 1);
SELECT * FROM burden, peak;
--> 5|12
