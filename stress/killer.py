"""Sends a process SIGKILL from within, where it can be aimed at a write and can note what it interrupts."""

import mmap
import os
import signal
import sqlite3
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pcb_inspector
from stress.children import Child, Work

_PACKAGE = Path(pcb_inspector.__file__).parent
_CHANGES = ("os.rename", "os.link", "sqlite3.connect")
_NOTE_BYTES = 200
_PLACES = {
    "creating, migrating or opening the log": ("store/database.py:__init__",),
    "writing evidence, inside the record's transaction": ("store/evidence.py:save_evidence",),
    "committing a transaction": ("store/database.py:writing",),
    "closing the log": ("store/database.py:close",),
    "the rest of recording": ("store/log.py",),
    "writing a recipe's files": ("store/files.py",),
    "the rest of loading or saving a recipe": ("store/recipes.py", "store/archive.py", "store/history.py"),
    "teaching": ("teaching/",),
    "decoding or inspecting": ("inspection/", "autoencoder/", "sources/decode.py"),
}


@dataclass(frozen=True)
class Job:
    name: str
    work: Work
    prepare: Callable[[], object]
    check: Callable[[Child], None]
    share: int = 1  # of the kills


@dataclass(frozen=True)
class Aim:
    step: int  # the write or commit in the data folder that starts the clock, from 1; 0 starts it at once
    delay_s: float


def work_until_killed(work: Work, aim: Aim, note: Path) -> int:
    """The note gets the place of the kill, or else the number of steps that the whole work took."""
    note.write_bytes(b" " * _NOTE_BYTES)
    with note.open("r+b") as file:
        page = mmap.mmap(file.fileno(), 0)  # writing to it lets no other thread move on before the kill
    home, steps, armed = os.environ["PCB_INSPECTOR_HOME"], 0, threading.Event()

    def kill() -> None:
        page.write(_place().encode())
        os.kill(os.getpid(), signal.SIGKILL)

    def kill_later() -> None:
        armed.wait()
        time.sleep(aim.delay_s)
        kill()

    def count_step() -> None:
        nonlocal steps
        steps += 1
        if steps == aim.step:
            armed.set() if aim.delay_s else kill()

    def watch_files(event: str, arguments: tuple[Any, ...]) -> None:
        changes = event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if changes and str(arguments[0]).startswith(home):
            count_step()

    class Watched(sqlite3.Connection):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)
            self.set_trace_callback(lambda sql: count_step() if sql == "COMMIT" else None)

    sys.addaudithook(watch_files)
    sqlite3.connect = partial(sqlite3.connect, factory=Watched)  # type: ignore[assignment]
    threading.Thread(target=kill_later, daemon=True).start()
    if aim.step == 0:
        armed.set()
    status = work()
    page[:] = str(steps).encode().ljust(_NOTE_BYTES)
    return status


def _place() -> str:
    """The most delicate thing that any thread is doing."""
    doing = {
        f"{Path(frame.f_code.co_filename).relative_to(_PACKAGE).as_posix()}:{frame.f_code.co_name}"
        for top in sys._current_frames().values()
        for frame, _ in traceback.walk_stack(top)
        if frame.f_code.co_filename.startswith(str(_PACKAGE))
    }
    for place, prefixes in _PLACES.items():
        if any(each.startswith(prefixes) for each in doing):
            return place
    return "elsewhere"
