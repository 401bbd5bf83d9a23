"""Finding and loading the extension."""
import sqlite3
from pathlib import Path


def loadable_path() -> str:
    """The path of the extension, for any SQLite binding or the shell's `.load`."""
    return str(next(Path(__file__).parent.glob("ecs.*")))


def load(db: sqlite3.Connection) -> None:
    """Gives the connection a world. Loading of further extensions is left turned off."""
    if not hasattr(db, "enable_load_extension"):
        raise sqlite3.NotSupportedError(
            "this Python was built without SQLite extensions: use one that has them, such as "
            "Debian's or Homebrew's, or build it with --enable-loadable-sqlite-extensions")
    db.enable_load_extension(True)
    try:
        db.load_extension(loadable_path())
    finally:
        db.enable_load_extension(False)
