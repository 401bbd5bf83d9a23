"""A world from Python. Install the package sqlite-ecs first."""
import sqlite3

import sqlite_ecs

db = sqlite3.connect(":memory:", isolation_level=None)
sqlite_ecs.load(db)
db.executescript("""
    CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);
    CREATE VIRTUAL TABLE velocity USING component(dx FLOAT32, dy FLOAT32);
    CREATE VIRTUAL TABLE bird USING template(position, velocity(dy = 1));
    INSERT INTO ecs_systems(name, sql) VALUES ('fly',
      'UPDATE position SET x = x + v.dx * :dt, y = y + v.dy * :dt
       FROM velocity v WHERE v.entity = position.entity');
""")
db.executemany("INSERT INTO bird(velocity_dx) VALUES (?)", [(speed,) for speed in range(1000)])
db.execute("SELECT ecs_tick(?, ?)", (0.25, 8))

count, farthest = db.execute("SELECT count(*), max(x) FROM position").fetchone()
print(f"{count} birds, the farthest at x = {farthest:g}")
db.close()
