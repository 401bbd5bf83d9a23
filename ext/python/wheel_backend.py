"""Builds the wheel and the source distribution, for pip or as: wheel_backend.py FOLDER EXTENSION

The package holds no Python extension module, so one wheel serves every Python 3.
"""
from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
VERSION = re.findall(r'#define SQECS_VERSION "(.+)"',
                     (ROOT / "src/include/sqecs.h").read_text(encoding="utf-8"))[0]
RELEASE = f"sqlite_ecs-{VERSION}"
METADATA = (f"Metadata-Version: 2.2\nName: sqlite-ecs\nVersion: {VERSION}\nRequires-Python: >=3.9\n"
            "Summary: An entity-component system that is also a SQLite extension\n"
            'Provides-Extra: numpy\nRequires-Dist: numpy>=1.21; extra == "numpy"\n').encode()
SOURCES = ["Makefile", "README.md", "src/**/*.[ch]", "src/**/*.inc", "ext/**/*.[ch]",
           "ext/python/**/*.py"]


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def write_wheel(folder: Path, extension: Path) -> str:
    tag = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
    info = f"{RELEASE}.dist-info"
    files = {
        **{f"sqlite_ecs/{module.name}": module.read_bytes()
           for module in sorted(HERE.glob("sqlite_ecs/*.py"))},
        "sqlite_ecs/py.typed": b"",
        f"sqlite_ecs/{extension.name}": extension.read_bytes(),
        f"{info}/METADATA": METADATA,
        f"{info}/WHEEL": (
            f"Wheel-Version: 1.0\nGenerator: sqlite-ecs\nRoot-Is-Purelib: false\nTag: {tag}\n"
        ).encode(),
    }
    record = "".join(record_line(*file) for file in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel_name = f"{RELEASE}-{tag}.whl"
    with zipfile.ZipFile(folder / wheel_name, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel_name


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as build:
        subprocess.run(["make", f"-j{os.cpu_count() or 1}", "loadable", f"BUILD={build}"],
                       cwd=ROOT, check=True)
        return write_wheel(Path(wheel_directory), next(Path(build).glob("ecs.*")))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The sources keep their places, so the project file at the top points to this folder."""
    files = {path.relative_to(ROOT).as_posix(): path.read_bytes()
             for pattern in SOURCES for path in sorted(ROOT.glob(pattern))}
    files["PKG-INFO"] = METADATA
    files["pyproject.toml"] = (
        b'[build-system]\nrequires = []\nbuild-backend = "wheel_backend"\n'
        b'backend-path = ["ext/python"]\n')
    sdist_name = f"{RELEASE}.tar.gz"
    with tarfile.open(Path(sdist_directory) / sdist_name, "w:gz") as sdist:
        for name, content in files.items():
            entry = tarfile.TarInfo(f"{RELEASE}/{name}")
            entry.size = len(content)
            sdist.addfile(entry, io.BytesIO(content))
    return sdist_name


if __name__ == "__main__":
    print(build_sdist(sys.argv[1]))
    print(write_wheel(Path(sys.argv[1]), Path(sys.argv[2])))
