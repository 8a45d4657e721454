#!/usr/bin/env python3
"""Sets PCB Inspector up in .venv when needed, and runs it.

python3 run.py              open the station on demo boards
python3 run.py test [...]   run the tests; further arguments go to pytest
python3 run.py ARGUMENTS    the same as: pcb-inspector ARGUMENTS
"""

from __future__ import annotations  # lets an older Python get as far as being told so

import ctypes
import hashlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
FAILED = 2  # as pcb-inspector itself; 1 would mean NG
NEED_QT = {"window", "demo", "test"}

# What Qt loads, and the Debian or Ubuntu package that has it.
QT_LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
}
# What the tests run, and its package.
TEST_PROGRAMS = {"mosquitto": "mosquitto", "openssl": "openssl", "strace": "strace", "ip": "iproute2"}


class SetupError(Exception):
    """The message says what to do."""


def main(arguments: list[str]) -> int:
    command, *rest = arguments or ["demo"]
    try:
        if sys.version_info < OLDEST_PYTHON:
            raise SetupError("Python 3.11 or newer is needed")
        if sys.platform == "linux" and command in NEED_QT:
            install_qt_libraries()
        if command == "test":
            install_test_programs()
        install_package()
    except (SetupError, OSError) as error:
        note(str(error))
        return FAILED
    except KeyboardInterrupt:
        return 130
    if command == "test":
        os.chdir(ROOT)
        return hand_over(["-m", "pytest", *rest])
    return hand_over(["-P", "-m", "pcb_inspector", command, *rest])  # -P: import nothing from the working folder


def install_package() -> None:
    stamp = VENV / "installed-from"
    recipe = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes() + os.fsencode(ROOT)
    wanted = hashlib.sha256(recipe).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    note("installing into .venv; the first time takes a few minutes")
    if sys.platform == "linux":
        note("PyPI's torch brings several GB of CUDA; docs/install.md says how to take the small CPU build instead")
    if not PYTHON.exists() or not succeeds([PYTHON, "-m", "pip", "--version"]):
        make_environment()
    install = ["-m", "pip", "install", "--disable-pip-version-check", "-c", "constraints.txt", "-e", ".[dev]"]
    if not succeeds([PYTHON, *install]):
        raise SetupError("pip could not install the dependencies; its messages are above")
    stamp.write_text(wanted)


def make_environment() -> None:
    make = [sys.executable, "-m", "venv", "--clear", str(VENV)]
    # Debian and Ubuntu ship Python without the part that makes environments.
    if not (succeeds(make) or (apt_install(["python3-venv"]) and succeeds(make))):
        raise SetupError(f"cannot make {VENV}; on Debian or Ubuntu, install python3-venv")


def install_qt_libraries() -> None:
    missing = {library: package for library, package in QT_LIBRARIES.items() if not can_load(library)}
    if missing and not apt_install(list(missing.values())):
        # Not fatal: a Wayland desktop or an off-screen run needs only some of them.
        note(f"the window may not open without {', '.join(missing)} (on Debian: {' '.join(missing.values())})")


def install_test_programs() -> None:
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])  # where Debian puts servers
    missing = [package for program, package in TEST_PROGRAMS.items() if not shutil.which(program, path=path)]
    if missing and not apt_install(missing):
        note(f"some tests need {', '.join(missing)}")


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def apt_install(packages: list[str]) -> bool:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return False
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if as_root and not shutil.which("sudo"):
        return False
    note(f"installing system packages: {' '.join(packages)}")
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    succeeds([*apt, "update"])  # one dead repository fails this, yet the install may still work
    return succeeds([*apt, "install", "-y", "--no-install-recommends", *packages])


def succeeds(command: Sequence[str | Path]) -> bool:
    """Set-up talks on standard error only, since standard output may be JSON lines."""
    return subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode == 0


def hand_over(arguments: list[str]) -> int:
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no true exec; Ctrl-C is the child's to handle
    return subprocess.call(command)


def note(message: str) -> None:
    print(f"run.py: {message}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
