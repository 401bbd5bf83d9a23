"""Joins the sources into sqlite-ecs.c, .h and .hpp: amalgamate.py FOLDER SOURCE..."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE_FOLDERS = [ROOT / name for name in ("src", "src/include", "ext", "ext/include")]
PROJECT_INCLUDE = re.compile(r'#include "(.+)"')

PREAMBLE = """\
/* sqlite-ecs in one file. Compile it as a loadable extension, or into an application with
 * SQLITE_CORE defined. It is generated from the project's sources. */
#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif

/* Fused multiply-adds would make results differ between machines. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#endif

"""


def find_header(name: str) -> Path:
    return next(folder / name for folder in INCLUDE_FOLDERS if (folder / name).exists())


def expand(path: Path, seen: set[Path]) -> Iterator[str]:
    """A header stands once; an .inc file wherever it is included."""
    if path in seen:
        return
    if path.suffix == ".h":
        seen.add(path)
    yield f"/* ---- {path.relative_to(ROOT).as_posix()} ---- */\n"
    for line in path.read_text(encoding="utf-8").splitlines(keepends=True):
        include = PROJECT_INCLUDE.match(line)
        if include:
            yield from expand(find_header(include[1]), seen)
        else:
            yield line


def main() -> None:
    folder = Path(sys.argv[1])
    seen: set[Path] = set()
    header = "".join(expand(find_header("sqecs_sqlite.h"), seen))
    parts = [PREAMBLE, *expand(find_header("sqlite/api.h"), seen), '\n#include "sqlite-ecs.h"\n']
    # A header that a source includes under an #if must not be left to stand only there.
    for source in sorted(sys.argv[2:], key=lambda name: name.endswith("/avx2.c")):
        parts += expand(ROOT / source, seen)
    (folder / "sqlite-ecs.h").write_text(header, encoding="utf-8")
    for_cpp = find_header("sqecs.hpp").read_text(encoding="utf-8")
    (folder / "sqlite-ecs.hpp").write_text(
        PROJECT_INCLUDE.sub('#include "sqlite-ecs.h"', for_cpp), encoding="utf-8")
    (folder / "sqlite-ecs.c").write_text("".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
