-- ecs_define creates and alters tables, and keeps their rows.
SELECT '
  CREATE VIRTUAL TABLE place USING component(x REAL, y REAL);
  CREATE VIRTUAL TABLE hull USING component(plates INT DEFAULT 4, tracked=true);
  CREATE VIRTUAL TABLE boat USING template(place(x = 1), hull);
  CREATE VIRTUAL TABLE boats USING spatial(place(x, y), boat);
  CREATE VIRTUAL TABLE harbour USING singleton(tide INT DEFAULT 2);
  CREATE VIEW eastmost AS SELECT max(x) AS east FROM place;
  INSERT INTO ecs_systems(name, sql) VALUES (''drift'', ''UPDATE place SET x = x + 1'');';
--= first
SELECT ecs_define(:first);
--> 7
INSERT INTO boat(place_y) VALUES (5), (6);
SELECT ecs_tick(1), ecs_checkpoint('moored');
SELECT ecs_hash();
--= moored
SELECT schema_version FROM pragma_schema_version;
--= schema
SELECT ecs_define(:first), ecs_hash() = :moored;
--> 0|1
SELECT schema_version = :schema FROM pragma_schema_version;
--> 1

-- However it is typed or saved, it is the same text.
SELECT ecs_define(CAST(char(0xfeff) || replace('-- Boats; and more
  create virtual table if not exists main."PLACE" using Component( X double, [y] REAL );;
  CREATE VIRTUAL TABLE `hull` USING "component"(entity INTEGER PRIMARY KEY, /* ; */ plates INTEGER DEFAULT (4), tracked=1);
  CREATE VIRTUAL TABLE boat USING template(PLACE(x = 1.0), hull);
  CREATE VIRTUAL TABLE IF NOT EXISTS boat USING template(hull);
  create view if not exists EASTMOST as select MAX(x) as east
    from place;
  replace into main.[ECS_SYSTEMS](name, sql) values (''Drift'', ''UPDATE place SET x = x + 1'') -- the end',
  char(10), char(13, 10)) AS BLOB)), ecs_hash() = :moored;
--> 0|1
SELECT ecs_define(:first);
--> 0

-- A field is renamed together with all that uses it.
SELECT replace(replace(replace(replace(:first, '(x', '(u'), 'SET x = x', 'SET u = u'),
               'plates INT DEFAULT 4', 'plates REAL, mast INT DEFAULT 1'), 'hull);', 'hull(mast = 2));');
--= second
SELECT ecs_define(:second);
--! line 2, place, field x, drop_unknown
SELECT ecs_define(:second, 'drop_unknown');
--> 6
SELECT ecs_tick(1);
INSERT INTO boat DEFAULT VALUES;
SELECT place_u, place_y, hull_plates, hull_mast FROM boat;
--> 1.0|5.0|4.0|1
--> 1.0|6.0|4.0|1
--> 1.0|0.0|0.0|2
SELECT east, (SELECT count(*) FROM ecs_within('boats', 1.5, 1, 5)), ecs_check() FROM eastmost;
--> 1.0|2|ok

-- A checkpoint from before keeps the new definitions.
SELECT ecs_rewind('moored');
SELECT count(*), total(place_y), total(hull_mast) FROM boat;
--> 2|11.0|2.0

-- What the text doesn't name stays, follows its parts, and may be listed.
SELECT ecs_define('CREATE VIRTUAL TABLE flag USING component;
  CREATE VIRTUAL TABLE hull USING component(plates REAL, mast INT, keel INT DEFAULT 7);
  CREATE VIRTUAL TABLE ferry USING template(boat, flag, hull(keel = 8))');
--> 4
INSERT INTO ferry DEFAULT VALUES;
SELECT group_concat(hull_keel), (SELECT tide FROM harbour), (SELECT count(*) FROM eastmost) FROM boat;
--> 7,7,8|2|1
SELECT ecs_define('
  CREATE VIRTUAL TABLE hull USING component(plates REAL, keel INT)', 'drop_unknown');
--! line 2, template boat, mast

-- A template may come to list a new one, and those that list it follow.
SELECT ecs_define('CREATE VIRTUAL TABLE wooden USING template(hull(plates = 9));
  CREATE VIRTUAL TABLE boat USING template(place, wooden)');
--> 2
SELECT ecs_json(ecs_spawn('ferry')) ->> '$.hull.plates', ecs_check();
--> 9.0|ok
SELECT ecs_define('CREATE VIRTUAL TABLE boat USING template(place, ferry)');
--! line 1, ferry, cycle

-- A name keeps its kind.
CREATE TABLE log(line);
SELECT ecs_define('CREATE VIRTUAL TABLE harbour USING component(tide INT)', 'drop_unknown');
--! line 1, harbour, singleton, component
SELECT ecs_define('CREATE VIRTUAL TABLE IF NOT EXISTS log USING event(line TEXT)');
--! line 1, log, exists
SELECT ecs_define('CREATE VIEW hull AS SELECT 1');
--! line 1, hull, exists
SELECT ecs_define('CREATE VIRTUAL TABLE eastmost USING component');
--! line 1, eastmost, exists
SELECT ecs_define('CREATE VIRTUAL TABLE hull USING componet(plates REAL)');
--! line 1, hull, module
SELECT ecs_define('CREATE VIRTUAL TABLE temp.sail USING component');
--! line 1, main

-- A table of another extension is created once, and never altered.
SELECT ecs_define('CREATE VIRTUAL TABLE pages USING dbstat(main)'),
       ecs_define('create virtual table pages using DBSTAT( main )');
--> 1|0
SELECT ecs_define('CREATE VIRTUAL TABLE pages USING dbstat(temp)');
--! line 1, pages, drop
