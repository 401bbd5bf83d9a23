-- Each kind of statement compiles, and gives the values worked out here.
CREATE VIRTUAL TABLE place USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE drift USING component(dx FLOAT32, dy FLOAT32);
CREATE VIRTUAL TABLE hull USING component(armour INT32 DEFAULT 30, mode TEXT DEFAULT 'calm');
CREATE VIRTUAL TABLE escort USING component(leader ENTITY, gap REAL);
CREATE VIRTUAL TABLE moored USING component;
CREATE VIRTUAL TABLE sea USING singleton(current REAL DEFAULT 2, sunk INT);
CREATE VIRTUAL TABLE blow USING event(ship ENTITY, force INT32);
CREATE VIRTUAL TABLE wreck USING template(place, hull(armour = 1, mode = 'sunk'));
CREATE VIRTUAL TABLE fleet USING spatial(place(x, y), drift);
INSERT INTO place SELECT ecs_spawn(), value * 3, value * 4 FROM numbers WHERE value <= 4;
INSERT INTO drift VALUES (1, 2, 0), (2, 0, -2), (4, 1, 1);
INSERT INTO hull(entity) VALUES (1), (2), (3);
INSERT INTO escort VALUES (1, 3, 0), (2, NULL, -1);
INSERT INTO moored VALUES (4);

INSERT INTO ecs_systems(name, sql) VALUES
  ('measure', 'UPDATE escort SET gap = sqrt(pow(l.x - me.x, 2) + pow(l.y - me.y, 2))
               FROM place me, place l WHERE me.entity = escort.entity AND l.entity = leader'),
  ('sail', 'update main."place" as p set (x, [y]) = (x + d.dx * :DT, y + d.`dy` * @dt) -- both axes
            from drift d where p.entity = d.entity and p.entity not in moored'),
  ('push', 'UPDATE drift SET dx = dx + (SELECT current FROM sea) WHERE entity = 2'),
  ('fire', 'INSERT INTO blow VALUES (1, 10), (1, 25), (2, 5), (77, 9)'),
  ('dent', 'WITH totals AS (SELECT ship, sum(force) AS force FROM blow GROUP BY ship)
            UPDATE hull SET armour = armour - force FROM totals WHERE ship = entity'),
  ('alarm', 'UPDATE hull SET mode = iif(armour < 0, ''lost'', ''alert'')
             WHERE mode = ''calm'' AND EXISTS (SELECT 1 FROM blow WHERE ship = hull.entity)'),
  ('count', 'UPDATE sea SET sunk = sunk + (SELECT count(*) FROM hull WHERE mode = ''lost'')'),
  ('break', 'INSERT INTO wreck(place_x, place_y) SELECT x + side, y
             FROM place NATURAL JOIN hull CROSS JOIN (SELECT column1 AS side FROM (VALUES (-1), (1)))
             WHERE armour < 0'),
  ('moor', 'INSERT OR IGNORE INTO moored SELECT ship FROM blow GROUP BY ship HAVING count(*) = 1'),
  ('sink', 'DELETE FROM ecs_entities WHERE entity IN (SELECT entity FROM hull WHERE mode = ''lost'')'),
  ('follow', 'UPDATE escort SET leader = (SELECT entity FROM ecs_nearest(''fleet'', 1, 100, 100))');
SELECT name FROM ecs_systems WHERE engine <> 'native';
--> (none)

SELECT ecs_run('measure');
--> 1
SELECT * FROM escort;
--> 1|3|10.0
--> 2|NULL|-1.0

SELECT ecs_tick(0.5);
SELECT * FROM place;
--> 2|6.0|7.0
--> 3|9.0|12.0
--> 4|12.0|16.0
--> 1024|3.0|4.0
--> 1025|5.0|4.0
SELECT * FROM hull;
--> 2|25|alert
--> 3|30|calm
--> 1024|1|sunk
--> 1025|1|sunk
SELECT (SELECT dx FROM drift WHERE entity = 2), sunk, (SELECT leader FROM escort) FROM sea;
--> 2.0|1|4
SELECT entity FROM moored;
--> 2
--> 4

-- Every row sees the old values, also through a key into its own table.
SELECT ecs_exec('UPDATE place SET x = y, y = coalesce((SELECT x FROM place o WHERE o.entity = place.entity - 1), -1)
                 WHERE entity < 10');
--> 3
SELECT * FROM place WHERE entity < 10;
--> 2|7.0|-1.0
--> 3|12.0|6.0
--> 4|16.0|9.0

-- A system passes over disabled entities, also as the target of a reference.
UPDATE ecs_entities SET enabled = 0 WHERE entity = 4;
SELECT ecs_run('measure');
--> 0
SELECT ecs_exec('UPDATE wreck SET hull_armour = hull_armour + place_x');
--> 2
SELECT hull_armour FROM wreck;
--> 4
--> 6
SELECT ecs_check();
--> ok

-- References that were just rewritten are cleared when their targets die, and only those.
CREATE VIRTUAL TABLE hunter USING component(prey ENTITY, rival ENTITY, rank INT INDEXED);
CREATE VIRTUAL TABLE wolf USING template(hunter);
INSERT INTO wolf(hunter_rank) SELECT value FROM numbers WHERE value <= 100;
SELECT ecs_exec('UPDATE hunter SET prey = (SELECT entity FROM hunter o WHERE o.rank = 101 - hunter.rank);
                 UPDATE hunter SET rival = prey WHERE rank <= 20;
                 DELETE FROM wolf WHERE hunter_rank > 90');
--> 130
SELECT count(*), count(prey), count(rival), min(rank) FILTER (WHERE prey NOT NULL) FROM hunter;
--> 90|80|10|11
SELECT h.rank FROM hunter o JOIN hunter h ON h.rival = o.entity WHERE o.rank = 85;
--> 16
SELECT ecs_check();
--> ok
