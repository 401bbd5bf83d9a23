-- The game that the maps in this folder belong to.
CREATE VIRTUAL TABLE terrain USING grid(x(6), y(4), ground INT, ground_flip UINT8, solid BOOL, heat INT DEFAULT 20);
CREATE VIRTUAL TABLE decor USING grid(column(6), row(4), depth(2), tile INT16, tile_flip UINT8);
CREATE VIRTUAL TABLE rules USING singleton(gravity REAL, music TEXT, start ENTITY);
CREATE VIRTUAL TABLE position USING component(x REAL, y REAL);
CREATE VIRTUAL TABLE velocity USING component(x REAL, y REAL);
CREATE VIRTUAL TABLE body USING component(
  width REAL, height REAL, rotation REAL, shape TEXT, gid INT, flip INT, visible BOOL DEFAULT 1);
CREATE VIRTUAL TABLE stats USING component(hp INT16 DEFAULT 10, max_hp INT16, luck REAL, angry BOOL, friend ENTITY);
CREATE VIRTUAL TABLE look USING component(text TEXT, tint TEXT, sound TEXT, mood TEXT, iid TEXT, exit TEXT);
CREATE VIRTUAL TABLE home USING component(x INT, y INT);
CREATE VIRTUAL TABLE lamp USING component(oil INT);
CREATE VIRTUAL TABLE leash USING component(holder ENTITY NOT NULL ON DELETE CASCADE);
CREATE VIRTUAL TABLE boss USING component();
CREATE VIRTUAL TABLE alert USING component();
CREATE VIRTUAL TABLE thing USING template(position, body, look);
CREATE VIRTUAL TABLE cave_bat USING template(thing, velocity, stats, alert);
CREATE VIRTUAL TABLE points USING relation(owner ENTITY, ordinal INT, x REAL, y REAL);
CREATE VIRTUAL TABLE bag USING relation(owner ENTITY, item TEXT, quantity INT DEFAULT 1);
CREATE VIRTUAL TABLE skills USING relation(owner ENTITY, skill TEXT, PRIMARY KEY (owner, skill));
CREATE VIRTUAL TABLE allies USING relation(owner ENTITY, ordinal INT, ally ENTITY, PRIMARY KEY (owner, ordinal));
