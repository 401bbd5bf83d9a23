-- tick: 1
-- An epidemic among 50,000 people with 250,000 weighted contacts. state: 0 susceptible, 1 infected, 2 recovered.
CREATE VIRTUAL TABLE param USING singleton(n INT DEFAULT 50000, beta REAL DEFAULT 0.05, gamma REAL DEFAULT 0.1);
CREATE VIRTUAL TABLE health USING component(state INT8);
CREATE VIRTUAL TABLE contact USING component(a ENTITY ON DELETE CASCADE, b ENTITY ON DELETE CASCADE, weight REAL);
CREATE VIRTUAL TABLE person USING template(health);
CREATE VIRTUAL TABLE edge USING template(contact);
CREATE TABLE history(tick INT, state INT, n INT);
WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s, param WHERE i < n)
INSERT INTO person(health_state) SELECT i % 20 = 0 FROM s;
CREATE TEMP TABLE ids(k INTEGER PRIMARY KEY, entity INT);
INSERT INTO ids(entity) SELECT entity FROM person;
WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s, param WHERE i < 5 * n)
INSERT INTO edge(contact_a, contact_b, contact_weight)
SELECT (SELECT entity FROM ids WHERE k = 1 + CAST(ecs_random(i, 1) * n AS INT)),
       (SELECT entity FROM ids WHERE k = 1 + CAST(ecs_random(i, 2) * n AS INT)), 0.5 + ecs_random(i, 3) FROM s, param;

INSERT INTO ecs_systems(name, sql) VALUES
('infect', '
  UPDATE health SET state = 1
  FROM (SELECT dst, sum(weight) AS force
        FROM (SELECT a AS src, b AS dst, weight FROM contact UNION ALL SELECT b, a, weight FROM contact)
        JOIN health h ON h.entity = src WHERE h.state = 1 GROUP BY dst) f, param
  WHERE f.dst = health.entity AND state = 0 AND ecs_random(health.entity) < 1 - exp(-beta * force)'),
('recover', 'UPDATE health SET state = 2 FROM param WHERE state = 1 AND ecs_random(entity) < gamma'),
('record', 'INSERT INTO history SELECT :tick, state, count(*) FROM health GROUP BY state');

CREATE TEMP VIEW digest AS SELECT total(state = 1), total(state = 2), total(state * entity), (SELECT total(tick * state * n) FROM history) FROM health;
