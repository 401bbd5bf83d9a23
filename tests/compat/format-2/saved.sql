SELECT ecs_check(), ecs_hash(), ecs_config('seed'), tick, time, entities FROM ecs_world;
--> ok|71d83f4248f7b51f|42|4|1.375|202
SELECT group_concat(name || ' ' || size || ' ' || rows, ', ') FROM (SELECT * FROM ecs_components
  WHERE kind = 'component' ORDER BY name);
--> aim 16 2, doomed 8 1, größe "x" 48 3, health 8 4, odd 0 100, padded 32 1, position 8 6, sprite 8 0, velocity 16 7
SELECT * FROM ecs_entities WHERE name NOT NULL OR parent NOT NULL OR entity > 200;
--> 1|勇者|NULL|1
--> 2|NULL|1|1
--> 3|NULL|2|0
--> 4294967302|NULL|NULL|1
--> 1024|NULL|NULL|1
--> 2048|NULL|NULL|1
--> 4000000000|far|NULL|1
SELECT * FROM position;
--> 1|1.25|0.0
--> 3|7.0|7.0
--> 4|2.5|0.0
--> 1024|101.875|0.0
--> 2048|201.875|0.0
--> 4000000000|-1.0|0.25
SELECT entity, dx, dy FROM velocity WHERE entity IN (5, 7, 11) ORDER BY 1;
--> 5|1e+300|0.0
--> 7|0.0|inf
--> 11|NULL|-0.0
SELECT entity, i64, i16, i8, u32, u16, flag, hex("a b"), quote(data), hex(raw) FROM "größe ""x""";
--> 1|-9223372036854775808|-32768|-128|0|0|0||X''|000000
--> 2|9223372036854775807|32767|127|4294967295|65535|1|6100C3A9|X'00FF'|010203
--> 4|0|0|0|0|0|0|69742773|NULL|000000
SELECT * FROM padded, ecs_fields WHERE component = 'padded' AND name = 'b';
--> 1|-2|0.5|padded|b|INT16|20|0
SELECT count(*), sum(entity) FROM odd;
--> 100|10000
SELECT entity, hp FROM health WHERE team = 2;
--> 4|19
SELECT a, b FROM ecs_overlaps('bodies');
--> 1|4
SELECT entity, velocity_dy, health_hp FROM ember;
--> 2048|-4.0|3
SELECT target, amount, note, tick FROM hit;
--> 6|5|late|3
--> 4|7|NULL|4
SELECT hits, changes, removals, hero FROM game;
--> 1000|5|0|1
SELECT * FROM ecs_phases WHERE name IN ('physics', 'unused');
--> physics|150|0.25
--> unused|400|NULL
SELECT name, sql IS NULL, phase, priority, interval, every, enabled, include_disabled FROM ecs_systems
  ORDER BY name;
--> draw|1|render|0|NULL|2|1|0
--> move|0|physics|0|NULL|1|1|0
--> off|0|update|0|NULL|1|0|0
--> roll|0|update|0|1.0|1|1|1
--> tally|0|update|-5|NULL|3|1|0
SELECT * FROM item;
--> -9223372036854775808|NULL|0.0
--> 3|axe|2.0
--> 7|rope|0.5
SELECT * FROM stock;
--> 1|axe|1|4
--> 1|rope|3|NULL
--> 4|rope|2|1
SELECT group_concat(note || ifnull(about, '')), (SELECT count(*) FROM route) FROM diary;
--> woke,met4,ate1,ate1|0
SELECT * FROM tile WHERE height != 3 OR mark NOT NULL OR guard NOT NULL;
--> 0|0|3||NULL
--> 24|25|3|NULL|4
--> 39|59|9|NULL|NULL
SELECT x, y, z FROM voxel WHERE solid = 1;
--> 1|2|3
--> 65536|256|254
SELECT count(*), sum(level) FROM untouched;
--> 4096|2048.0
SELECT entity, distance FROM ecs_within('torus', 0.5, 15, 0.25);
--> 4000000000|0.0

-- It goes on as it would have: timers, unread events and changes, next ids and random numbers.
SELECT ecs_tick(0.375, 2);
SELECT hits, changes, removals, CAST(luck * 1e6 AS INT) FROM game;
--> 1012|6|1|79815
SELECT x FROM position WHERE entity = 1;
--> 2.0
SELECT ecs_spawn(), ecs_spawn(), ecs_spawn('spark'), ecs_spawn('ember');
--> 4294967306|202|1025|2049
SELECT ecs_destroy(4), ecs_alive(9), (SELECT target FROM aim WHERE entity = 1);
--> 1|0|NULL
INSERT INTO item(name) VALUES ('lamp');
SELECT max(id), (SELECT count(*) FROM stock), (SELECT count(*) FROM diary) FROM item;
--> 8|2|3

-- The template still follows the one that it lists.
SELECT ecs_alter('spark', 'position, velocity(dy = -6)');
SELECT ecs_spawn('ember');
--= newest
SELECT velocity_dy, health_hp FROM ember WHERE entity = :newest;
--> -6.0|3

-- The saved views.
SELECT ecs_config('trust', 1);
SELECT * FROM burden, peak;
--> 1|3.5|9
