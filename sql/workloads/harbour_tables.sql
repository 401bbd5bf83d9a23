-- Read this before harbour.sql, to keep that game's map and items in the world.
CREATE VIRTUAL TABLE items USING relation(id INTEGER PRIMARY KEY, name TEXT, damage_bonus REAL);
CREATE VIRTUAL TABLE loot_table USING relation(kind TEXT, item INT, weight REAL);
CREATE VIRTUAL TABLE tiles USING grid(tx(128), ty(128), solid INT, dist INT, fx REAL, fy REAL);
CREATE VIRTUAL TABLE leaderboard USING relation(rank INTEGER PRIMARY KEY, tower INT, kills INT);
