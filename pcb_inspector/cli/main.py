"""The entry point."""

import io
import os
import sys
from collections.abc import Sequence

from pcb_inspector.cli.arguments import build_parser
from pcb_inspector.cli.terminal import FAILED, note


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console that lacks a name's script must not end the run
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # it warns of every camera maker's private TIFF tag
    arguments = sys.argv[1:] if arguments is None else arguments
    options = build_parser().parse_args(arguments)
    try:
        from pcb_inspector.cli.running import run_command  # not at the top: --help should not wait for it

        return run_command(options, arguments)
    except Exception as error:  # before there is a diagnostic log; left to Python, the status would mean NG
        note(f"pcb-inspector: cannot start: {error}")
        return FAILED
