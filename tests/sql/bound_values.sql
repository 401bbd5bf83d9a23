-- The values that ecs_exec and ecs_pack bind to ?1, ?2 and so on.
CREATE VIRTUAL TABLE item USING component(n INT, weight REAL, label TEXT, data BLOB);
INSERT INTO item(entity, n) SELECT ecs_spawn(), value FROM generate_series(1, 3);
CREATE TABLE price(n INT PRIMARY KEY, gold INT);
INSERT INTO price VALUES (1, 10), (2, 20), (3, 30);

-- Every type, and every statement, gets them. Text stays text.
SELECT ecs_exec('UPDATE item SET weight = ?2, label = ?3 WHERE n = ?1;
                 UPDATE item SET data = ?4, label = ?5 WHERE n > ?1',
                2, 0.5, 'it''s ?1; --', x'00ff', NULL);
--> 2
SELECT n, weight, label, hex(data) FROM item;
--> 1|0.0|NULL|
--> 2|0.5|it's ?1; --|
--> 3|0.0|NULL|00FF

-- The three names take no numbers, and a bare ? counts on within its statement.
SELECT ecs_tick(1, 5);
SELECT ecs_exec('UPDATE item SET weight = :tick + :time + :dt + ?1 WHERE n = 1', 100);
SELECT ecs_exec('UPDATE item SET weight = ? - ? WHERE n = 2;
                 UPDATE item SET weight = ?2 * ? + :tick WHERE n = 3', 7, 2, 4);
SELECT weight FROM item;
--> 110.0
--> 5.0
--> 13.0

-- A question mark in text, in a name or in a comment is no parameter.
SELECT ecs_exec('UPDATE item AS "?" SET label = ''?3'' /* ?4 */ WHERE "?".n=?1AND 1 -- ?', 1);
--> 1
SELECT label FROM item WHERE n = 1;
--> ?3

-- They reach the parts that SQLite runs: a subquery, a function, and an INSERT's conflict clause.
SELECT ecs_exec('UPDATE item SET weight = (SELECT max(gold) FROM price WHERE n <= item.n AND gold < ?2),
                 label = printf(?1, n) WHERE n IN (SELECT n FROM price WHERE gold >= ?3)',
                'no. %d', 25, 20);
--> 2
SELECT weight, label FROM item WHERE n > 1;
--> 20.0|no. 2
--> 20.0|no. 3
SELECT ecs_exec('INSERT INTO price SELECT n + ?1, 0 FROM item WHERE true
                 ON CONFLICT DO UPDATE SET gold = ?2', 2, 99);
SELECT group_concat(gold) FROM price;
--> 10,20,99,0,0

-- A bound number is a value, and not the number of a column.
SELECT hex(ecs_pack('SELECT n FROM item ORDER BY ?1 DESC, n LIMIT ?2', 'INT8', 1, 2));
--> 0102
SELECT ecs_exec('UPDATE item SET n = ?1 + n WHERE n = 3', 9007199254740993);
SELECT max(n) FROM item;
--> 9007199254740996

SELECT ecs_exec('UPDATE item SET n = 0; UPDATE item SET n = ?3', 1, 2);
--! ?3, no value, gives 2
SELECT ecs_exec('UPDATE item SET n = ?');
--! ?, no value, gives 0
SELECT ecs_exec('UPDATE item SET n = ?0', 1);
--! ?0, no value
SELECT ecs_exec('UPDATE item SET n = ?18446744073709551617', 1);
--! no value
SELECT ecs_exec('UPDATE item SET n = :count', 1);
--! no such parameter: :count, ?1
SELECT ecs_exec('UPDATE item SET n = 0; UPDATE item SET n = ?1', 1.5);
--! statement 2, 1.5
SELECT ecs_exec();
--! an argument is missing, ecs_exec(sql
INSERT INTO ecs_systems(name, sql) VALUES ('numbered', 'UPDATE item SET n = ?1');
--! no such parameter: ?1
SELECT min(n) FROM item;
--> 1
