-- Declaring an index.
--@ open space.db
CREATE VIRTUAL TABLE "the ""place""" USING component("left, right" REAL, y REAL, z REAL, w REAL, note TEXT);
CREATE VIRTUAL TABLE body USING component(radius REAL, mass REAL);
CREATE VIRTUAL TABLE rock USING template("the ""place""", body(radius = 2));
CREATE VIRTUAL TABLE boom USING event(x REAL, y REAL);
CREATE VIRTUAL TABLE rocks USING SPATIAL( [THE "PLACE"] ( `Left, Right`, /* up */ Y ), ROCK, 'body'(Radius) );
INSERT INTO rock("the ""place""_y") VALUES (0), (4), (9);
SELECT b - a, distance FROM ecs_overlaps('rocks');
--> 1|4.0

CREATE VIRTUAL TABLE bad USING spatial;
--! two or three axes
CREATE VIRTUAL TABLE bad USING spatial(body);
--! two or three axes
CREATE VIRTUAL TABLE bad USING spatial(body(radius));
--! two or three axes
CREATE VIRTUAL TABLE bad USING spatial("the ""place"""("left, right", y, z, w));
--! two or three axes
CREATE VIRTUAL TABLE bad USING spatial("the ""place"""(y, note));
--! note, TEXT, number
CREATE VIRTUAL TABLE bad USING spatial("the ""place"""(y, Y));
--! twice
CREATE VIRTUAL TABLE bad USING spatial(body(radius, height));
--! body, height
CREATE VIRTUAL TABLE bad USING spatial(nothing_here(x, y));
--! nothing_here
CREATE VIRTUAL TABLE bad USING spatial(boom(x, y));
--! boom, event
CREATE VIRTUAL TABLE bad USING spatial(rock(body_radius, body_mass));
--! rock, template
CREATE VIRTUAL TABLE bad USING spatial("the ""place"""(y, z), body(radius, mass));
--! only one field
CREATE VIRTUAL TABLE bad USING spatial("the ""place"""(y, z), body(radius), body(mass));
--! only one field
CREATE VIRTUAL TABLE bad USING spatial("the ""place"""(y, z) body);
--! body

-- What it reads stays for as long as it does.
DROP TABLE rock;
--!
BEGIN;
DROP TABLE rocks;
DROP TABLE rock;
ROLLBACK;
ALTER TABLE rocks RENAME TO stones;
SELECT ecs_alter('body', 'mass REAL, radius FLOAT32');
SELECT count(*) FROM ecs_overlaps('stones');
--> 1

-- The host database and a snapshot both keep the declaration.
SELECT ecs_save('snapshot.db');
--@ open space.db
SELECT b - a, distance FROM ecs_overlaps('stones');
--> 1|4.0
--@ open :memory:
SELECT ecs_load('snapshot.db');
SELECT b - a, distance, ecs_check() FROM ecs_overlaps('stones');
--> 1|4.0|ok
