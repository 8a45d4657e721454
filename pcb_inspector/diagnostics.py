"""The diagnostic log: starts, faults, tracebacks and crashes, as text. The inspections are in `store.log`.

Nothing may log the environment, the settings or a frame's variables: the PIN and the MES password are there.
"""

import faulthandler
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from concurrent_log_handler import ConcurrentRotatingFileHandler

from pcb_inspector.paths import data_folder

FILE_BYTES = 2_000_000
OLDER_FILES = 5
_QUIET_S = 60  # for which a message is not repeated, or one fault in a loop would push all else out
_LONGEST_CRASH_BYTES = 100_000

_ours = logging.getLogger("pcb_inspector")


def diagnostics_folder() -> Path:
    return data_folder() / "diagnostics"


def diagnostic_log() -> Path:
    return diagnostics_folder() / "pcb-inspector.log"


def crash_file() -> Path:
    """Apart from the log, since it has to stay open, and Windows cannot rotate an open file."""
    return diagnostics_folder() / "crash.txt"


def summary_of(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


@contextmanager
def keeping_diagnostics() -> Iterator[None]:
    """For a program's main thread. A library user's logging is left alone."""
    with ExitStack() as undo:
        undo.callback(_ours.setLevel, _ours.level)
        _ours.setLevel(logging.INFO)
        for logger, handler in ((logging.getLogger(), _SharedFile()), (_ours, _Terminal(logging.WARNING))):
            logger.addHandler(handler)
            undo.callback(handler.close)
            undo.callback(logger.removeHandler, handler)
        with suppress(OSError):
            undo.enter_context(_catching_crashes())
        yield


@contextmanager
def _catching_crashes() -> Iterator[None]:
    diagnostics_folder().mkdir(parents=True, exist_ok=True)
    with crash_file().open("a+b", buffering=0) as file, ExitStack() as undo:
        file.seek(0)
        if stacks := file.read(_LONGEST_CRASH_BYTES):
            when = datetime.fromtimestamp(crash_file().stat().st_mtime)
            _ours.info("an earlier run crashed at %s\n%s", f"{when:%Y-%m-%d %H:%M:%S}", stacks.decode(errors="replace"))
            file.truncate(0)
        if not faulthandler.is_enabled():  # by whoever is debugging
            faulthandler.enable(file)
            undo.callback(faulthandler.disable)
        yield


class _SharedFile(ConcurrentRotatingFileHandler):
    """It is open only while a line is written, under a lock that every process takes."""

    def __init__(self) -> None:
        super().__init__(
            diagnostic_log(), maxBytes=FILE_BYTES, backupCount=OLDER_FILES, encoding="utf-8", keep_file_open=False
        )
        layout = "%(asctime)s %(levelname)s [%(process)d %(threadName)s] %(name)s: %(message)s"
        self.setFormatter(logging.Formatter(layout, "%Y-%m-%d %H:%M:%S %z"))
        self._said: set[tuple[str, str]] = set()
        self._forget_s = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if time.monotonic() > self._forget_s:
            self._said, self._forget_s = set(), time.monotonic() + _QUIET_S
        gist = (f"{record.msg} {record.args}", repr(record.exc_info and record.exc_info[1]))
        if gist not in self._said:
            self._said.add(gist)
            super().emit(record)

    def format(self, record: logging.LogRecord) -> str:
        """Further lines are indented, so that no file name can pass for an entry."""
        return "\n    ".join(super().format(record).splitlines()).encode("utf-8", "backslashreplace").decode()

    def handleError(self, record: logging.LogRecord) -> None:
        """A log that cannot be written stops nothing, and costs no traceback."""
        if record.exc_info:
            _print(self.format(record))


class _Terminal(logging.Handler):
    """Warnings, without their tracebacks."""

    def emit(self, record: logging.LogRecord) -> None:
        _print(record.getMessage())


def _print(text: str) -> None:
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)
