-- ecs_checkpoints and ecs_differences.
CREATE VIRTUAL TABLE health USING component(hp INT, note TEXT);
CREATE VIRTUAL TABLE burning USING component;
CREATE VIRTUAL TABLE monster USING template(health(hp = 5));
CREATE VIRTUAL TABLE game USING singleton(score INT);
CREATE VIRTUAL TABLE hit USING event(amount INT);
CREATE VIRTUAL TABLE price USING relation(shop TEXT, item INT, coins REAL, PRIMARY KEY (shop, item));
CREATE VIRTUAL TABLE journal USING relation(line TEXT);
CREATE VIRTUAL TABLE map USING grid(x(100), y(50), height INT DEFAULT 1);
INSERT INTO health(entity, hp) SELECT ecs_spawn(), value FROM generate_series(1, 3000);
INSERT INTO price VALUES ('north "quay"', 1, 2.5), ('south', 1, 3), ('south', 2, 4);
INSERT INTO journal VALUES ('one'), ('two'), ('three');
INSERT INTO map VALUES (99, 49, 7), (3, 4, 2);
INSERT INTO hit VALUES (1);

SELECT count(*) FROM ecs_checkpoints;
--> 0
SELECT ecs_checkpoint('b'), ecs_checkpoint('Start'), ecs_checkpoint('gone');
SELECT ecs_forget('gone'), ecs_tick(1, 0), ecs_checkpoint('b');
SELECT * FROM ecs_checkpoints;
--> Start|0
--> b|0
SELECT * FROM ecs_differences('start');
--> (none)
SELECT * FROM ecs_differences('gone');
--! ecs_differences, no such checkpoint: gone
SELECT * FROM ecs_differences('start', NULL);
--! the checkpoint's name
SELECT * FROM ecs_differences;
--! an argument is missing

-- Entities and their components. An index that is reused is another entity.
UPDATE health SET hp = 0, note = 'hurt' WHERE entity = 2500;
UPDATE health SET hp = hp;
INSERT INTO burning VALUES (1);
UPDATE ecs_entities SET name = 'hero', parent = 5 WHERE entity = 1;
SELECT ecs_destroy(2);
INSERT INTO health VALUES (ecs_spawn(), 2, NULL);
SELECT *, ecs_key FROM ecs_differences('start');
--> ecs_entities|1|changed|name|NULL|hero|NULL
--> ecs_entities|1|changed|parent|NULL|5|NULL
--> ecs_entities|2|removed|name|NULL|NULL|NULL
--> ecs_entities|2|removed|parent|NULL|NULL|NULL
--> ecs_entities|2|removed|enabled|1|NULL|NULL
--> ecs_entities|4294967298|added|name|NULL|NULL|NULL
--> ecs_entities|4294967298|added|parent|NULL|NULL|NULL
--> ecs_entities|4294967298|added|enabled|NULL|1|NULL
--> health|2|removed|hp|2|NULL|NULL
--> health|2|removed|note|NULL|NULL|NULL
--> health|4294967298|added|hp|NULL|2|NULL
--> health|4294967298|added|note|NULL|NULL|NULL
--> health|2500|changed|hp|2500|0|NULL
--> health|2500|changed|note|NULL|hurt|NULL
--> burning|1|added|NULL|NULL|NULL|NULL
SELECT count(*) FROM ecs_differences('start') WHERE component = 'HEALTH' OR component = 'burning';
--> 7

-- Two checkpoints, in either order.
SELECT ecs_checkpoint('later'), ecs_rewind('start');
SELECT change FROM ecs_differences('start', 'later') WHERE component = 'burning';
--> added
SELECT change FROM ecs_differences('later', 'start') WHERE component = 'burning';
--> removed
SELECT count(*) FROM ecs_differences('start');
--> 0

-- The tables whose rows have no entity.
UPDATE game SET score = 9;
DELETE FROM hit;
SELECT ecs_tick(1);
INSERT INTO hit VALUES (1);
DELETE FROM price WHERE shop = 'south';
INSERT INTO price VALUES ('south', 2, 4), ('east', 9, 1);
UPDATE price SET coins = 3.5 WHERE item = 1;
DELETE FROM journal WHERE line = 'two';
DELETE FROM map WHERE x = 3;
UPDATE map SET height = 5 WHERE x = 10 AND y = 20;
SELECT *, ecs_key FROM ecs_differences('start');
--> game|NULL|changed|score|0|9|NULL
--> hit|NULL|removed|amount|1|NULL|NULL
--> hit|NULL|added|amount|NULL|1|NULL
--> price|NULL|added|shop|NULL|east|["east",9]
--> price|NULL|added|item|NULL|9|["east",9]
--> price|NULL|added|coins|NULL|1.0|["east",9]
--> price|NULL|changed|coins|2.5|3.5|["north \"quay\"",1]
--> price|NULL|removed|shop|south|NULL|["south",1]
--> price|NULL|removed|item|1|NULL|["south",1]
--> price|NULL|removed|coins|3.0|NULL|["south",1]
--> journal|NULL|changed|line|two|three|[1]
--> journal|NULL|removed|line|three|NULL|[2]
--> map|NULL|changed|height|2|1|[3,4]
--> map|NULL|changed|height|1|5|[10,20]
SELECT new FROM ecs_differences('start') WHERE ecs_key ->> 1 = 20;
--> 5

-- An equal state has no differences, however it came about.
SELECT ecs_checkpoint('saved'), ecs_save('saved.db'), ecs_load('saved.db');
SELECT * FROM ecs_differences('saved');
--> (none)

-- Tables that were created, dropped, renamed or altered since.
SELECT ecs_rewind('start');
CREATE VIRTUAL TABLE weather USING singleton(rain INT, wind INT);
UPDATE weather SET wind = 2;
DROP TABLE journal;
ALTER TABLE game RENAME TO match;
SELECT ecs_alter('map', 'x(50), y(60), height INT DEFAULT 1', 'drop_unknown');
SELECT ecs_alter('price', 'shop TEXT, item INT, stock INT DEFAULT 1, PRIMARY KEY (shop, item)',
  'drop_unknown');
SELECT ecs_alter('health', 'note TEXT, hp REAL');
SELECT component, change, field, count(*), max(old), max(new), max(ecs_key)
FROM ecs_differences('start') GROUP BY 1, 2, 3;
--> journal|removed|line|3|two|NULL|[2]
--> map|removed|height|1|7|NULL|[99,49]
--> price|changed|coins|3|4.0|NULL|["south",2]
--> price|changed|stock|3|NULL|1|["south",2]
--> weather|changed|wind|1|0|2|NULL

-- The rows are those of the moment when the scan began, from an archived checkpoint too.
SELECT ecs_checkpoint('whole');
SELECT count(ecs_exec('UPDATE health SET hp = hp + 1 WHERE entity = 7') + ecs_checkpoint(value))
FROM generate_series(1, 40);
SELECT entity, old, new FROM ecs_differences('3', '8');
--> 7|10.0|15.0
INSERT INTO monster(health_hp) VALUES (1);
SELECT change, field FROM ecs_differences('whole') WHERE component = 'monster';
--> added|NULL
UPDATE health SET hp = -hp;
SELECT count(*), sum(ecs_destroy(entity)) FROM ecs_differences('whole') WHERE field = 'hp';
--> 3001|3001

-- A system may read them.
INSERT INTO ecs_systems(name, sql) VALUES ('count', '
  UPDATE match SET score = (SELECT count(*) FROM ecs_differences(''3'', ''8'') WHERE ecs_key IS NULL)');
SELECT ecs_tick(1);
SELECT score, ecs_check() FROM match;
--> 1|ok
