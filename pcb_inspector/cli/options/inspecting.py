"""Judging boards, from files or on the line."""

from pcb_inspector.cli.options.cameras import TRIGGERS, add_line, add_producer, positive_count
from pcb_inspector.cli.options.common import Commands, add_command, path


def add_commands(commands: Commands) -> None:
    inspect = add_command(
        commands, "inspect", "judge boards, and record each verdict in the log", "inspect:run_inspect"
    )
    inspect.epilog = "Exit status: 0 when all boards are OK, 1 with any NG, 2 with any ERROR or when the run fails."
    source = inspect.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "boards", nargs="*", default=[], type=path, metavar="PATH", help="images, or folders with subfolders"
    )
    source.add_argument("--camera", metavar="ID", help="run in production on this camera")
    source.add_argument("--watch", type=path, metavar="DIR", help="run in production on each file that arrives here")
    standard = inspect.add_mutually_exclusive_group(required=True)
    standard.add_argument("--recipe", metavar="NAME_OR_DIR", help="a recipe made by teach")
    standard.add_argument(
        "--golden", type=path, metavar="FILE_OR_FOLDER", help="a golden image, or a folder matched by file name"
    )
    standard.add_argument("--model", type=path, metavar="MODEL", help="a trained model that needs no golden image")
    inspect.add_argument("--json", action="store_true", help="print one JSON line for each image, and nothing else")
    inspect.add_argument("--overlays", type=path, metavar="DIR", help="save pictures with heatmap and calls here")
    inspect.add_argument("--threshold", type=float, metavar="T", help="the score that makes a call, for this run only")
    inspect.add_argument("--mm-per-px", type=float, metavar="X", help="the golden image's scale, for this run only")
    inspect.add_argument("--lot", default="", metavar="NAME", help="record the boards under this lot")
    inspect.add_argument("--operator", default="", metavar="NAME", help="and under this operator")
    inspect.add_argument(
        "--count", type=positive_count, metavar="N", help="with --camera or --watch: stop after so many boards"
    )
    inspect.add_argument(
        "--trigger",
        choices=(*TRIGGERS, "key"),
        help="what takes each picture (default: software, at the PLC's request, or with no PLC one after another); "
        "key is Enter, a pedal or a scanned serial number",
    )
    inspect.add_argument("--scanner", action="store_true", help="each line typed is the next board's serial number")
    add_line(inspect)
    add_producer(inspect)

    send = add_command(commands, "send", "send the MES the records that wait for it", "send:run_send", device=False)
    send.epilog = "Exit status: 0 when none is left, 2 otherwise."
