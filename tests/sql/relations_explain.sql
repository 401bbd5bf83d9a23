-- ecs_explain warns of a system that writes an ordinary table, where a relation would be safe.
CREATE VIRTUAL TABLE kept USING relation(n INT);
CREATE TABLE "the log"(id INTEGER PRIMARY KEY AUTOINCREMENT, n);
CREATE TABLE indexed_log(n UNIQUE);
CREATE TABLE pairs(n PRIMARY KEY) WITHOUT ROWID;
CREATE TEMP TABLE notes(n);
ATTACH ':memory:' AS "far ""away""";
CREATE TABLE "far ""away""".archive(n);
CREATE VIEW to_pairs AS SELECT 0 AS n;
CREATE TRIGGER pairs_writer INSTEAD OF INSERT ON to_pairs BEGIN INSERT INTO pairs VALUES (new.n); END;
CREATE VIEW to_kept AS SELECT 0 AS n;
CREATE TRIGGER kept_writer INSTEAD OF INSERT ON to_kept BEGIN INSERT INTO kept VALUES (new.n); END;

CREATE TABLE statements(sql, written);
INSERT INTO statements VALUES
  ('INSERT INTO "the log"(n) SELECT n FROM kept', 'the log'),
  ('/* all of it */ DELETE FROM indexed_log', 'indexed_log'),
  ('UPDATE indexed_log SET n = :tick', 'indexed_log'),
  ('; ; DELETE FROM pairs WHERE n = 1', 'pairs'),
  ('WITH one(n) AS (SELECT 1) REPLACE INTO notes SELECT n FROM one', 'notes'),
  ('DELETE FROM archive', 'archive'),
  ('INSERT INTO to_pairs VALUES (1)', 'pairs'),
  ('INSERT INTO to_kept VALUES (1)', NULL),
  ('INSERT INTO kept SELECT DISTINCT n FROM pairs ORDER BY -n', NULL),
  ('DELETE FROM kept WHERE n IN (SELECT n FROM notes)', NULL),
  ('SELECT count(*) FROM pairs', NULL);
INSERT INTO ecs_systems(name, sql) SELECT 's' || rowid, sql FROM statements;
CREATE TEMP VIEW verdicts AS SELECT sql, written, iif(written IS NULL, detail NOT LIKE '%ordinary table%rewind%',
  detail LIKE '%warning: it writes the ordinary table ' || written || ',%USING relation%') AS is_right
  FROM statements, ecs_explain('s' || statements.rowid);
SELECT count(*), group_concat(sql) FILTER (WHERE NOT is_right) FROM verdicts;
--> 11|NULL
SELECT ecs_config('native', 0);
SELECT count(*), group_concat(sql) FILTER (WHERE NOT is_right) FROM verdicts;
--> 11|NULL

-- The reason for the engine is still there, and explaining has run nothing.
SELECT detail LIKE '%the setting native is 0%', (SELECT count(*) FROM pairs) FROM ecs_explain('s7');
--> 1|0
