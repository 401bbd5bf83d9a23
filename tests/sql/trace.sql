-- ecs_watch and ecs_trace.
CREATE VIRTUAL TABLE health USING component(hp INT, note TEXT);
CREATE VIRTUAL TABLE burning USING component;
CREATE VIRTUAL TABLE aim USING component(target ENTITY);
CREATE VIRTUAL TABLE monster USING template(health(hp = 5));
INSERT INTO health(entity, hp) VALUES (ecs_spawn(), 10), (ecs_spawn(), 50), (ecs_spawn(), 7);
INSERT INTO ecs_systems(name, sql) VALUES
  ('poison', 'UPDATE health SET hp = hp - 4'),
  ('idle', 'UPDATE health SET hp = hp'),
  ('ignite', 'INSERT OR IGNORE INTO burning SELECT entity FROM health WHERE hp < 5');
SELECT ecs_hash();
--= unwatched

SELECT ecs_watch(99);
--! ecs_watch, entity 99 is not alive
SELECT ecs_watch('hero');
--! the entity
SELECT ecs_watch(1, 2);
--! must be 1 or 0
SELECT ecs_watch(1), ecs_watch(1, TRUE), ecs_watch(99, 0), ecs_hash() = :unwatched;
--> 1|1|1|1

-- Each change has its system, and watching keeps the systems native.
SELECT ecs_tick(1, 2);
SELECT * FROM ecs_trace;
--> 1|poison|health|1|changed|hp|10|6
--> 2|poison|health|1|changed|hp|6|2
--> 2|ignite|burning|1|added|NULL|NULL|NULL
SELECT group_concat(DISTINCT engine), sum(fallbacks) FROM ecs_profile;
--> native|0
DELETE FROM ecs_trace WHERE system = 'POISON';
SELECT system FROM ecs_trace;
--> ignite
INSERT INTO ecs_trace(tick) VALUES (1);
--! ecs_trace is read-only
DELETE FROM ecs_trace;

-- Each statement counts, even if the next one undoes it: outside a system, in a transaction, in
-- ecs_exec and in a system, on either executor.
UPDATE health SET hp = 20;
UPDATE health SET hp = 2;
BEGIN;
UPDATE health SET hp = 21;
UPDATE health SET hp = 2;
SELECT ecs_exec('UPDATE health SET hp = 22; UPDATE health SET hp = 2');
COMMIT;
INSERT INTO ecs_systems(name, enabled, sql) VALUES
  ('twice', 0, 'UPDATE health SET hp = 23; UPDATE health SET hp = 2');
SELECT ecs_run('twice');
SELECT ecs_config('native', 0), ecs_run('twice'), ecs_config('native', 1);
SELECT group_concat(ifnull(system, '') || new, ' ') FROM ecs_trace;
--> 20 2 21 2 22 2 twice23 twice2 twice23 twice2
DELETE FROM ecs_trace;

-- What is rolled back is forgotten, and what came before it is not.
BEGIN;
UPDATE health SET hp = 30;
SAVEPOINT inner_work;
UPDATE health SET hp = 31;
SELECT count(*) FROM ecs_trace;
--> 2
ROLLBACK TO inner_work;
UPDATE health SET hp = iif(entity = 3, 'many', 32);
--! health.hp
UPDATE health SET hp = 33;
COMMIT;
UPDATE health SET hp = 34;
INSERT INTO ecs_systems(name, sql) VALUES ('fails', 'SELECT ecs_fail(''on purpose'')');
SELECT ecs_tick(1);
--! on purpose
DELETE FROM ecs_systems WHERE name = 'fails';
SELECT tick, system, old, new FROM ecs_trace;
--> 2|NULL|2|30
--> 2|NULL|30|33
--> 2|NULL|33|34

-- A rollback also takes back a DELETE, and the start or the end of watching.
BEGIN;
DELETE FROM ecs_trace;
SELECT ecs_watch(1, 0), ecs_watch(2);
--> 0|1
ROLLBACK;
UPDATE health SET hp = 35;
SELECT count(*), group_concat(DISTINCT entity) FROM ecs_trace;
--> 4|1
DELETE FROM ecs_trace;

-- Names, parents, text, and a reference whose target dies.
UPDATE ecs_entities SET name = 'hero', enabled = 0 WHERE entity = 1;
UPDATE health SET note = 'it''s <b>' WHERE entity = 1;
INSERT INTO aim VALUES (1, 3);
SELECT ecs_destroy(3);
DELETE FROM burning;
SELECT component, change, field, old, new FROM ecs_trace;
--> ecs_entities|changed|name|NULL|hero
--> ecs_entities|changed|enabled|1|0
--> health|changed|note|NULL|it's <b>
--> aim|added|target|NULL|3
--> aim|changed|target|3|NULL
--> burning|removed|NULL|NULL|NULL
DELETE FROM ecs_trace;

-- Altering a table changes only the fields that come or go.
SELECT ecs_alter('health', 'armour INT DEFAULT 3, hp REAL', 'drop_unknown');
SELECT change, field, old, new FROM ecs_trace;
--> changed|note|it's <b>|NULL
--> changed|armour|NULL|3
DELETE FROM ecs_trace;

-- A dead entity stays watched, since a rewind may bring it back. Its successor is not watched.
SELECT ecs_checkpoint('alive'), ecs_destroy(1);
INSERT INTO health(entity) VALUES (ecs_spawn());
SELECT group_concat(DISTINCT change), count(*), group_concat(DISTINCT entity) FROM ecs_trace;
--> removed|6|1
DELETE FROM ecs_trace;
SELECT ecs_rewind('alive');
SELECT group_concat(DISTINCT change), count(*) FROM ecs_trace;
--> added|6

-- It keeps the last 10,000 rows, and none of them is saved.
SELECT ecs_watch(1, 0), ecs_watch(2);
--> 0|1
UPDATE ecs_systems SET enabled = name = 'poison';
SELECT ecs_tick(1, 12000);
SELECT count(*), min(tick), max(tick), ecs_check() FROM ecs_trace;
--> 10000|2003|12002|ok
SELECT ecs_save('traced.db'), ecs_hash();
SELECT ecs_hash();
--= traced
--@ open :memory:
SELECT ecs_load('traced.db');
SELECT ecs_hash() = :traced, (SELECT count(*) FROM ecs_trace), ecs_watch(2, 0);
--> 1|0|0

-- Systems that could run side by side keep their own changes.
--@ open :memory:
CREATE VIRTUAL TABLE a USING component(n REAL);
CREATE VIRTUAL TABLE b USING component(n REAL);
CREATE VIRTUAL TABLE pair USING template(a, b);
SELECT ecs_config('threads', 2), ecs_config('sync', 'manual'),
  ecs_exec('INSERT INTO pair(a_n) SELECT 0 FROM generate_series(1, 100000)');
INSERT INTO ecs_systems(name, sql) VALUES
  ('a', 'UPDATE a SET n = n + 1'), ('b', 'UPDATE b SET n = n + 1');
SELECT ecs_watch(min(entity)), ecs_watch(max(entity)), ecs_tick(1, 5) FROM pair;
SELECT count(*), sum(system = component) FROM ecs_trace;
--> 20|20
