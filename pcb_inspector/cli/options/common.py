"""What the groups of commands share."""

from argparse import ArgumentParser, ArgumentTypeError, _SubParsersAction
from pathlib import Path
from typing import TypeAlias

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"


def add_command(commands: Commands, name: str, summary: str, run: str, *, device: bool = True) -> ArgumentParser:
    """`run` is "module:function" within `cli`. It is imported only when the command is given."""
    command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    command.set_defaults(run=run)
    if device:
        command.add_argument(
            "--device",
            choices=["auto", "cpu", "cuda"],
            default="auto",
            help="where the network runs (default: CUDA when present, else the CPU)",
        )
    return command


def path(text: str) -> Path:
    if not text:  # an unset shell variable would otherwise mean the working folder
        raise ArgumentTypeError("the path is empty")
    return Path(text)
