"""Finding cameras and saving their frames."""

from pcb_inspector.cli.options.common import Commands


def add_commands(commands: Commands) -> None:
    pass
