"""Runs one command, and turns each way of ending into a message and an exit status."""

import _thread
import logging
import os
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module

from pcb_inspector import __version__
from pcb_inspector.cli.terminal import FAILED, INTERRUPTED, PIPE_CLOSED, note
from pcb_inspector.diagnostics import diagnostic_log, keeping_diagnostics, summary_of
from pcb_inspector.errors import InspectorError

_logger = logging.getLogger(__name__)


def run_command(options: Namespace, arguments: Sequence[str]) -> int:
    with keeping_diagnostics() if options.logged else nullcontext():
        python = sys.version.split()[0]
        _logger.info("PCB Inspector %s starts, with Python %s on %s: %s", __version__, python, sys.platform, arguments)
        status = _status_of(options)
        _logger.info("it ends with status %s", status)
        return status


def _status_of(options: Namespace) -> int:
    try:
        with _failing_with_any_thread():
            module, function = options.run.split(":")  # only what the command needs is imported
            status: int = getattr(import_module(f"pcb_inspector.cli.{module}"), function)(options)
            return status
    except InspectorError as error:
        _tell(str(error))
    except KeyboardInterrupt:
        _tell("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        _abandon_output()
        return PIPE_CLOSED
    except OSError as error:  # such as a full disk under the redirected output
        _abandon_output()
        _logger.info("the system refused", exc_info=error)
        _tell(str(error))
    except Exception as error:  # left to Python, the status would be 1, which means NG
        _logger.info("unexpected error", exc_info=error)
        _tell(f"unexpected error: {summary_of(error)}")
        if options.logged:
            _tell(f"the details are in {diagnostic_log()}, and `pcb-inspector doctor` checks this station")
    return FAILED


@contextmanager
def _failing_with_any_thread() -> Iterator[None]:
    """A thread's death stops the command as Ctrl-C does, and is raised here. The run might wait for it for ever."""
    deaths: list[BaseException] = []

    def stop(death: threading.ExceptHookArgs) -> None:
        deaths.append(death.exc_value or death.exc_type())
        if len(deaths) == 1:
            _thread.interrupt_main()

    usual, threading.excepthook = threading.excepthook, stop
    try:
        yield
    finally:
        threading.excepthook = usual
        if deaths:
            raise deaths[0]


def _tell(message: str) -> None:
    with suppress(OSError):  # the status still tells
        note(f"pcb-inspector: {message}")


def _abandon_output() -> None:
    """Python flushes standard output once more as it exits, and would complain if that failed too."""
    if sys.stdout:  # a program without a console has none
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
