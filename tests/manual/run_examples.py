"""Runs the examples of Markdown pages: run_examples.py SHELL BUILD_FOLDER COMPILER PAGE...

A page's `sql` blocks run in order in one sqlite3 shell, in an empty folder that has `build` and
`sql`. After a statement, `--> row` lines give its output and `--! words` its error. A `c` block is
a whole program, which must succeed, or an excerpt of a file in docs/examples. A `cpp` or `cmake`
block is always an excerpt.
"""
import re
import shlex
import sqlite3
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEPARATOR = "@@ next statement @@"
ERROR = re.compile(r"^(Parse error|Runtime error|Error)", re.MULTILINE)


@dataclass
class Statement:
    text: str
    rows: list[str] = field(default_factory=list)
    error_words: list[str] | None = None

    def fault(self, output: str) -> str | None:
        if self.error_words is not None:
            said = all(word.lower() in output.lower() for word in self.error_words)
            good = said and ERROR.search(output) is not None
        else:
            good = not ERROR.search(output) and self.rows in ([], output.splitlines())
        return None if good else f"{self.text}gave:\n{output}"


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def statements(text: str) -> list[Statement]:
    found: list[Statement] = []
    pending = ""
    for line in text.splitlines():
        if line.startswith("--> "):
            found[-1].rows.append(line[4:])
        elif line.startswith("--!"):
            found[-1].error_words = [word.strip() for word in line[3:].split(",")]
        elif pending or (line.strip() and not line.startswith("--")):
            pending += line + "\n"
            if pending.startswith(".") or sqlite3.complete_statement(pending):
                found.append(Statement(pending))
                pending = ""
    if pending:
        raise ValueError(f"an unfinished statement: {pending}")
    return found


def run(command: list[str], folder: Path, text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, input=text, text=True, timeout=300,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def sql_faults(text: str, shell: str, folder: Path) -> list[str]:
    steps = statements(text)
    script = "".join(f".print {SEPARATOR}\n{step.text}" for step in steps)
    result = run([shell, "-batch", "-init", "/dev/null", "-cmd", ".load ./build/ecs"], folder,
                 f"{script}.print {SEPARATOR}\n")
    outputs = result.stdout.split(SEPARATOR + "\n")[1:-1]
    if len(outputs) != len(steps):
        return [f"the shell stopped early:\n{result.stdout[-1000:]}"]
    return [fault for step, output in zip(steps, outputs) if (fault := step.fault(output))]


def unindented(code: str) -> str:
    return "\n".join(line.strip() for line in code.strip().splitlines())


def excerpt_faults(code: str, pattern: str) -> list[str]:
    sources = (ROOT / "docs" / "examples").rglob(pattern)
    if any(unindented(code) in unindented(source.read_text()) for source in sources):
        return []
    return [f"not an excerpt of an example:\n{code}"]


def c_faults(code: str, compiler: str, folder: Path) -> list[str]:
    if "int main(" not in code:
        return excerpt_faults(code, "*.[ch]")
    (folder / "example.c").write_text(code)
    result = run([*shlex.split(compiler), "-std=c11", "-Wall", "-Wextra", "-Wconversion", "-Werror",
                  f"-I{ROOT}/src/include", f"-I{ROOT}/ext/include", "example.c", "build/libsqecs.a",
                  "-lsqlite3", "-lm", "-pthread", "-o", "example"], folder)
    if result.returncode == 0:
        result = run(["./example"], folder)
    return [f"{code}gave:\n{result.stdout}"] if result.returncode else []


def page_results(page: Path, shell: str, build: Path, compiler: str) -> list[list[str]]:
    """The faults of each example: the SQL as a whole, and each other block."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "build").symlink_to(build)
        (folder / "sql").symlink_to(ROOT / "sql")
        sql = "".join(blocks(page, "sql")) if page.suffix == ".md" else page.read_text()
        results = [sql_faults(sql, shell, folder)] if sql else []
        results += [excerpt_faults(code, "*.cpp") for code in blocks(page, "cpp")]
        results += [excerpt_faults(code, "CMakeLists.txt") for code in blocks(page, "cmake")]
        return results + [c_faults(code, compiler, folder) for code in blocks(page, "c")]


def broken_links(page: Path) -> list[str]:
    targets = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", page.read_text())
    return [f"no such file: {target}" for target in targets if not (page.parent / target).exists()]


def main() -> int:
    shell, build, compiler, *pages = sys.argv[1:]
    passed = failed = 0
    for page in map(Path, pages):
        results = page_results(page, shell, Path(build).resolve(), compiler)
        if page.suffix == ".md":
            results.append(broken_links(page))
        for faults in results:
            for fault in faults:
                print(f"{page}: {fault}")
            failed += bool(faults)
            passed += not faults
    print(f"manual: {passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
