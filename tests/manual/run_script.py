"""Runs a page's examples as one script: run_script.py PAGE LANGUAGE INTERPRETER...

The blocks of that language run in order, in an empty folder. That is made in EXAMPLE_FOLDER if it
is set, so that Node finds the packages there. Comments of the form `--> text` give the lines that
the script must print.
"""
import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from run_examples import blocks

SUFFIXES = {"python": ".py", "js": ".mjs"}


def main() -> int:
    page, language, *interpreter = sys.argv[1:]
    script = "".join(blocks(Path(page), language))
    expected = re.findall(r"(?:#|//) --> (.*)", script)
    with tempfile.TemporaryDirectory(dir=os.environ.get("EXAMPLE_FOLDER")) as folder:
        path = Path(folder, "example" + SUFFIXES[language]).resolve()
        path.write_text(script)
        printed = subprocess.run([*interpreter, path], cwd=folder, text=True, check=True,
                                 stdout=subprocess.PIPE, timeout=300).stdout.splitlines()
    print(*difflib.unified_diff(expected, printed, page, "printed", lineterm=""), sep="\n", end="")
    failed = not expected or printed != expected
    print(f"\n{page}: {int(not failed)} passed, {int(failed)} failed")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
