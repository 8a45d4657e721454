"""The product in processes of its own. They are forked with everything imported, so that a start costs no time."""

import json
import multiprocessing
import os
import sys
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from harness.waiting import PATIENCE_S
from pcb_inspector.cli.main import main
from stress.checks import Verdict, require
from stress.rig import Rig

Work = Callable[[], int]  # gives an exit status; a function of a module, or a partial of one

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    ["stress.children", "stress.window", "onnx"]
    + [f"pcb_inspector.cli.{command}" for command in ("inspect", "live", "recipe", "teach")]
)
_numbers = count()


def command(*arguments: object) -> Work:
    """`pcb-inspector ARGUMENTS`."""
    return partial(main, list(map(str, arguments)))


class Child:
    """Runs from the moment that it is made, in the rig's present data folder. Its output goes to files."""

    def __init__(self, rig: Rig, work: Work) -> None:
        (folder := rig.folder / "output").mkdir(exist_ok=True)
        self._out = folder / f"{next(_numbers)}.out"
        self._err = self._out.with_suffix(".err")
        self._out.touch()
        self._err.touch()
        self.process = PROCESSES.Process(target=_serve, args=(work, rig.home, self._out, self._err), daemon=True)
        self.process.start()

    @property
    def output(self) -> str:
        return self._out.read_text()

    @property
    def notes(self) -> str:
        return self._err.read_text().strip()

    @property
    def told(self) -> list[Verdict]:
        """The verdicts that it has printed or shown so far."""
        return [json.loads(line) for line in self.output.split("\n")[:-1] if line.startswith("{")]

    def wait(self, boards: int = 0) -> int:
        """Its exit status. A run of many boards gets more time."""
        self.process.join(PATIENCE_S + boards)
        status = self.process.exitcode
        require(status is not None, f"a process hangs: {self.notes}")
        return status or 0

    def succeed(self, boards: int = 0) -> list[Verdict]:
        """Waits for it to end well, with so many verdicts. An ERROR among them has the status of a failure."""
        status = self.wait(boards)
        failed = "pcb-inspector:" in self.notes or "Traceback" in self.notes or (status and not boards) or status < 0
        require(not failed, f"a process failed with status {status}: {self.notes}")
        require(len(self.told) == boards, f"{len(self.told)} verdicts for {boards} boards: {self.notes}")
        return self.told


def _serve(work: Work, home: Path, out: Path, err: Path) -> None:
    os.environ["PCB_INSPECTOR_HOME"] = str(home)
    for path, stream in ((out, sys.stdout), (err, sys.stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), stream.fileno())
    sys.exit(work())
