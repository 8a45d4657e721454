"""The commands and their options. This imports nothing heavy, so that --help is instant."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from pcb_inspector import __version__


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="pcb-inspector",
        description="Optical inspection of circuit boards, taught from good boards alone.",
        epilog="With no command, the window opens.",
    )
    parser.add_argument("--version", action="version", version=f"pcb-inspector {__version__}")
    parser.set_defaults(recipe=None, folder=None, device="auto")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def add_command(name: str, summary: str) -> ArgumentParser:
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        command.add_argument(
            "--device",
            choices=["auto", "cpu", "cuda"],
            default="auto",
            help="where the network runs (default: CUDA when present, else the CPU)",
        )
        return command

    _add_teach_options(add_command("teach", "make a recipe from good boards"))
    _add_inspect_options(add_command("inspect", "judge boards, and record each verdict in the log"))
    window = add_command("window", "open the station's window")
    window.add_argument("--recipe", metavar="NAME_OR_DIR", help="the recipe to start with")
    window.add_argument("--folder", type=_path, metavar="DIR", help="the folder of boards to start with")
    add_command("demo", "open the window on demo boards")
    return parser


def _add_teach_options(teach: ArgumentParser) -> None:
    teach.add_argument("boards", nargs="+", type=_path, metavar="GOOD", help="images of good boards, or folders")
    teach.add_argument(
        "--recipe", required=True, metavar="NAME_OR_DIR", help="where to save it; an existing recipe gains a revision"
    )
    teach.add_argument("--quick", action="store_true", help="calibrate the base model in seconds, without training")
    teach.add_argument("--mm-per-px", type=float, metavar="X", help="the images' scale, for sizes in millimetres")


def _add_inspect_options(inspect: ArgumentParser) -> None:
    inspect.epilog = "Exit status: 0 when all boards are OK, 1 with any NG, 2 with any ERROR or when the run fails."
    inspect.add_argument("boards", nargs="+", type=_path, metavar="PATH", help="images, or folders with subfolders")
    standard = inspect.add_mutually_exclusive_group(required=True)
    standard.add_argument("--recipe", metavar="NAME_OR_DIR", help="a recipe made by teach")
    standard.add_argument(
        "--golden", type=_path, metavar="FILE_OR_FOLDER", help="a golden image, or a folder matched by file name"
    )
    inspect.add_argument("--json", action="store_true", help="print one JSON line for each image, and nothing else")
    inspect.add_argument("--overlays", type=_path, metavar="DIR", help="save pictures with heatmap and calls here")
    inspect.add_argument("--threshold", type=float, metavar="T", help="the score that makes a call, for this run only")
    inspect.add_argument("--mm-per-px", type=float, metavar="X", help="the golden image's scale, for this run only")


def _path(text: str) -> Path:
    if not text:  # an unset shell variable would otherwise mean the working folder
        raise ArgumentTypeError("the path is empty")
    return Path(text)
