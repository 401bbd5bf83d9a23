"""Saves, loads, imports and reopens a world, and prints what each step leaves."""
import sqlite3

import sqlite_ecs


def connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None)
    sqlite_ecs.load(db)
    return db


def show(db: sqlite3.Connection, step: str, sql: str) -> None:
    db.execute(sql).fetchall()
    count, total = db.execute("SELECT count(*), sum(x) FROM position").fetchone()
    print(f"{step}: {count} at {total:g}")


game = connect("python-game.db")
game.executescript("""
    CREATE VIRTUAL TABLE position USING component(x REAL);
    CREATE VIRTUAL TABLE rock USING template(position);
    INSERT INTO rock(position_x) SELECT value FROM generate_series(1, 4);
    INSERT INTO ecs_systems(name, sql) VALUES ('move', 'UPDATE position SET x = x + :dt');
""")
show(game, "ticked", "SELECT ecs_tick(1)")
show(game, "saved", "SELECT ecs_save('python-save.db')")
game.close()

game = connect("python-game.db")
show(game, "reopened", "SELECT ecs_tick(1)")
game.close()

game = connect(":memory:")
show(game, "loaded", "SELECT ecs_load('python-save.db')")
show(game, "imported", "SELECT ecs_import('python-save.db')")
show(game, "ticked", "SELECT ecs_tick(1)")
game.close()
