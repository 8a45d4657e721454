"""The parser of the whole command line."""

from argparse import ArgumentParser

from pcb_inspector import __version__
from pcb_inspector.cli.options import cameras, care, inspecting, recipes, records, training, window


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="pcb-inspector",
        description="Optical inspection of circuit boards, taught from good boards alone.",
        epilog="With no command, the window opens.",
    )
    parser.add_argument("--version", action="version", version=f"pcb-inspector {__version__}")
    parser.set_defaults(run="window:run_window", recipe=None, folder=None, device="auto", logged=True)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for group in (window, recipes, inspecting, cameras, records, training, care):
        group.add_commands(commands)
    return parser
