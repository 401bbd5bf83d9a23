"""Builds the wheel, for pip or as: wheel_backend.py FOLDER EXTENSION

The package holds no Python extension module, so one wheel serves every Python 3.
"""
from __future__ import annotations

import base64
import hashlib
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def write_wheel(folder: Path, extension: Path) -> str:
    header = (ROOT / "src/include/sqecs.h").read_text(encoding="utf-8")
    version = re.findall(r'#define SQECS_VERSION "(.+)"', header)[0]
    tag = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
    info = f"sqlite_ecs-{version}.dist-info"
    files = {
        "sqlite_ecs/__init__.py": (HERE / "sqlite_ecs/__init__.py").read_bytes(),
        "sqlite_ecs/py.typed": b"",
        f"sqlite_ecs/{extension.name}": extension.read_bytes(),
        f"{info}/METADATA": (
            f"Metadata-Version: 2.1\nName: sqlite-ecs\nVersion: {version}\nRequires-Python: >=3.9\n"
            "Summary: An entity-component system that is also a SQLite extension\n").encode(),
        f"{info}/WHEEL": (
            f"Wheel-Version: 1.0\nGenerator: sqlite-ecs\nRoot-Is-Purelib: false\nTag: {tag}\n"
        ).encode(),
    }
    record = "".join(record_line(*file) for file in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel_name = f"sqlite_ecs-{version}-{tag}.whl"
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


if __name__ == "__main__":
    print(write_wheel(Path(sys.argv[1]), Path(sys.argv[2])))
