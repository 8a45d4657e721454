"""Making and managing recipes."""

from pcb_inspector.cli.options.common import Commands, add_command, path


def add_commands(commands: Commands) -> None:
    teach = add_command(commands, "teach", "make a recipe from good boards", "teach:run_teach")
    teach.add_argument("boards", nargs="+", type=path, metavar="GOOD", help="images of good boards, or folders")
    teach.add_argument(
        "--recipe", required=True, metavar="NAME_OR_DIR", help="where to save it; an existing recipe gains a revision"
    )
    teach.add_argument("--quick", action="store_true", help="calibrate the base model in seconds, without training")
    teach.add_argument("--mm-per-px", type=float, metavar="X", help="the images' scale, for sizes in millimetres")
