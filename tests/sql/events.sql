CREATE VIRTUAL TABLE noise USING event(source ENTITY, loudness INT8 DEFAULT 1 INDEXED);
CREATE VIRTUAL TABLE match USING singleton(round INT DEFAULT 1, title TEXT);
CREATE TABLE heard(who, tick, what);
CREATE VIEW loud AS SELECT * FROM noise;
SELECT ecs_spawn();

SELECT * FROM match;
--> 1|NULL
UPDATE match SET round = round + 1, title = 'final';
INSERT INTO match VALUES (3, NULL);
--! match, UPDATE
DELETE FROM match;
--! match, UPDATE
UPDATE match SET rowid = 2;
--! read-only
SELECT * FROM match WHERE rowid = 1;
--> 2|final

-- Each reader sees each event once, before or after the writer, at any rate, through a view too.
INSERT INTO ecs_systems(name, priority, every, sql) VALUES
  ('early', 1, 1, 'INSERT INTO heard SELECT ''early'', :tick, loudness FROM noise'),
  ('shout', 2, 1, 'INSERT INTO noise SELECT 1, :tick WHERE :tick <= 3'),
  ('slow', 3, 2, 'INSERT INTO heard SELECT ''slow'', :tick, loudness FROM loud');
SELECT ecs_tick(1, 3);
SELECT loudness, tick FROM noise;
--> 2|2
--> 3|3
SELECT ecs_tick(1, 2);
SELECT who, group_concat(what || '@' || tick) FROM heard GROUP BY who;
--> early|1@2,2@3,3@4
--> slow|1@2,2@2,3@4
SELECT count(*) FROM noise;
--> 0

-- Outside a system, events can be edited, and they keep the id of a dead entity.
INSERT INTO noise(source) VALUES (1), (1), (NULL);
SELECT ecs_destroy(1);
UPDATE noise SET loudness = 9 WHERE rowid = 2;
DELETE FROM noise WHERE source IS NULL;
SELECT * FROM noise WHERE loudness IN (9, 1);
--> 1|1
--> 1|9
UPDATE noise SET loudness = 999;
--! noise.loudness, 999
UPDATE noise SET tick = 0;
--! noise.tick, read-only
INSERT INTO noise(tick) VALUES (3);
--! noise.tick, read-only

-- A disabled reader keeps nothing waiting.
UPDATE ecs_systems SET enabled = 0;
SELECT ecs_tick(1);
SELECT count(*) FROM noise;
--> 0

-- Changes: a value must differ, and a system sees what happened since its own last run.
DELETE FROM ecs_systems;
DELETE FROM heard;
CREATE VIRTUAL TABLE gold USING component(coins INT, tracked=true);
CREATE VIRTUAL TABLE untracked USING component(v INT);
INSERT INTO ecs_systems(name, every, sql) VALUES ('watch', 2,
  'INSERT INTO heard SELECT ''added'', :tick, entity FROM ecs_added(''gold'')
   UNION ALL SELECT ''changed'', :tick, entity FROM ecs_changed(''gold'')
   UNION ALL SELECT ''removed'', :tick, entity FROM ecs_removed(''gold'')');
INSERT INTO ecs_entities(entity) VALUES (11), (12), (13);
INSERT INTO gold VALUES (11, 5), (12, 5), (13, 5);
SELECT ecs_tick(1, 2);
UPDATE gold SET coins = max(coins, entity - 7);
DELETE FROM ecs_entities WHERE entity = 11;
SELECT (SELECT group_concat(entity) FROM ecs_changed('Gold')), (SELECT entity FROM ecs_removed('gold'));
--> 13|11
SELECT ecs_tick(1, 4);
SELECT tick, who, group_concat(what) FROM heard GROUP BY 1, 2;
--> 8|added|11,12,13
--> 8|changed|11,12,13
--> 10|changed|13
--> 10|removed|11
SELECT * FROM ecs_changed('untracked');
--! untracked, tracked=true
SELECT * FROM ecs_added('silver');
--! ecs_added, silver
