"""Between numpy arrays and the BLOBs of ecs_pack and ecs_unpack. Only this module needs numpy."""
from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Union

try:
    import numpy as np
    from numpy.typing import ArrayLike, DTypeLike, NDArray
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError("arrays need numpy: pip install 'sqlite-ecs[numpy]'") from missing

# A structured array, or anything that maps names to columns.
Rows = Union[NDArray[Any], Mapping[str, ArrayLike]]

CODES = {"INT64": "<i8", "INT32": "<i4", "INT16": "<i2", "INT8": "|i1", "ENTITY": "<u8",
         "UINT32": "<u4", "UINT16": "<u2", "UINT8": "|u1", "BOOL": "|b1", "FLOAT64": "<f8",
         "FLOAT32": "<f4"}
TYPES = {code: name for name, code in CODES.items()}


def type_of(dtype: np.dtype[Any]) -> str:
    """The type with which ecs_pack writes, and ecs_unpack reads, an item of that dtype."""
    if dtype.kind == "V" and not dtype.names and not dtype.subdtype:
        return f"BYTES({dtype.itemsize})"
    if (code := dtype.newbyteorder("<").str) in TYPES:
        return TYPES[code]
    raise TypeError(f"an array can't hold {dtype}: use integers, float32, float64 or bool")


def code_of(type_name: str) -> str:
    return CODES.get(type_name) or "V" + type_name[len("BYTES("):-1]


@lru_cache(maxsize=256)
def struct_of(columns: tuple[tuple[str, str], ...]) -> np.dtype[Any]:
    """The dtype of a C struct whose members have these names and types."""
    return np.dtype([(name, code_of(type_name)) for name, type_name in columns], align=True)


def columns_of(dtype: DTypeLike) -> tuple[tuple[str, str], ...]:
    """The name and type of each field. A plain dtype is one field with no name."""
    given: np.dtype[Any] = np.dtype(dtype)
    return tuple((name, type_of(given[name])) for name in given.names or ()) or (
        ("", type_of(given)),)


def type_list(columns: Iterable[tuple[str, str]]) -> str:
    """A comma follows each field that has a name, so that it can't stand for several columns."""
    return " ".join(type_name + ("," if name else "") for name, type_name in columns)


def from_blob(blob: bytes, columns: tuple[tuple[str, str], ...]) -> NDArray[Any]:
    """A writable array, which is structured unless its one column has no name."""
    dtype = struct_of(columns) if columns[0][0] else np.dtype(code_of(columns[0][1]))
    return np.frombuffer(bytearray(blob), dtype)


def is_plain(rows: Rows) -> bool:
    return isinstance(rows, np.ndarray) and not rows.dtype.names


def split(rows: Rows) -> dict[str, NDArray[Any]]:
    """The columns by name. Those of a plain array are its own, and are named by number."""
    if not isinstance(rows, np.ndarray):
        if not hasattr(rows, "keys"):
            raise TypeError("the rows must be a numpy array or a dict of columns, "
                            f"not a {type(rows).__name__}")
        return {name: np.asarray(rows[name]) for name in rows}
    if rows.dtype.names:
        return {name: rows[name] for name in rows.dtype.names}
    if rows.ndim not in (1, 2):
        raise ValueError(f"a plain array must have one or two dimensions, not {rows.ndim}")
    return {str(number): column for number, column in enumerate(np.atleast_2d(rows.T))}


def to_blob(rows: Rows) -> tuple[memoryview, tuple[tuple[str, str], ...]]:
    """The rows as C structs, and their columns. An array that has that layout isn't copied."""
    given = split(rows)
    shapes = {column.shape for column in given.values()} - {()}
    if len(shapes) != 1:
        found = ", ".join(f"{name} {column.shape}" for name, column in given.items())
        raise ValueError(f"the columns must be arrays of one shape, or single numbers: {found}")
    columns = tuple((name, type_of(column.dtype)) for name, column in given.items())
    if isinstance(rows, np.ndarray) and rows.dtype == struct_of(columns):
        structs = np.ascontiguousarray(rows)
    else:
        structs = np.zeros(shapes.pop(), struct_of(columns))
        for name, column in given.items():
            structs[name] = column
    return structs.reshape(-1).view(np.uint8).data, columns


def with_declared_ids(columns: Iterable[tuple[str, str]], declared: Iterable[str]) -> str:
    """The types to unpack with. In 64-bit integers, 0 is NULL only if the field is an ENTITY."""
    wide = ("INT64", "ENTITY")
    return ", ".join(given if given not in wide else "ENTITY" if field == "ENTITY" else "INT64"
                     for (_, given), field in zip(columns, declared))


def require_signed_range(rows: Rows, names: Iterable[str]) -> None:
    """Fails if one of these columns of uint64 has a number that SQL would see as negative."""
    for name in names:
        if (largest := np.max(rows[name], initial=0)) >> np.uint64(63):
            raise OverflowError(f"{name} has {largest}, which is too large for a 64-bit integer")
