"""Opening the window."""

from pcb_inspector.cli.options.common import Commands, add_command, path


def add_commands(commands: Commands) -> None:
    window = add_command(commands, "window", "open the station's window", "window:run_window")
    window.add_argument("--recipe", metavar="NAME_OR_DIR", help="the recipe to start with")
    window.add_argument("--folder", type=path, metavar="DIR", help="the folder of boards to start with")
    add_command(commands, "demo", "open the window on demo boards", "window:run_window")
