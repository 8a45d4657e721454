"""`pcb-inspector window` and `pcb-inspector demo`."""

from argparse import Namespace

from pcb_inspector.gui.app import main as open_window


def run_window(options: Namespace) -> int:
    return open_window(options.recipe, options.folder, demo=options.command == "demo", device=options.device)
