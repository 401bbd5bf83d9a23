"""The class World. Each method is a call or two of the extension's SQL functions."""
from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, Union

from .extension import load

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from .arrays import Rows

Path = Union[str, "os.PathLike[str]"]


class Column(NamedTuple):
    name: str
    type: str
    is_key: bool
    hidden: bool


def packed(rows: Rows) -> tuple[memoryview, str]:
    """The two arguments of `ecs_unpack` for a numpy array, or for a dict of columns.

        world.execute("DELETE FROM health WHERE entity IN "
                      "(SELECT column1 FROM ecs_unpack(?1, ?2))", *packed(ids))

    A plain array gives one column, or one for each of its own. A uint64 is an ENTITY, so 0 is NULL.
    """
    from . import arrays
    blob, columns = arrays.to_blob(rows)
    return blob, arrays.type_list(columns)


def _plain(value: Any) -> Any:
    """sqlite3 would bind a numpy scalar as a BLOB of its bytes."""
    return value.item() if getattr(value, "shape", None) == () else value


def _json_number(value: Any) -> Any:
    if getattr(value, "shape", None) != ():
        raise TypeError(f"a field can't be set to a {type(value).__name__} here")
    return value.item()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _options(drop_unknown: bool) -> list[str]:
    return ["drop_unknown"] if drop_unknown else []


class World:
    """The entities, tables and systems of one `sqlite3` connection.

    Each method is all or nothing, and a failure raises `sqlite3.Error` with the cause. Where SQL
    takes `values`, they go to `?1`, `?2` and so on, or to each `?` in turn.
    """

    def __init__(self, database: Path | sqlite3.Connection = ":memory:") -> None:
        """Opens a database file and the world in it, or loads the extension into a connection.

        Each commit stores the world in the file. The default is a world in memory alone.
        """
        self._owns_db = not isinstance(database, sqlite3.Connection)
        #: The connection, for any other SQL.
        self.db = (database if isinstance(database, sqlite3.Connection)
                   else sqlite3.connect(database, isolation_level=None))
        try:
            load(self.db)
            self.value("SELECT tick FROM ecs_world")
            if database == ":memory:":
                self.config("sync", "manual")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Frees the world, unless it belongs to a connection that you passed in."""
        if self._owns_db:
            self.db.close()

    def __enter__(self) -> World:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # ---- SQL ----

    def define(self, sql: str, *, drop_unknown: bool = False) -> int:
        """Makes the world's tables, views and systems those of the text, and keeps its rows.

        Returns the number of definitions that changed. With `drop_unknown`, fields may be lost.
        """
        return int(self._call("ecs_define", sql, *_options(drop_unknown)))

    def system(self, name: str, sql: str, *, phase: str = "update", priority: int = 0,
               interval: float | None = None, every: int | None = None) -> None:
        """Adds a system: SQL that runs in each tick, with `:dt`, `:tick` and `:time`."""
        self.execute('INSERT INTO ecs_systems(name, sql, phase, priority, "interval", every) '
                     "VALUES (?, ?, ?, ?, ?, ?)", name, sql, phase, priority, interval, every)

    def execute(self, sql: str, *values: object) -> int:
        """Runs INSERTs, UPDATEs and DELETEs, compiled if possible. Returns the rows changed."""
        return int(self._call("ecs_exec", sql, *values))

    def query(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        """Has SQLite run one statement, and returns its rows. For many rows, use `select`."""
        cursor = self.db.cursor()
        cursor.row_factory = None
        return cursor.execute(sql, [_plain(value) for value in values]).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """Like `query`, but returns the first column of the first row, or None for no rows."""
        rows = self.query(sql, *values)
        return rows[0][0] if rows else None

    def config(self, key: str, value: int | str | None = None) -> Any:
        """Returns a setting, such as "threads" or "seed", after changing it if `value` is given."""
        return self._call("ecs_config", key, *([] if value is None else [value]))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A `with` block whose changes are undone if it raises. Transactions nest."""
        self.db.execute("SAVEPOINT ecs_world")
        try:
            yield
            self.db.execute("RELEASE ecs_world")
        except BaseException:
            if self.db.in_transaction:
                self._roll_back()
            raise

    # ---- Entities and time ----

    def spawn(self, template: str | None = None, /, **components: Mapping[str, Any] | Any) -> int:
        """Spawns an entity, and returns its id: `spawn("rock", position={"x": 1}, frozen={})`.

        `ecs_name`, `ecs_parent` and `ecs_enabled` set the entity's own properties.
        """
        fields = json.dumps(components, allow_nan=False, ensure_ascii=False, default=_json_number)
        return int(self._call("ecs_spawn", template, fields))

    def get(self, entity: int) -> dict[str, Any] | None:
        """Returns the entity's components, each a dict of its fields, or None if it is dead."""
        text = self._call("ecs_json", entity)
        return None if text is None else dict(json.loads(text))

    def destroy(self, entity: int) -> None:
        """Destroys the entity and its descendants. A dead id is no error."""
        self._call("ecs_destroy", entity)

    def tick(self, dt: float, count: int = 1) -> int:
        """Runs `count` ticks of `dt` seconds, and returns the number of the last."""
        return int(self._call("ecs_tick", dt, count))

    def run(self, system: str, dt: float = 0) -> int:
        """Runs one system now, without advancing time. Returns the number of rows changed."""
        return int(self._call("ecs_run", system, dt))

    # ---- Arrays. These need numpy. ----

    def select(self, sql: str, dtype: DTypeLike, *values: object) -> NDArray[Any]:
        """Returns the rows of a SELECT as an array, compiled if possible.

        A structured `dtype` has a field for each column, in order. With a plain one, the array is
        flat: `select("SELECT x, y FROM position", "f4").reshape(-1, 2)`. NULL is NaN in a float
        and 0 in a uint64, which is for ids. Any other value that doesn't fit is an error.
        """
        from . import arrays
        columns = arrays.columns_of(dtype)
        return arrays.from_blob(self._call("ecs_pack", sql, arrays.type_list(columns), *values),
                                columns)

    def read(self, table: str, *names: str) -> NDArray[Any]:
        """Returns a copy of a table as a structured array: `read("position")["x"]`.

        It has the table's key, such as `entity`, and the named columns. By default those are all
        that have a fixed size, which text and blobs have not.
        """
        from . import arrays
        known = self._columns(table)
        sized = [column for column in known if column.type not in ("TEXT", "BLOB")]
        wanted = self._find(table, known, names)
        for column in wanted:
            if column not in sized:
                raise TypeError(f"{table}.{column.name} is {column.type}: read it with query()")
        keys = [column for column in sized if column.is_key and column not in wanted]
        chosen = keys + wanted if names else [column for column in sized if not column.hidden]
        if not chosen:
            raise TypeError(f"{table} has no column of fixed size: read it with query()")
        columns = tuple((column.name, column.type) for column in chosen)
        sql = f"SELECT {', '.join(_quoted(column.name) for column in chosen)} FROM {_quoted(table)}"
        return arrays.from_blob(self._call("ecs_pack", sql, arrays.type_list(columns)), columns)

    def write(self, table: str, rows: Rows) -> int:
        """Updates a table from a structured array, such as `read` gives, or a dict of columns.

        The table's key, such as `entity`, says which row each belongs to. Those that match no row
        are skipped. Returns the number of rows changed.
        """
        known = self._columns(table)
        blob, types, given = self._pack(table, known, rows)
        keys = [column for column in known if column.is_key]
        if not keys:
            raise ValueError(f"{table} has no key to find its rows by: use execute()")
        if not set(keys) < set(given):
            raise ValueError(f"the rows must have {', '.join(key.name for key in keys)}, "
                             f"and at least one other column of {table}")
        sets, tests = [], []
        for number, column in enumerate(given, 1):
            if column.is_key:
                tests.append(f"ecs_row.{_quoted(column.name)} = ecs_new.column{number}")
            else:
                sets.append(f"{_quoted(column.name)} = ecs_new.column{number}")
        return self.execute(f"UPDATE {_quoted(table)} AS ecs_row SET {', '.join(sets)} FROM "
                            f"ecs_unpack(?1, ?2) AS ecs_new WHERE {' AND '.join(tests)}",
                            blob, types)

    def insert(self, table: str, rows: Rows) -> int:
        """Inserts a structured array or a dict of columns, and returns the number of rows.

        In a template, each row spawns an entity: `insert("rock", {"position_x": xs})`. NaN, like a
        column that is left out, gives the field's default.
        """
        blob, types, given = self._pack(table, self._columns(table), rows)
        names = ", ".join(_quoted(column.name) for column in given)
        sources = ", ".join(f"column{number}" for number in range(1, len(given) + 1))
        return self.execute(
            f"INSERT INTO {_quoted(table)}({names}) SELECT {sources} FROM ecs_unpack(?1, ?2)",
            blob, types)

    # ---- Files and history ----

    def save(self, path: Path) -> int:
        """Writes a snapshot, which any SQLite tool can read. Returns the number of entities."""
        return int(self._call("ecs_save", os.fspath(path)))

    def load(self, path: Path, *, drop_unknown: bool = False) -> int:
        """Replaces the state with a snapshot's. Returns the number of entities."""
        return int(self._call("ecs_load", os.fspath(path), *_options(drop_unknown)))

    def hash(self) -> str:
        """Returns 16 hexadecimal digits, which are the same for equal states on any machine."""
        return str(self._call("ecs_hash"))

    def checkpoint(self, name: str) -> None:
        """Keeps the present state in memory, under a name."""
        self._call("ecs_checkpoint", name)

    def rewind(self, name: str) -> None:
        """Goes back to a checkpoint, which stays available."""
        self._call("ecs_rewind", name)

    def forget(self, name: str) -> None:
        """Frees a checkpoint."""
        self._call("ecs_forget", name)

    def diff(self, checkpoint: str) -> bytes:
        """Returns the changes since a checkpoint, for `apply` on a world in that state."""
        return bytes(self._call("ecs_diff", checkpoint))

    def apply(self, diff: bytes) -> None:
        """Applies the changes that `diff` gave."""
        self._call("ecs_apply", diff)

    # ---- Helpers ----

    def _call(self, function: str, *arguments: object) -> Any:
        return self.value(f"SELECT {function}({', '.join('?' * len(arguments))})", *arguments)

    def _roll_back(self) -> None:
        """On a locked file, even the RELEASE of an undone transaction fails."""
        self.db.execute("ROLLBACK TO ecs_world")
        try:
            self.db.execute("RELEASE ecs_world")
        except sqlite3.OperationalError:
            self.db.rollback()

    def _columns(self, table: str) -> list[Column]:
        return [Column(*row) for row in self.query("SELECT * FROM ecs_columns(?)", table)]

    @staticmethod
    def _find(table: str, known: list[Column], names: Iterable[str]) -> list[Column]:
        """Looks names up as SQL does, ignoring the case of ASCII letters."""
        by_name = {column.name.encode().lower(): column for column in known}
        found: list[Column] = []
        for name in names:
            column = by_name.get(name.encode().lower())
            if column is None:
                raise ValueError(f"{table} has no column {name!r}; it has "
                                 f"{', '.join(each.name for each in known if not each.hidden)}")
            if column in found:
                raise ValueError(f"the column {name!r} is given twice")
            found.append(column)
        return found

    def _pack(self, table: str, known: list[Column],
              rows: Rows) -> tuple[memoryview, str, list[Column]]:
        from . import arrays
        if arrays.is_plain(rows):
            raise TypeError("the columns need names: pass a structured array or a dict of columns")
        blob, columns = arrays.to_blob(rows)
        given = self._find(table, known, [name for name, _ in columns])
        arrays.require_signed_range(rows, [
            name for (name, type_name), column in zip(columns, given)
            if type_name == "ENTITY" and column.type != "ENTITY"])
        return blob, arrays.with_declared_ids(columns, [column.type for column in given]), given
