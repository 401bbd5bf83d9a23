"""Checks the rules of docs/architecture.md on who may use what: check_layout.py [ROOT]

- The picture of the layers lists every folder, and a folder includes only those below it. So the
  includes between folders cannot form a ring.
- A file that looks into a part of sqecs_world includes the header that world.h names for that part.
- Only src/store uses the members and functions of store/page_layout.h, or a mask's array.
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE_FOLDERS = ["src", "src/include", "ext", "ext/include"]
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)


class Source:
    def __init__(self, root: Path, path: Path) -> None:
        text = path.read_text(encoding="utf-8")
        self.name = path.relative_to(root).as_posix()
        self.folder = path.parent.relative_to(root).as_posix()
        self.includes: list[str] = re.findall(r'^# *include "(.+)"', text, re.MULTILINE)
        self.code = COMMENT_OR_STRING.sub("", text)


def read_layers(root: Path) -> list[str]:
    """The folders of the picture, from the top down."""
    page = (root / "docs/architecture.md").read_text(encoding="utf-8")
    picture = page.split("## Layers")[1].split("```")[1]
    return re.findall(r"^\W*((?:src|ext)(?:/\w+)*) ", picture, re.MULTILINE)


def folder_faults(root: Path, sources: list[Source], layers: list[str]) -> Iterator[str]:
    folders = {source.folder for source in sources}
    folders |= {f"{top}/{path.name}" for top in ("src", "ext") for path in (root / top).iterdir()
                if path.is_dir()}
    for folder in sorted(folders - set(layers)):
        yield f"{folder} is missing from the picture in docs/architecture.md"
    for folder in sorted(set(layers) - folders):
        yield f"the picture in docs/architecture.md has {folder}, which does not exist"


def include_faults(root: Path, source: Source, layers: list[str]) -> Iterator[str]:
    above = layers[:layers.index(source.folder)] if source.folder in layers else []
    for name in source.includes:
        found = [root / folder / name for folder in [source.folder, *INCLUDE_FOLDERS]]
        for header in [path.resolve() for path in found if path.exists()][:1]:
            folder = header.parent.relative_to(root).as_posix()
            if folder in above:
                yield (f"{source.name} includes {name}, but {folder} is above {source.folder} in "
                       "docs/architecture.md: give the lower folder a callback instead")


def world_part_faults(root: Path, sources: list[Source]) -> Iterator[str]:
    world = (root / "src/world/world.h").read_text(encoding="utf-8")
    parts = re.findall(r"\*(\w+)(?:\[\w+\])?; +/\* (\w+/\w+\.h) \*/", world)
    for part, header in parts:
        use = re.compile(rf"world\)?->{part}(->|\[)|\*world->{part}\b")
        for source in sources:
            if use.search(source.code) and header not in source.includes \
                    and source.name != f"src/{header}":
                yield f"{source.name} uses world->{part} without including {header}"


def page_layout_faults(root: Path, sources: list[Source]) -> Iterator[str]:
    layout = Source(root, root / "src/store/page_layout.h")
    functions = set(re.findall(r"\b(sqe_page_\w+)\(", layout.code))
    private = re.compile("|".join([
        r"\b\w*page(s\[\w+\])?->\w+",
        r"(->|\.)(mask|loose|packed|settled|shifts|next_spare)\b",
        r"(->|\.)(group|start|full)\[",
        rf"\b({'|'.join(functions)})\b"]))
    for source in sources:
        found = private.search(source.code)
        if found and source.folder != "src/store":
            yield (f"{source.name} has `{found[0]}`, but only src/store knows how a page is laid "
                   "out: use an accessor of store/page.h or store/mask.h")


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else ".").resolve()
    sources = [Source(root, path) for top in ("src", "ext")
               for path in sorted((root / top).rglob("*")) if path.suffix in (".c", ".h", ".inc")]
    layers = read_layers(root)
    faults = [*folder_faults(root, sources, layers),
              *(fault for source in sources for fault in include_faults(root, source, layers)),
              *world_part_faults(root, sources),
              *page_layout_faults(root, sources)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
