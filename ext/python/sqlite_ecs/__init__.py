"""sqlite-ecs: an entity-component system that is also a SQLite extension.

`World` is a world with methods for the common calls, and numpy arrays in and out. `load` adds the
extension to a connection of your own.
"""
from importlib.metadata import version

from .extension import load, loadable_path
from .world import World, packed

__all__ = ["World", "load", "loadable_path", "packed"]
__version__ = version("sqlite_ecs")
