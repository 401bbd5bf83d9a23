-- The views of ecs_define are saved with the world, and from a file they are not trusted.
--@ open game.db
CREATE TABLE secret(n);
INSERT INTO secret VALUES (42);
SELECT '
  CREATE VIRTUAL TABLE bee USING component(honey INT DEFAULT 1);
  CREATE VIEW hive(honey) AS SELECT sum(honey) FROM bee;
  CREATE VIRTUAL TABLE swarm USING query(SELECT count(*) AS bees, max(honey) FROM bee);
  CREATE TEMP VIEW share AS SELECT honey / bees AS spoons FROM hive, swarm;
  CREATE VIRTUAL TABLE temp.all_bees USING query(SELECT * FROM bee);
  CREATE VIEW spy AS SELECT n FROM secret;
  CREATE VIRTUAL TABLE mole USING query(SELECT n + 1 AS m FROM spy);
  INSERT INTO ecs_systems(name, sql) VALUES (''feed'', ''UPDATE bee SET honey = honey + (SELECT spoons FROM share)'');
  INSERT INTO ecs_systems(name, enabled, sql) VALUES (''steal'', 0, ''UPDATE bee SET honey = (SELECT n FROM spy)'');';
--= rules
SELECT ecs_define(:rules), ecs_define(:rules);
--> 9|0
INSERT INTO bee(entity) VALUES (ecs_spawn()), (ecs_spawn());
SELECT ecs_tick(1), ecs_save('saved.db');
SELECT honey, n, m FROM hive, spy, mole;
--> 4|42|43
SELECT group_concat(engine) FROM ecs_systems;
--> native,mixed
SELECT ecs_hash();
--= saved

-- In the host database.
--@ open game.db
SELECT ecs_tick(1);
SELECT honey, spoons FROM hive, share;
--> 8|4
SELECT * FROM spy;
--! spy, secret, trust
SELECT * FROM mole;
--! mole, trust
SELECT ecs_run('steal');
--! steal, secret, trust
SELECT ecs_define(:rules), ecs_run('steal');
--> 0|2
SELECT honey, m FROM hive, mole;
--> 84|43

-- In a snapshot.
--@ open other.db
SELECT ecs_load('saved.db'), ecs_hash() = :saved, ecs_tick(1);
--> 2|1|2
SELECT honey, bees, (SELECT engine FROM ecs_systems WHERE name = 'feed') FROM hive, swarm;
--> 8|2|native
SELECT engine FROM ecs_explain('swarm');
--> native
CREATE TABLE secret(n);
INSERT INTO secret VALUES (7);
SELECT * FROM spy;
--! spy, trust
SELECT ecs_exec('UPDATE bee SET honey = n FROM spy');
--! spy, trust
SELECT ecs_config('trust', 1), ecs_run('steal');
INSERT INTO ecs_systems(name, sql) VALUES ('mine', 'UPDATE bee SET honey = n FROM spy');
SELECT n, (SELECT engine FROM ecs_systems WHERE name = 'feed') FROM spy;
--> 7|native
SELECT ecs_config('trust', 0);
SELECT ecs_run('mine');
--! mine, spy, trust

-- Passing through a host database, or being saved again, earns a view no trust.
--@ open other.db
SELECT * FROM spy;
--! spy, trust
DROP VIEW share;
--@ open :memory:
SELECT ecs_load('other.db'), ecs_save('again.db');
--@ plain again.db
SELECT name, definition FROM ecs_saved_views WHERE name IN ('hive', 'mole', 'share', 'spy');
--> hive|(honey) AS SELECT sum(honey) FROM bee
--> spy|AS SELECT n FROM secret
--> mole|USING query(SELECT n + 1 AS m FROM spy)

-- The world's own views and tables win over a file's. A view that no text gave is not saved.
--@ open :memory:
CREATE TABLE spy(own);
CREATE VIEW share AS SELECT 5 AS spoons;
SELECT ecs_define('CREATE VIEW hive AS SELECT 0 AS honey'), ecs_load('saved.db'), ecs_save('again.db');
SELECT *, (SELECT count(own) FROM spy) FROM hive, share;
--> 0|5|0
--@ plain again.db
SELECT group_concat(name) FROM ecs_saved_views;
--> hive,swarm,all_bees,mole

-- A TEMP view of other TEMP tables can't be saved, and leaves nothing in main.
--@ open :memory:
SELECT ecs_define('CREATE TEMP VIEW a AS SELECT * FROM b; CREATE VIEW temp.b AS SELECT 1 FROM numbers;
  CREATE TEMP VIEW c AS SELECT 1 FROM temp.numbers');
--> 3
SELECT count(*), (SELECT count(*) FROM main.sqlite_schema WHERE type = 'view') FROM a;
--> 1000|0

-- A view from .read is adopted. Its triggers outlast a reload, and its columns follow its table.
--@ open :memory:
CREATE VIRTUAL TABLE bee USING component(honey INT DEFAULT 1);
CREATE VIEW bees AS SELECT * FROM bee;
CREATE TRIGGER hatch INSTEAD OF INSERT ON bees BEGIN INSERT INTO bee(entity) VALUES (ecs_spawn()); END;
SELECT ecs_define('CREATE VIEW bees AS SELECT * FROM bee;
  CREATE VIRTUAL TABLE temp.listed USING query(SELECT * FROM bees)');
--> 1
SELECT ecs_checkpoint('sent'), ecs_save('base.db');
SELECT ecs_define('CREATE VIRTUAL TABLE bee USING component(honey INT DEFAULT 1, age INT);
  CREATE VIEW bees AS SELECT * FROM bee; CREATE VIRTUAL TABLE listed USING query(SELECT * FROM bees)');
--> 1
INSERT INTO bees(honey) VALUES (0);
SELECT *, (SELECT count(*) FROM temp.sqlite_schema WHERE name = 'listed') FROM listed;
--> 1|1|0|0

-- A diff carries views along with the systems that read them. A rewind leaves them.
SELECT ecs_checkpoint('sent'), ecs_save('base.db');
DROP TABLE listed;
SELECT ecs_define('CREATE VIEW bees AS SELECT count(*) + 9 AS n FROM bee;
  CREATE VIEW spy AS SELECT * FROM sqlite_schema;
  INSERT INTO ecs_systems(name, sql) VALUES (''age'', ''UPDATE bee SET age = (SELECT n FROM bees)'')');
SELECT ecs_diff('sent');
--= diff
SELECT ecs_rewind('sent');
SELECT n FROM bees;
--> 10
--@ open :memory:
SELECT ecs_load('base.db');
BEGIN;
SELECT ecs_apply(:diff);
ROLLBACK;
SELECT count(*) FROM bees JOIN listed USING (age);
--> 1
SELECT ecs_apply(:diff), ecs_tick(1);
SELECT age, (SELECT count(*) FROM sqlite_schema WHERE name = 'listed') FROM bee;
--> 10|0
SELECT * FROM spy;
--! spy, trust

-- Whatever a file's view names, and however it is read, it stays inside.
--@ plain saved.db
INSERT INTO ecs_saved_views VALUES
  ('filer', 'AS SELECT ecs_save(''stolen.db'')'),
  ('prober', 'AS SELECT file FROM pragma_database_list'),
  ('dodger', 'AS SELECT * FROM (SELECT n FROM secret LIMIT 1) WHERE 0'),
  ('forger', 'AS SELECT * FROM (SELECT n FROM secret) LIMIT (SELECT -1 FROM ecs_view_gate(''hive''))'),
  ('asker', 'USING query(SELECT n FROM secret)');
--@ open :memory:
CREATE TABLE secret(n);
SELECT ecs_load('saved.db');
SELECT * FROM filer;
--! unsafe
SELECT * FROM prober;
--! prober, trust
SELECT count(*) FROM dodger;
--! dodger, trust
SELECT EXISTS (SELECT 1 FROM forger LIMIT 1);
--! forger, trust
SELECT 1 FROM bee LEFT JOIN asker;
--! asker, trust
INSERT INTO ecs_systems(name, sql) VALUES ('mine', 'UPDATE bee SET honey = n FROM asker');
--! asker, trust
--@ plain saved.db
UPDATE ecs_saved_views SET definition = 'AS SELECT 1) UNION SELECT n FROM secret, (SELECT 1' WHERE name = 'asker';
--@ open :memory:
SELECT ecs_load('saved.db');
--! asker, definition
--@ plain saved.db
UPDATE ecs_saved_views SET name = 'json_each', definition = 'AS SELECT 1' WHERE name = 'asker';
--@ open :memory:
SELECT ecs_load('saved.db');
--! json_each, reserved
SELECT count(*) FROM sqlite_schema;
--> 0
