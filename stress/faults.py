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

from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException

from pcb_inspector.gui.inspect.state import Way
from pcb_inspector.line.handshake import Register
from pcb_inspector.store.log import Log, log_path
from stress.checks import PATIENCE_S, check_log, query, require, stray_evidence, wait_for
from stress.children import Child, Work, command
from stress.rig import CAMERA, LOOPBACK, RECIPE, Rig
from stress.window import run_window

BOARDS = 400  # far more than a run gets through before it meets the fault
_BOARDS_BEFORE = 3
_PLC_PORT = 1502  # in the command's own network namespace
_PLC_TIMEOUT_S = 15  # for a request that the closing of the connection leaves unanswered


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
        case, on_line = f"{fault.__name__.replace('_', ' ')} {moment}, {way}", "PLC" in way
        rig.new_home(disk / "data", plc={"enabled": on_line, "address": LOOPBACK, "port": _PLC_PORT, "timeout_s": 600})
        if chance.random() < 0.5 or fault is locked_log:
            Log().close()
        with ExitStack() as faulty:
            strike = partial(faulty.enter_context, fault(rig.home, chance))
            if moment == START:
                strike()
            child = Child(rig, works[way])
            answers = _see_through(child, strike if moment == MID_RUN else None, on_line=on_line)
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


def _see_through(child: Child, strike: Callable[[], object] | None, *, on_line: bool) -> list[int]:
    """Strikes after a few boards, and waits for the end. Returns the record of each board that the PLC released."""
    released = []
    if on_line:
        for number, registers in enumerate(_cycles(child), start=1):
            if registers[Register.OK]:
                released.append(registers[Register.RECORD_HIGH] << 16 | registers[Register.RECORD_LOW])
            if strike and number == _BOARDS_BEFORE:
                strike()
            require(number < BOARDS, "the line goes on in spite of the fault")
    elif strike:
        wait_for(lambda: len(child.told) >= _BOARDS_BEFORE or not child.process.is_alive(), "the first boards")
        strike()
    child.wait()
    require(len(child.told) < BOARDS, "the run went on in spite of the fault")
    require(not strike or len(child.told) >= _BOARDS_BEFORE, f"the run stopped before the fault: {child.notes}")
    return released


def _cycles(station: Child) -> Iterator[list[int]]:
    """Plays the PLC until the connection ends. Yields the registers that answer each board."""
    plc = ModbusTcpClient(LOOPBACK, port=_PLC_PORT, timeout=_PLC_TIMEOUT_S, retries=0)
    seen: list[int] = []

    def reads(register: Register, value: int) -> bool:
        seen[:] = plc.read_holding_registers(0, count=len(Register)).registers
        return seen[register] == value

    wait_for(lambda: not station.process.is_alive() or plc.connect(), "the station to listen")
    with closing(plc), suppress(ModbusException, OSError):
        for number in count(1):
            wait_for(partial(reads, Register.READY, 1), "Ready")
            plc.write_register(Register.TRIGGER, number)
            wait_for(partial(reads, Register.ANSWERED, number), "a verdict")
            yield seen
            plc.write_register(Register.TRIGGER, 0)
