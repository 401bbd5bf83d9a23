-- ENTITY fields of relations.
CREATE VIRTUAL TABLE likes USING relation(who ENTITY, whom ENTITY, how INT, PRIMARY KEY (who, whom));
CREATE VIRTUAL TABLE deed USING relation(doer ENTITY ON DELETE CASCADE, witness ENTITY, what TEXT);
CREATE VIRTUAL TABLE home USING relation(owner ENTITY ON DELETE SET NULL PRIMARY KEY, town TEXT);
CREATE VIRTUAL TABLE pet USING component(master ENTITY ON DELETE CASCADE);
INSERT INTO ecs_entities(entity, parent) VALUES (1, NULL), (2, NULL), (3, 2), (4, NULL), (5, NULL);
INSERT INTO pet VALUES (4, 3);
INSERT INTO likes SELECT a.entity, b.entity, 0 FROM ecs_entities a, ecs_entities b;
INSERT INTO deed VALUES (1, 2, 'sang'), (4, 1, 'barked'), (NULL, 4, 'rained'), (5, 5, 'slept'), (3, 3, 'hid');
INSERT INTO home VALUES (5, 'Ely'), (3, 'Rye');
SELECT ecs_hash();
--= start

INSERT INTO likes VALUES (1, 99, 0);
--! likes.whom, 99
INSERT INTO likes VALUES (1, NULL, 0);
--! NOT NULL, likes.whom
INSERT INTO home(town) VALUES ('Deal');
--! NOT NULL, home.owner
UPDATE deed SET witness = 99;
--! deed.witness, 99
SELECT ecs_exec('INSERT INTO deed SELECT entity + 1, NULL, ''x'' FROM ecs_entities');
--! deed.doer, 6
SELECT ecs_exec('UPDATE home SET owner = owner + 1');
--! home.owner, 6
INSERT OR IGNORE INTO deed VALUES (99, 1, 'never');
SELECT ecs_hash() = :start;
--> 1

-- 2 takes its child 3 with it, and that its pet 4. Rows go, but destroy nobody.
BEGIN;
SELECT ecs_destroy(2);
SELECT group_concat(who || whom), (SELECT group_concat(entity) FROM ecs_entities) FROM likes;
--> 11,15,51,55|1,5
SELECT * FROM deed;
--> 1|NULL|sang
--> NULL|NULL|rained
--> 5|5|slept
SELECT *, ecs_check() FROM home;
--> 5|Ely|ok
SELECT ecs_hash();
--= bereaved
ROLLBACK;
SELECT ecs_hash() = :start, count(*), ecs_check() FROM likes WHERE whom = 4;
--> 1|5|ok
SELECT group_concat(what) FROM deed;
--> sang,barked,rained,slept,hid
SELECT ecs_exec('DELETE FROM ecs_entities WHERE entity = 2'), ecs_hash() = :bereaved;
--> 1|1

-- An id of a later generation sorts by its value, and the dead id finds nothing.
INSERT INTO home VALUES (ecs_spawn(), 'Looe');
INSERT INTO home VALUES (1, 'Bude');
SELECT group_concat(town), max(owner) > 4294967296, (SELECT count(*) FROM home WHERE owner IN (2, 3, 4)) FROM home;
--> Bude,Ely,Looe|1|0

-- The cascade follows a reference that was changed, and survives a save.
UPDATE deed SET doer = 1 WHERE what = 'slept';
SELECT ecs_save('village.db');
--@ open village-host.db
SELECT ecs_load('village.db');
--@ open village-host.db
SELECT ecs_destroy(5);
SELECT group_concat(what), count(witness), (SELECT count(*) FROM likes) FROM deed;
--> sang,rained,slept|0|1

-- A statement may destroy the entities of the rows that it reads.
SELECT count(ecs_destroy(owner)) FROM home;
--> 2
SELECT group_concat(what), (SELECT count(*) FROM likes), (SELECT count(*) FROM home), ecs_check() FROM deed;
--> rained|0|0|ok

-- A row that is gone before the statement writes it is not mistaken for another.
CREATE VIRTUAL TABLE post USING relation(id INT PRIMARY KEY, holder ENTITY ON DELETE CASCADE, pay INT);
INSERT INTO post VALUES (0, NULL, 1), (1, ecs_spawn(), 1), (2, ecs_spawn(), 1), (3, ecs_spawn(), 1);
UPDATE post SET pay = 2 WHERE id = 1 AND ecs_destroy(holder);
DELETE FROM post WHERE id > 0 AND ecs_destroy(holder);
SELECT * FROM post;
--> 0|NULL|1

-- One death takes rows from many pages.
INSERT INTO ecs_entities(entity) VALUES (50), (51);
INSERT INTO deed SELECT 50 + a.value % 2, 50, a.value FROM numbers a, numbers b WHERE b.value <= 5;
SELECT ecs_destroy(50);
SELECT count(*), count(witness), ecs_check() FROM deed WHERE doer = 51;
--> 2500|0|ok

-- A system that doesn't see disabled entities still sees the rows that name them.
UPDATE ecs_entities SET enabled = 0;
INSERT INTO ecs_systems(name, sql) VALUES ('retell', 'UPDATE deed SET what = what || ''!'' WHERE doer = 51');
SELECT ecs_run('retell'), ecs_config('native', 0), ecs_run('retell');
--> 2500|0|2500

-- A field that leaves the key has its own ON DELETE again.
INSERT INTO likes VALUES (51, 51, 7);
SELECT ecs_alter('likes', 'who ENTITY, whom ENTITY, how INT PRIMARY KEY');
SELECT ecs_destroy(51);
SELECT * FROM likes;
--> NULL|NULL|7
