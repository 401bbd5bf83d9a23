"""numpy arrays in and out."""
import sqlite3
import unittest
from typing import Any

import numpy as np

from sqlite_ecs import World, packed

TABLES = """
CREATE VIRTUAL TABLE unit USING component(
  team UINT8, x FLOAT32, label TEXT, awake BOOL, gold INT DEFAULT 5, target ENTITY, mark BYTES(3));
CREATE VIRTUAL TABLE soldier USING template(unit);
CREATE VIRTUAL TABLE tile USING grid(x(3), y(2), height INT16);
CREATE VIRTUAL TABLE "odd ""name" USING relation("select" INT PRIMARY KEY, column1 REAL);
CREATE VIRTUAL TABLE log USING relation(line TEXT);
"""


class ArraysTest(unittest.TestCase):
    def setUp(self) -> None:
        self.world = World()
        self.addCleanup(self.world.close)
        self.world.define(TABLES)
        self.world.insert("soldier", {"unit_x": [0.5, 1.5, np.nan], "UNIT_TEAM": 2})

    def column(self, name: str) -> list[Any]:
        return [value for value, in self.world.query(f"SELECT {name} FROM unit")]

    def test_a_table_goes_out_and_comes_back(self) -> None:
        units = self.world.read("unit")
        self.assertEqual(units.dtype.names,
                         ("entity", "team", "x", "awake", "gold", "target", "mark"))
        self.assertEqual(units[1].item(), (1025, 2, 1.5, False, 5, 0, b"\0\0\0"))
        units["x"] += 1
        units["gold"] = [0, 2**62 + 1, -1]
        units["target"][0] = units["entity"][2]
        units["awake"][1] = True
        units["mark"][2] = b"a\0c"
        self.assertEqual(self.world.write("unit", units), 3)
        self.assertEqual(self.world.query("SELECT x, gold, target, awake, mark FROM unit"), [
            (1.5, 0, 1026, 0, b"\0\0\0"), (2.5, 2**62 + 1, None, 1, b"\0\0\0"),
            (1, -1, None, 0, b"a\0c")])

    def test_slices_masks_and_other_layouts_are_written_as_they_look(self) -> None:
        units = self.world.read("Unit", "GOLD", "x")
        self.assertEqual(units.dtype.names, ("entity", "gold", "x"))
        units["gold"] = [1, 2, 3]
        self.assertEqual(self.world.write("unit", units[::-2][["gold", "entity"]]), 2)
        self.assertEqual(self.column("gold"), [1, 5, 3])
        self.assertEqual(self.world.write("unit", units[units["x"] > 9]), 0)
        foreign = np.array([(7, 1025), (8, 99)], [("team", ">i2"), ("entity", ">i8")])
        self.assertEqual(self.world.write("unit", foreign), 1)
        self.assertEqual(self.column("team"), [2, 7, 2])

    def test_zero_is_null_only_in_an_id(self) -> None:
        ids = self.world.read("unit")["entity"]
        self.world.write("unit", {"entity": ids, "gold": ids - ids, "target": [1024, 0, 0]})
        self.assertEqual((self.column("gold"), self.column("target")),
                         ([0, 0, 0], [1024, None, None]))
        with self.assertRaisesRegex(OverflowError, "gold"):
            self.world.write("unit", {"entity": ids, "gold": ids - ids[1]})

    def test_grids_relations_and_templates(self) -> None:
        y, x = np.mgrid[:2, :3]
        self.world.write("tile", {"x": x, "y": y, "height": 10 * y + x})
        self.assertEqual(self.world.read("tile")["height"].reshape(2, 3).tolist(),
                         [[0, 1, 2], [10, 11, 12]])
        self.world.insert('odd "name', {"column1": [0.5, 0.25]})
        self.world.write('odd "name', {"select": [2], "column1": 4})
        self.assertEqual(self.world.read('odd "name').tolist(), [(1, 0.5), (2, 4)])
        self.world.write("soldier", {"entity": [1024], "ecs_enabled": False})
        self.assertEqual(self.world.read("soldier", "ecs_enabled")["ecs_enabled"].tolist(),
                         [False, True, True])

    def test_select_and_packed(self) -> None:
        flat = self.world.select("SELECT x, x / ?1 FROM unit WHERE x > 0", np.float64, 0)
        np.testing.assert_array_equal(flat.reshape(-1, 2), [[0.5, np.nan], [1.5, np.nan]])
        rows = self.world.select("SELECT team, entity FROM unit", [("t", "i1"), ("e", "u8")])
        self.assertEqual(rows.tolist(), [(2, 1024), (2, 1025), (2, 1026)])
        self.assertEqual(self.world.select("SELECT x FROM unit WHERE 0", "f4").shape, (0,))
        self.assertEqual(self.world.query("SELECT column1, column2 FROM ecs_unpack(?, ?)",
                                          *packed(np.arange(4).reshape(2, 2).T)), [(0, 2), (1, 3)])
        self.world.execute("DELETE FROM unit WHERE entity IN "
                           "(SELECT column1 FROM ecs_unpack(?1, ?2))", *packed(rows["e"][1:]))
        self.assertEqual(self.column("entity"), [1024])

    def test_mistakes_are_named_and_change_nothing(self) -> None:
        world = self.world
        ids = [1024, 1025]
        before = world.hash()
        mistakes: list[tuple[type[Exception], str, dict[str, Any]]] = [
            (sqlite3.IntegrityError, "unit.team.*300", {"entity": ids, "team": [1, 300]}),
            (sqlite3.IntegrityError, "unit.x.*NULL", {"entity": ids, "x": [1, np.nan]}),
            (ValueError, "no column 'z'; it has entity, team", {"entity": ids, "z": 1}),
            (ValueError, "must have entity", {"x": [1, 2]}),
            (ValueError, "one other column", {"entity": ids}),
            (ValueError, "given twice", {"entity": ids, "x": 1, "X": 2}),
            (ValueError, r"entity \(2,\), x \(1,\)", {"entity": ids, "x": [1]}),
            (TypeError, "can't hold <U1", {"entity": ids, "label": ["a", "b"]})]
        for kind, words, rows in mistakes:
            with self.subTest(words), self.assertRaisesRegex(kind, words):
                world.write("unit", rows)
        with self.assertRaisesRegex(TypeError, "need names"):
            world.insert("soldier", np.zeros((2, 2)))
        with self.assertRaisesRegex(TypeError, "not a list"):
            packed([1, 2])  # type: ignore[arg-type]
        with self.assertRaisesRegex(ValueError, "log has no key"):
            world.write("log", {"line": [1]})
        with self.assertRaisesRegex(TypeError, "unit.label is TEXT"):
            world.read("unit", "label")
        with self.assertRaisesRegex(TypeError, "no column of fixed size"):
            world.read("log")
        with self.assertRaisesRegex(sqlite3.Error, "missing"):
            world.read("missing")
        with self.assertRaisesRegex(sqlite3.IntegrityError, "0.5 in INT32"):
            world.select("SELECT x FROM unit", "i4")
        with self.assertRaisesRegex(sqlite3.Error, "columns is 2"):
            world.select("SELECT x, team FROM unit", [("x", "f4")])
        self.assertEqual(world.hash(), before)
