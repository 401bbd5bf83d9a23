"""Reads two floats and the id of each entity, and writes them back: as an array, and row by row.

Both ways work on one connection with the default settings, so each write is stored in its database.
"""
import sqlite3
import statistics
import time
from collections.abc import Callable

import numpy as np

from sqlite_ecs import World

ENTITIES = 100_000
TARGET = 60
ROUNDS = 9


def seconds(work: Callable[[], object], repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - start) / repeats


def compare(name: str, as_array: Callable[[], object], by_rows: Callable[[], object]) -> None:
    rounds = [(seconds(as_array, 30), seconds(by_rows, 1)) for _ in range(ROUNDS)]
    ours, theirs = (statistics.median(times) for times in zip(*rounds))
    print(f"{name}: {ours * 1e3:.2f} ms as an array, {theirs * 1e3:.0f} ms row by row: "
          f"{theirs / ours:.0f} times as fast ({'meets' if theirs >= TARGET * ours else 'MISSES'} "
          f"the target of {TARGET})")


def main() -> None:
    world = World(sqlite3.connect(":memory:", isolation_level=None))
    world.define("CREATE VIRTUAL TABLE position USING component(x FLOAT32, y FLOAT32);"
                 "CREATE VIRTUAL TABLE dot USING template(position)")
    x, y = np.random.default_rng(1).random((2, ENTITIES))
    world.insert("dot", {"position_x": x, "position_y": y})

    def fetch_rows() -> list[tuple[int, float, float]]:
        return world.db.execute("SELECT entity, x, y FROM position").fetchall()

    array, rows = world.read("position"), fetch_rows()
    assert array.tolist() == rows

    def write_rows() -> None:
        with world.transaction():
            world.db.executemany("UPDATE position SET x = ?2, y = ?3 WHERE entity = ?1", rows)

    print(f"Python, on SQLite {sqlite3.sqlite_version}:")
    compare("read", lambda: world.read("position"), fetch_rows)
    compare("write", lambda: world.write("position", array), write_rows)


if __name__ == "__main__":
    main()
