-- How the files here were made, once, in an empty folder:
--     sqlite3 -bail -cmd '.load ecs' host.db < origin.sql
PRAGMA page_size = 512;
CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
CREATE VIRTUAL TABLE velocity USING component(dx REAL DEFAULT 1.5, dy REAL);
CREATE VIRTUAL TABLE health USING component(hp INT32 DEFAULT 50, team UINT8 INDEXED, tracked=true);
CREATE VIRTUAL TABLE aim USING component(target ENTITY, owner ENTITY ON DELETE CASCADE);
CREATE VIRTUAL TABLE "größe ""x""" USING component(i64 INT, i16 INT16, i8 INT8, u32 UINT32,
  u16 UINT16, flag BOOL, "a b" TEXT NOT NULL DEFAULT 'it''s', data BLOB, raw BYTES(3));
CREATE VIRTUAL TABLE padded USING component(b INT16 OFFSET 20, a FLOAT32 OFFSET 4, size=32, align=32);
CREATE VIRTUAL TABLE odd USING component;
CREATE VIRTUAL TABLE doomed USING component(n INT);
CREATE VIRTUAL TABLE sprite USING component(handle INT, transient=true);
CREATE VIRTUAL TABLE game USING singleton(hits INT, changes INT, removals INT, luck REAL, hero ENTITY);
CREATE VIRTUAL TABLE hit USING event(target ENTITY, amount INT, note TEXT);
CREATE VIRTUAL TABLE spark USING template(position, velocity(dy = -4));
CREATE VIRTUAL TABLE ember USING template(spark, health(hp = 3));
CREATE VIRTUAL TABLE bodies USING spatial(position(x, y), health(team));
CREATE VIRTUAL TABLE torus USING spatial(position(x, y), wrap=(8, 0));
CREATE VIRTUAL TABLE item USING relation(id INTEGER PRIMARY KEY, name TEXT INDEXED, weight FLOAT32);
CREATE VIRTUAL TABLE stock USING relation(owner ENTITY, name TEXT, amount INT16 DEFAULT 1,
  maker ENTITY, PRIMARY KEY (name, owner));
CREATE VIRTUAL TABLE diary USING relation(note TEXT, about ENTITY ON DELETE CASCADE);
CREATE VIRTUAL TABLE route USING relation(step INT, transient=true);
CREATE VIRTUAL TABLE tile USING grid(x(40), y(60), height INT8 DEFAULT 3, mark TEXT, guard ENTITY);
CREATE VIRTUAL TABLE voxel USING grid(x(65537), y(257), z(255), solid BOOL);
CREATE VIRTUAL TABLE untouched USING grid(i(4096), level REAL DEFAULT 0.5);
SELECT ecs_define('CREATE VIEW burden AS SELECT owner, sum(amount * weight) AS weight
    FROM stock JOIN item USING (name) GROUP BY owner;
  CREATE VIRTUAL TABLE peak USING query(SELECT max(height) AS height FROM tile)');

SELECT ecs_config('seed', 42);
INSERT INTO ecs_entities(entity) SELECT value FROM generate_series(1, 200);
INSERT INTO ecs_entities(entity, name) VALUES (4000000000, 'far'), (2097151 << 32 | 201, NULL);
UPDATE ecs_entities SET name = '勇者' WHERE entity = 1;
UPDATE ecs_entities SET parent = entity - 1, enabled = entity = 2 WHERE entity IN (2, 3);
INSERT INTO odd SELECT entity FROM ecs_entities WHERE entity % 2 AND entity < 200;
INSERT INTO position VALUES (1, 0, 0), (3, 7, 7), (4, 2.5, 0), (4000000000, -1, 0.25);
INSERT INTO velocity VALUES (1, 1, 0), (3, 1, 1), (5, 1e300, 0), (7, 0, 9e999);
INSERT INTO health VALUES (1, 100, 1), (4, 20, 2), (6, 1, 2), (8, 1, 0);
INSERT INTO aim VALUES (1, 4, NULL), (9, 4000000000, 4);
INSERT INTO "größe ""x""" VALUES
  (1, -9223372036854775808, -32768, -128, 0, 0, 0, '', x'', x'000000'),
  (2, 9223372036854775807, 32767, 127, 4294967295, 65535, 1, 'a' || char(0) || 'é', x'00ff', x'010203');
INSERT INTO "größe ""x"""(entity) VALUES (4);
INSERT INTO padded VALUES (1, -2, 0.5);
INSERT INTO doomed VALUES (1, 1);
INSERT INTO sprite VALUES (1, 99);
INSERT INTO spark(position_x) VALUES (100);
INSERT INTO ember(position_x) VALUES (200);
UPDATE game SET hero = 1;
INSERT INTO item VALUES (7, 'rope', 0.5), (-9223372036854775808, NULL, 0), (3, 'axe', 2), (5, 'x', 0);
DELETE FROM item WHERE id = 5;
INSERT INTO stock VALUES (4, 'rope', 2, 1), (1, 'rope', 3, 6), (6, 'axe', 1, NULL), (1, 'axe', 1, 4);
INSERT INTO diary VALUES ('woke', NULL), ('lost', 6), ('met', 4), ('ate', 1), ('ate', 1);
INSERT INTO route VALUES (1);
INSERT INTO tile VALUES (39, 59, 9, NULL, NULL), (0, 0, 3, '', NULL), (24, 25, 3, NULL, 4),
  (1, 1, 3, NULL, 6);
INSERT INTO voxel VALUES (65536, 256, 254, 1), (1, 2, 3, 1);

INSERT INTO ecs_phases VALUES ('physics', 150, 0.25), ('unused', 400, NULL);
INSERT INTO ecs_systems(name, phase, sql) VALUES ('move', 'physics',
  'UPDATE position SET x = x + dx * :dt FROM velocity v WHERE v.entity = position.entity');
INSERT INTO ecs_systems(name, every, priority, sql) VALUES ('tally', 3, -5,
  'UPDATE game SET hits = hits + (SELECT total(amount) FROM hit),
     changes = changes + (SELECT count(*) FROM ecs_changed(''health'')),
     removals = removals + (SELECT count(*) FROM ecs_removed(''health''))');
INSERT INTO ecs_systems(name, interval, include_disabled, sql)
  VALUES ('roll', 1, 1, 'UPDATE game SET luck = ecs_random(1)');
INSERT INTO ecs_systems(name, enabled, sql) VALUES ('off', 0, 'DELETE FROM odd');

INSERT INTO hit VALUES (1, 1000, NULL);
SELECT ecs_tick(0.375, 3);
SELECT ecs_destroy(6), ecs_destroy(10), ecs_destroy(2097151 << 32 | 201), ecs_spawn();
UPDATE health SET hp = 19 WHERE entity = 4;
INSERT INTO hit VALUES (6, 5, 'late');
SELECT ecs_tick(0.25);
INSERT INTO hit VALUES (4, 7, NULL);

-- What only C can make: a NaN, a negative zero and a C system.
SELECT ecs_save('snapshot.db');
ATTACH 'snapshot.db' AS saved;
DROP TABLE saved.velocity;
CREATE TABLE saved.velocity(entity INTEGER PRIMARY KEY, dx, dy);
INSERT INTO saved.velocity SELECT * FROM main.velocity;
INSERT INTO saved.velocity VALUES (11, 'NaN', -0.0);
INSERT INTO saved.ecs_saved_systems(name, phase, every, waited) VALUES ('draw', 'render', 2, 1);
DETACH saved;
SELECT ecs_load('snapshot.db');
SELECT ecs_save('snapshot.db');
VACUUM;
SELECT ecs_hash();

SELECT ecs_checkpoint('saved');
BEGIN;
SELECT ecs_tick(0.25), ecs_destroy(4), ecs_spawn('ember'), ecs_config('seed', 43);
UPDATE ecs_entities SET name = 'squire', parent = 5, enabled = 1 WHERE entity = 3;
DELETE FROM odd;
INSERT INTO odd SELECT entity FROM ecs_entities WHERE entity % 2 = 0 AND entity BETWEEN 20 AND 200;
UPDATE "größe ""x""" SET i16 = -7, "a b" = 'new', data = NULL, raw = x'040506' WHERE entity = 2;
INSERT INTO "größe ""x""" VALUES (5, -1, -2, -3, 4, 5, 1, 'six', x'07', x'080900');
UPDATE padded SET a = 0.75;
DROP TABLE doomed;
INSERT INTO hit VALUES (1, 11, 'sent');
INSERT INTO ecs_phases VALUES ('late', 350, 0.5);
INSERT INTO ecs_systems(name, phase, sql) VALUES ('heal', 'late', 'UPDATE health SET hp = hp + 1');
UPDATE ecs_systems SET interval = 2 WHERE name = 'roll';
DELETE FROM ecs_systems WHERE name = 'off';
DELETE FROM ecs_phases WHERE name = 'unused';
UPDATE item SET weight = 1.5 WHERE id = 7;
UPDATE item SET id = 4 WHERE id = 3;
INSERT INTO stock(owner, name) VALUES (2, 'axe');
UPDATE diary SET note = 'rose' WHERE note = 'woke';
INSERT INTO diary VALUES ('left', 2);
UPDATE tile SET height = 12, mark = 'top' WHERE x = 39 AND y >= 58;
DELETE FROM voxel WHERE x = 1 AND y = 2 AND z = 3;
CREATE TEMP TABLE text AS SELECT 'CREATE VIEW burden AS SELECT sum(amount) AS amount FROM stock;' ||
  group_concat(format('INSERT INTO ecs_systems(name, sql, phase, priority, interval, every,
    include_disabled) VALUES (%Q, %Q, %Q, %d, %s, %s, %d);', name, sql, phase, priority,
    quote(interval), quote(every), include_disabled), '') AS sql FROM ecs_systems WHERE sql NOT NULL;
SELECT ecs_define((SELECT sql FROM text));
SELECT writefile('diff.hex', hex(ecs_diff('saved')) || char(10)), ecs_hash();
ROLLBACK;

-- Small pages keep the fixture small.
.open snapshot.db
PRAGMA page_size = 512;
VACUUM;
