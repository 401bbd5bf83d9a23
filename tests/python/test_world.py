"""World, apart from its arrays."""
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

from sqlite_ecs import World

GAME = """
CREATE VIRTUAL TABLE position USING component(x REAL, label TEXT);
CREATE VIRTUAL TABLE frozen USING component();
CREATE VIRTUAL TABLE rock USING template(position(x = 1));
INSERT INTO ecs_systems(name, sql) VALUES ('move', 'UPDATE position SET x = x + :dt');
"""


class WorldTest(unittest.TestCase):
    def setUp(self) -> None:
        self.world = World()
        self.addCleanup(self.world.close)
        self.world.define(GAME)
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def xs(self, world: World) -> list[float]:
        return [x for x, in world.query("SELECT x FROM position")]

    def test_entities_and_systems(self) -> None:
        world = self.world
        rock = world.spawn("rock", position={"label": "it's \"é\""}, frozen={}, ecs_name="first")
        world.system("double", "UPDATE position SET x = x * 2", phase="render", every=2)
        self.assertEqual(world.tick(0.5, 2), 2)
        self.assertEqual(world.run("move", 1), 1)
        self.assertEqual(world.get(rock), {"position": {"x": 5, "label": "it's \"é\""},
                                           "frozen": {}, "rock": {}})
        self.assertEqual(world.value("SELECT ecs_entity(?)", "first"), rock)
        world.destroy(rock)
        self.assertIsNone(world.get(rock))
        self.assertIsNone(world.value("SELECT x FROM position"))
        self.assertEqual(world.define(GAME), 1)
        self.assertEqual((world.config("threads", 2), world.config("threads")), (2, 2))

    def test_numpy_scalars_are_numbers(self) -> None:
        rock = self.world.spawn(position={"x": np.float32(0.5)})
        self.world.execute("UPDATE position SET x = x + ?2 + ?3 WHERE entity = ?1",
                           np.uint64(rock), np.int32(2), np.bool_(True))
        self.assertEqual(self.xs(self.world), [3.5])
        with self.assertRaisesRegex(TypeError, "set"):
            self.world.spawn(position={"x": {1}})

    def test_a_failure_names_its_cause_and_changes_nothing(self) -> None:
        self.world.spawn("rock")
        with self.assertRaisesRegex(sqlite3.Error, "position.x.*'far'"):
            self.world.execute("UPDATE position SET x = 7; UPDATE position SET x = ?", "far")
        with self.assertRaisesRegex(sqlite3.Error, "label"):
            self.world.define("CREATE VIRTUAL TABLE position USING component(x REAL)")
        self.assertEqual(self.xs(self.world), [1])
        self.world.define("CREATE VIRTUAL TABLE position USING component(x REAL)",
                          drop_unknown=True)
        self.assertEqual(self.world.query("SELECT * FROM position"), [(1024, 1)])

    def test_transactions_nest(self) -> None:
        world = self.world
        with world.transaction():
            world.spawn("rock")
            with self.assertRaises(KeyError), world.transaction():
                world.tick(5)
                raise KeyError
            world.tick(1)
        self.assertEqual(self.xs(world), [2])
        self.assertFalse(world.db.in_transaction)

    def test_a_commit_that_fails_is_rolled_back(self) -> None:
        path = self.folder / "shared.db"
        db = sqlite3.connect(path, timeout=0)
        self.addCleanup(db.close)
        world = World(db)
        world.define(GAME)
        with World(path) as reader, reader.transaction():
            reader.query("SELECT * FROM sqlite_schema")
            with self.assertRaisesRegex(sqlite3.OperationalError, "locked"), world.transaction():
                world.spawn("rock")
        self.assertEqual((self.xs(world), db.in_transaction), ([], False))

    def test_history_and_files(self) -> None:
        world = self.world
        world.spawn("rock")
        world.checkpoint("start")
        self.assertEqual(world.save(self.folder / "start.db"), 1)
        world.tick(2)
        with World(self.folder / "host.db") as copy:
            copy.load(self.folder / "start.db")
            copy.apply(world.diff("start"))
        with World(self.folder / "host.db") as reopened:
            self.assertEqual((reopened.hash(), self.xs(reopened)), (world.hash(), [3]))
        world.rewind("start")
        world.forget("start")
        self.assertEqual(self.xs(world), [1])
        with self.assertRaisesRegex(sqlite3.Error, "start"):
            world.rewind("start")
        (self.folder / "notes.txt").write_text("This is a text file, and so it is no database.")
        with self.assertRaisesRegex(sqlite3.DatabaseError, "not a database"):
            World(self.folder / "notes.txt")

    def test_a_connection_of_the_callers_keeps_its_settings_and_stays_open(self) -> None:
        db = sqlite3.connect(":memory:")
        self.addCleanup(db.close)
        db.row_factory = lambda cursor, row: {"row": row}
        with World(db) as world:
            world.define(GAME)
            world.system("idle", "SELECT 1")
            world.spawn("rock")
        self.assertFalse(db.in_transaction)
        self.assertEqual(db.execute("SELECT x FROM position").fetchone(), {"row": (1,)})

    def test_only_arrays_need_numpy(self) -> None:
        script = ("import sys; sys.modules['numpy'] = None; from sqlite_ecs import World; "
                  "world = World(); print(world.spawn()); world.read('ecs_entities')")
        result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        self.assertEqual(result.stdout, "1\n")
        self.assertIn("arrays need numpy", result.stderr)
