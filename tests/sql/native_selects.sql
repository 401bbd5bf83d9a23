-- All of SELECT compiles. Each query is read, and then asked for its engine.
CREATE VIRTUAL TABLE place USING component(x REAL, y REAL);
CREATE VIRTUAL TABLE crew USING component(deck INT8, trade TEXT, pay REAL, badge INT64, mate ENTITY);
CREATE VIRTUAL TABLE wage USING component(trade TEXT INDEXED, bonus INT);
CREATE VIRTUAL TABLE aboard USING spatial(place(x, y));
INSERT INTO place SELECT ecs_spawn(), value * 3, value * 4 FROM numbers WHERE value <= 6;
INSERT INTO crew VALUES
  (1, 1, 'cook', 2.5, 9007199254740993, 2), (2, 1, 'pilot', 8, 1, 3), (3, 2, 'cook', 3.5, 2, 2),
  (4, 2, 'rigger', 4, 4, NULL), (5, 2, 'cook', 3.5, 8, 2), (6, 3, NULL, 1, 16, 1);
INSERT INTO wage VALUES (ecs_spawn(), 'cook', 10), (ecs_spawn(), 'cook', 20), (ecs_spawn(), 'pilot', 50);
UPDATE ecs_entities SET parent = entity / 2 WHERE entity BETWEEN 2 AND 6;
CREATE VIEW cooks AS SELECT entity, pay FROM crew WHERE trade = 'cook';

CREATE VIRTUAL TABLE temp.q_joins USING query(
  SELECT c.entity, bonus FROM crew c LEFT JOIN wage USING (trade) WHERE deck < 3 AND c.entity <> 3);
SELECT * FROM q_joins;
--> 1|10
--> 1|20
--> 2|50
--> 4|NULL
--> 5|10
--> 5|20

CREATE VIRTUAL TABLE temp.q_pairs USING query(SELECT count(*) FROM crew a, crew b WHERE a.pay < b.pay);
SELECT * FROM q_pairs;
--> 14

CREATE VIRTUAL TABLE temp.q_groups USING query(
  SELECT deck, sum(pay), avg(DISTINCT pay), count(*) FILTER (WHERE trade = 'cook'), min(trade)
  FROM crew GROUP BY deck HAVING count(trade) > 0);
SELECT * FROM q_groups;
--> 1|10.5|5.25|1|cook
--> 2|11.0|3.75|2|cook

CREATE VIRTUAL TABLE temp.q_bare USING query(SELECT trade, max(pay) FROM crew WHERE deck = 2);
SELECT * FROM q_bare;
--> rigger|4.0

CREATE VIRTUAL TABLE temp.q_order USING query(
  SELECT DISTINCT trade FROM crew ORDER BY trade DESC NULLS FIRST LIMIT 2 OFFSET 1);
SELECT * FROM q_order;
--> rigger
--> pilot

CREATE VIRTUAL TABLE temp.q_sets USING query(
  SELECT mate FROM crew WHERE mate NOT NULL UNION SELECT entity FROM cooks
  EXCEPT SELECT 2 INTERSECT SELECT entity FROM place WHERE x > 3);
SELECT * FROM q_sets;
--> 3
--> 5

CREATE VIRTUAL TABLE temp.q_windows USING query(
  SELECT rank() OVER (ORDER BY pay), lag(entity) OVER w, sum(pay) OVER (w ROWS 1 PRECEDING)
  FROM crew WHERE deck = 2 WINDOW w AS (ORDER BY entity) ORDER BY entity);
SELECT * FROM q_windows;
--> 1|NULL|3.5
--> 3|3|7.5
--> 1|4|7.5

CREATE VIRTUAL TABLE temp.q_correlated USING query(
  SELECT (SELECT o.entity FROM crew o WHERE o.pay > c.pay ORDER BY o.pay, o.entity DESC),
         (SELECT count(*) FROM crew o WHERE o.mate = c.entity), c.entity NOT IN (SELECT mate FROM crew),
         (SELECT sum(value) FROM generate_series(1, c.entity))
  FROM crew c WHERE c.entity IN (1, 2, 4));
SELECT * FROM q_correlated;
--> 5|1|0|1
--> NULL|3|0|3
--> 2|0|NULL|10

CREATE VIRTUAL TABLE temp.q_recursion USING query(
  WITH RECURSIVE below(entity, cost) AS (
    SELECT 1, 0.0 UNION ALL
    SELECT e.entity, cost + pay FROM below b JOIN ecs_entities e ON e.parent = b.entity JOIN crew c ON c.entity = e.entity)
  SELECT *, (SELECT count(*) FROM ecs_ancestors(below.entity)) FROM below WHERE entity > 3);
SELECT * FROM q_recursion;
--> 4|12.0|3
--> 5|11.5|3
--> 6|4.5|3

CREATE VIRTUAL TABLE temp.q_space USING query(
  SELECT (SELECT total(distance) FROM ecs_within('aboard', 10, x, y)),
         (SELECT entity FROM ecs_within('aboard', 10, x, y) WHERE distance > 0),
         (SELECT entity FROM ecs_nearest('aboard', 3, x, y) JOIN crew USING (entity) ORDER BY pay DESC, entity)
  FROM place WHERE entity IN (1, 4));
SELECT * FROM q_space;
--> 15.0|2|2
--> 30.0|3|4

CREATE VIRTUAL TABLE temp.q_wide USING query(SELECT sum(badge), max(badge << 9 >> 9 | 2) FROM crew);
SELECT * FROM q_wide;
--> 9007199254741024|9007199254740995

SELECT count(*), group_concat(DISTINCT engine) FROM temp.sqlite_schema s, ecs_explain(s.name) WHERE name GLOB 'q_*';
--> 11|native

-- What SQL leaves open follows the loops of FROM as written, and the last match wins.
SELECT ecs_exec('UPDATE crew SET pay = bonus FROM wage WHERE wage.trade = crew.trade');
SELECT group_concat(pay) FROM crew;
--> 20.0,50.0,20.0,4.0,20.0,1.0

-- Names, parents and destruction are compiled too.
CREATE VIRTUAL TABLE overboard USING event(who ENTITY);
INSERT INTO ecs_systems(name, sql) VALUES ('muster', '
  UPDATE ecs_entities SET name = trade, parent = NULL, enabled = deck = 1 FROM crew c
  WHERE c.entity = ecs_entities.entity AND trade IN (''pilot'', ''rigger'');
  SELECT ecs_destroy(who) FROM overboard');
INSERT INTO overboard VALUES (3), (NULL), (3);
SELECT ecs_run('muster'), engine FROM ecs_systems;
--> 2|native
SELECT * FROM ecs_entities WHERE entity < 7;
--> 1|NULL|NULL|1
--> 2|pilot|NULL|1
--> 4|rigger|NULL|0
--> 5|NULL|2|1
SELECT sum(fallbacks), ecs_check() FROM ecs_profile;
--> 0|ok
