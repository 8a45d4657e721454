"""Each fault of the disk or the log, from the start and in mid-run, under each way of running the station."""

import logging
import os
import random
import shutil
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import count, product
from pathlib import Path

from pymodbus.exceptions import ModbusException

from harness.camera import CAMERA
from harness.loopback import is_listening
from harness.plc import Plc, Registers
from harness.waiting import PATIENCE_S, wait_for
from pcb_inspector.gui.inspect.state import Way
from pcb_inspector.store.log import Log, log_path
from stress.checks import check_log, query, require, stray_evidence
from stress.children import Child, Work, command
from stress.rig import RECIPE, Rig
from stress.window import run_window

BOARDS = 400  # far more than a run gets through before it meets the fault
_BOARDS_BEFORE = 3


@contextmanager
def full_disk(home: Path, chance: random.Random) -> Iterator[None]:
    """Up to a board's worth of room is left, so that it is not always the same write that fails."""
    with (home.parent / "ballast").open("wb", buffering=0) as ballast:
        room = chance.randrange(0, 100_000, 4096)
        with suppress(OSError):
            while True:
                ballast.write(bytes(2**20))
        ballast.truncate(ballast.tell() - room)
    yield
    Path(ballast.name).unlink()


@contextmanager
def read_only_folder(home: Path, _: random.Random) -> Iterator[None]:
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    yield
    subprocess.run(["chmod", "-R", "u+w", home], check=True)


@contextmanager
def read_only_disk(home: Path, _: random.Random) -> Iterator[None]:
    subprocess.run(["mount", "-o", "remount,ro", home.parent], check=True)
    yield
    subprocess.run(["mount", "-o", "remount,rw", home.parent], check=True)


@contextmanager
def locked_log(*_: object) -> Iterator[None]:
    with closing(sqlite3.connect(log_path(), timeout=PATIENCE_S)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def deleted_log(home: Path, _: random.Random) -> Iterator[None]:
    """It comes back afterwards, to show what was recorded until then."""
    (spare := home.parent / "spare").hardlink_to(log_path())
    log_path().unlink()
    yield
    spare.replace(log_path())


Fault = Callable[[Path, random.Random], AbstractContextManager[None]]
START, MID_RUN = "from the start", "in mid-run"
# With the words that must be in the message. Linux makes no disk read-only under an open file.
FAULTS: list[tuple[Fault, str, str]] = [
    (full_disk, MID_RUN, "disk is full"),
    (full_disk, START, "disk is full"),
    (read_only_folder, MID_RUN, "folder is read-only"),
    (read_only_folder, START, "folder is read-only"),
    (read_only_disk, START, "folder is read-only"),
    (deleted_log, MID_RUN, "deleted"),
    (locked_log, MID_RUN, "locked"),
    (locked_log, START, "locked"),
]
WAYS = ("command line with PLC", "window", "command line", "window with PLC")


def run(folder: Path, cases: int, seed: int) -> None:
    logging.getLogger("pymodbus").disabled = logging.getLogger("pymodbus.logging").disabled = True
    rig, chance = Rig(folder, seed), random.Random(seed)
    lot, one = rig.lot("lot", BOARDS), rig.lot("one", 1)
    (disk := folder / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "stress", disk], check=True)
    works: dict[str, Work] = {
        "command line": command("inspect", lot, "--recipe", RECIPE, "--json"),
        "window": partial(run_window, Way.REPLAY, lot, BOARDS),
        "command line with PLC": command("inspect", "--camera", CAMERA, "--recipe", RECIPE, "--json"),
        "window with PLC": partial(run_window, Way.CAMERA, CAMERA, BOARDS),
    }
    for (fault, moment, words), way in list(product(FAULTS, WAYS))[:cases]:
        case, plc = f"{fault.__name__.replace('_', ' ')} {moment}, {way}", Plc() if "PLC" in way else None
        rig.new_home(disk / "data", plc=plc.settings if plc else {})
        if chance.random() < 0.5 or fault is locked_log:
            Log().close()
        with ExitStack() as faulty:
            strike = partial(faulty.enter_context, fault(rig.home, chance))
            if moment == START:
                strike()
            child = Child(rig, works[way])
            answers = _see_through(child, strike if moment == MID_RUN else None, plc)
        require(child.wait() == 2 and "Traceback" not in child.notes, f"{case}: it did not stop well: {child.notes}")
        require(words in child.notes, f"{case}: the message does not name the cause: {child.notes}")
        following = Child(rig, command("inspect", one, "--recipe", RECIPE, "--json")).succeed(1)
        check_log([*child.told, *following])
        recorded = dict(query("SELECT id, verdict FROM inspections"))
        require(all(recorded.get(record) == "OK" for record in answers), f"{case}: the PLC got an unrecorded OK")
        require(not stray_evidence(), f"{case}: evidence without a record is left")
        message = child.notes.splitlines()[-1].replace(f"{disk}{os.sep}", "")
        print(f"{case}: {len(child.told)} verdicts, then\n    {message}", flush=True)
        shutil.rmtree(rig.home)
    subprocess.run(["umount", disk], check=True)


def _see_through(child: Child, strike: Callable[[], object] | None, plc: Plc | None) -> list[int]:
    """Strikes after a few boards, and waits for the end. Returns the record of each board that the PLC released."""
    released = []
    if plc:
        for number, answer in enumerate(_cycles(child, plc), start=1):
            if answer.ok:
                released.append(answer.record_id)
            if strike and number == _BOARDS_BEFORE:
                strike()
            require(number < BOARDS, "the line goes on in spite of the fault")
        require(released or not strike, "the PLC released no board before the fault, so this case proves nothing")
    elif strike:
        wait_for(lambda: len(child.told) >= _BOARDS_BEFORE or not child.process.is_alive(), "the first boards")
        strike()
    child.wait()
    require(len(child.told) < BOARDS, "the run went on in spite of the fault")
    require(not strike or len(child.told) >= _BOARDS_BEFORE, f"the run stopped before the fault: {child.notes}")
    return released


def _cycles(station: Child, plc: Plc) -> Iterator[Registers]:
    """Yields the answer to each board, until the connection ends."""
    wait_for(lambda: not station.process.is_alive() or is_listening(plc.port), "the station to listen")
    with closing(plc), suppress(ModbusException, OSError):
        for number in count(1):
            plc.await_ready()
            plc.write(number)
            yield plc.await_answer(number)  # before the trigger is cleared, which may fail
            plc.write(0)
