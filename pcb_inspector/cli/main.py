"""The entry point: runs one command, and turns each way of ending into an exit status."""

import io
import os
import sys
import traceback
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from pcb_inspector.cli.arguments import build_parser
from pcb_inspector.cli.terminal import note
from pcb_inspector.errors import InspectorError

FAILED = 2
INTERRUPTED = 130  # as a shell reports SIGINT
PIPE_CLOSED = 141  # and SIGPIPE


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console that lacks a name's script must not end the run
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # it warns of every camera maker's private TIFF tag
    options = build_parser().parse_args(arguments)
    try:
        return _run(options)
    except InspectorError as error:
        note(f"pcb-inspector: {error}")
        return FAILED
    except KeyboardInterrupt:
        note("pcb-inspector: interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        _abandon_output()
        return PIPE_CLOSED
    except OSError as error:  # such as a full disk under the redirected output
        _abandon_output()
        note(f"pcb-inspector: {error}")
        return FAILED
    except Exception:  # left to Python, the status would be 1, which means NG
        traceback.print_exc()
        return FAILED


def _abandon_output() -> None:
    """Python flushes standard output once more as it exits, and would complain if that failed too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run(options: Namespace) -> int:
    """Imports only what the command needs."""
    module, function = options.run.split(":")
    status: int = getattr(import_module(f"pcb_inspector.cli.{module}"), function)(options)
    return status
