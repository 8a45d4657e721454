"""Gathers the licence texts of whatever went into the bundle."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import distributions
from pathlib import Path

from installer import HERE, ROOT
from pcb_inspector.paths import portable_name

# METADATA is where some packages name the terms of their parts: Qt's wheels hold no other statement.
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|\.dist-info/METADATA$", re.IGNORECASE)
_CODE = {".py", ".pyc", ".pyi"}


def gather(bundled: Iterable[Path], target: Path) -> None:
    """`bundled` are the files as they lie on this computer. Each of their makers gets a folder in `target`."""
    files = {file.resolve() for file in bundled if file.is_absolute()}
    texts = [(ROOT / "LICENSE", Path("PCB Inspector", "LICENSE")), *_of_python(), *_of_packages(files)]
    if sys.platform == "linux":
        texts += _of_debian_packages(files)
    shutil.copytree(HERE / "notices", target, dirs_exist_ok=True)
    for text, name in texts:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(text, target / name)


def _of_python() -> Iterator[tuple[Path, Path]]:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    yield Path(folder, "LICENSE.txt"), Path(f"Python-{sysconfig.get_config_var('py_version')}", "LICENSE.txt")


def _of_packages(files: set[Path]) -> Iterator[tuple[Path, Path]]:
    for package in distributions():
        site, own = Path(str(package.locate_file(""))).resolve(), package.files or []
        if not files.isdisjoint(site / file for file in own):
            texts = [file for file in own if _LICENCE_FILE.search(file.as_posix()) and file.suffix not in _CODE]
            for number, text in enumerate(texts, 1):  # flat, since torch's own paths are too long for Windows
                yield site / text, Path(f"{package.name}-{package.version}", f"{number} {text.parent.name} {text.name}")


def _of_debian_packages(files: set[Path]) -> Iterator[tuple[Path, Path]]:
    # The package database knows a library under /lib or under /usr/lib, which are one folder.
    libraries = [f"*{str(file).removeprefix('/usr')}" for file in files if file.is_relative_to("/usr/lib")]
    if not libraries:
        return
    owners = {line.partition(":")[0] for line in _ask_dpkg("--search", *libraries) if not line.startswith("diversion")}
    for line in _ask_dpkg("--show", "--showformat=${Package} ${Version}\n", *owners):
        name, version = line.split()
        yield Path("/usr/share/doc", name, "copyright"), Path(portable_name(f"{name}-{version}"), "copyright")
    for text in Path("/usr/share/common-licenses").iterdir():  # those files refer to these
        yield text, Path("common-licenses", text.name)


def _ask_dpkg(*arguments: str) -> list[str]:
    return subprocess.run(["dpkg-query", *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
