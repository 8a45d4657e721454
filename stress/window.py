"""The window as the stress commands run it. It prints each verdict, as the command line would."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from harness.window import Operator, open_window
from pcb_inspector.cli.results import print_json
from pcb_inspector.gui.inspect.state import Board, Origin, Way
from pcb_inspector.gui.theme import VERDICT_COLOURS
from pcb_inspector.inspection.values import Verdict
from stress.checks import require
from stress.rig import RECIPE


class Witness(Operator):
    def see(self, board: Board) -> None:
        super().see(board)
        print_json(board.inspection, None, in_production=True)

    def exit_status(self) -> int:
        """Notes a fault as the window shows it."""
        if not self.desk.status.fault:
            return 0
        lit = self.desk.verdict.banner.grab().toImage().pixelColor(12, 12).name()
        require(lit != VERDICT_COLOURS[Verdict.OK], "the window still shows a green OK after it has stopped")
        require(self.desk.fault.isVisible() and not self.desk.status.running, "the window hides that it has stopped")
        print(f"pcb-inspector: {self.desk.fault.text()}", file=sys.stderr)
        return 2


@contextmanager
def operator() -> Iterator[Witness]:
    with open_window() as window:
        yield Witness(window)


def run_window(way: Way, place: object, boards: int) -> int:
    with operator() as user:
        user.set_up(RECIPE, Origin(way, str(place)), "L1")
        user.run(boards)
        return user.exit_status()


def apply_threshold() -> int:
    with operator() as user:
        user.desk.worker.open_recipe(RECIPE)
        user.watch_until(lambda: user.desk.status.recipe)
        before = user.desk.status.recipe
        user.desk.threshold.number.setValue(2)
        user.desk.threshold.apply.trigger()
        user.watch_until(lambda: user.desk.status.recipe != before)
        if not user.desk.status.fault:
            print("Saved", flush=True)
        return user.exit_status()
