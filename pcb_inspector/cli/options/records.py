"""Getting records out of the log."""

from pcb_inspector.cli.options.common import Commands


def add_commands(commands: Commands) -> None:
    pass
