"""Judging boards."""

from pcb_inspector.cli.options.common import Commands, add_command, path


def add_commands(commands: Commands) -> None:
    inspect = add_command(
        commands, "inspect", "judge boards, and record each verdict in the log", "inspect:run_inspect"
    )
    inspect.epilog = "Exit status: 0 when all boards are OK, 1 with any NG, 2 with any ERROR or when the run fails."
    inspect.add_argument("boards", nargs="+", type=path, metavar="PATH", help="images, or folders with subfolders")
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
