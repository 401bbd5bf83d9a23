-- A level for sql/rpg.sql. NULL, or a column left out, takes the template's value.
INSERT INTO goblin(position_x, position_y, health_hp) VALUES (10, 2, NULL), (12, -3.5, NULL), (14, 1, 15);
INSERT INTO hero(position_x, position_y) VALUES (0, 0), (1, -2);
INSERT INTO spider(position_x, position_y) VALUES (24, 6), (26.5, -4);
INSERT INTO troll(position_x, position_y, health_hp) VALUES (45, 0, 90);
