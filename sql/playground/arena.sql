-- A level for sql/rpg.sql: a walled arena with pillars, in which six heroes meet a horde.

UPDATE map SET wall = x IN (0, 63) OR y IN (0, 63) OR (x % 12 IN (7, 8) AND y % 10 IN (6, 7));

INSERT INTO hero(ecs_name, position_x, position_y)
VALUES ('Warrior', 3, 32), ('Ranger', 3, 4), ('Cleric', 3, 60), ('Rogue', 32, 2), ('Knight', 32, 62), ('Bard', 44, 32);
INSERT INTO inventory SELECT entity, 'potion', 3 FROM hero;

INSERT INTO goblin(position_x, position_y)
SELECT 10.5 + 12 * (value % 4) + 7 * ecs_random(value, 1), 2 + 60 * ecs_random(value, 2) FROM generate_series(1, 40);
INSERT INTO spider(position_x, position_y)
SELECT 22.5 + 12 * (value % 3) + 7 * ecs_random(value, 3), 2 + 60 * ecs_random(value, 4) FROM generate_series(1, 15);
INSERT INTO troll(position_x, position_y) SELECT 60, 12 * value + 2 FROM generate_series(1, 4);
INSERT INTO inventory SELECT entity, iif(entity % 2, 'herb', 'dagger'), 1 FROM goblin;
INSERT INTO inventory SELECT entity, 'sword', 1 FROM troll;
