"""The real window, with an operator. It prints each verdict, as the command line would."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pcb_inspector.cli.results import print_json
from pcb_inspector.gui.inspect.state import Board, Origin, Way
from pcb_inspector.gui.main_window import MainWindow
from pcb_inspector.gui.theme import VERDICT_COLOURS, apply_theme
from pcb_inspector.inspection.values import Verdict
from stress.checks import require
from stress.rig import RECIPE

# isort: split

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

_POLL_MS = 50


class Operator:
    def __init__(self, window: MainWindow) -> None:
        self.window, self.desk = window, window.inspect
        self.boards = 0
        self.desk.worker.recorded.connect(self._tell)  # the earliest that the window knows of a verdict
        self.desk.worker.handed_over.connect(lambda _: self.desk.verdict.go_on.trigger())

    def set_up(self, origin: Origin, lot: str) -> None:
        self.desk.worker.open_recipe(RECIPE)
        self.desk.worker.open_origin(origin)
        self.desk.worker.open_lot(lot, "Shift A")
        self.watch_until(lambda: self.desk.status.ready and self.desk.status.lot)

    def run(self, boards: int, meanwhile: Callable[[], object] = lambda: None) -> None:
        """Starts, and returns once so many more boards have a verdict, or at a fault."""
        goal = self.boards + boards

        def done() -> bool:
            meanwhile()
            return self.boards >= goal

        if not self.desk.status.fault:
            self.desk.controls.start.trigger()
        self.watch_until(done)

    def watch_until(self, condition: Callable[[], object]) -> None:
        """Or until the window shows that it has stopped."""
        loop, poll = QEventLoop(), QTimer(interval=_POLL_MS)
        poll.timeout.connect(loop.quit)
        poll.start()
        while not (condition() or self.desk.status.fault):
            loop.exec()

    def exit_status(self) -> int:
        """Notes a fault as the window shows it."""
        if not self.desk.status.fault:
            return 0
        lit = self.desk.verdict.banner.grab().toImage().pixelColor(12, 12).name()
        require(lit != VERDICT_COLOURS[Verdict.OK], "the window still shows a green OK after it has stopped")
        require(self.desk.fault.isVisible() and not self.desk.status.running, "the window hides that it has stopped")
        print(f"pcb-inspector: {self.desk.fault.text()}", file=sys.stderr)
        return 2

    def _tell(self, board: Board) -> None:
        self.boards += 1
        print_json(board.inspection, None, in_production=True)


@contextmanager
def operator() -> Iterator[Operator]:
    application = QApplication(["pcb-inspector"])
    apply_theme(application)
    window = MainWindow()
    try:
        window.show()
        window.activateWindow()
        yield Operator(window)
    finally:
        window.close()


def run_window(way: Way, place: object, boards: int, lot: str = "L1") -> int:
    with operator() as user:
        user.set_up(Origin(way, str(place)), lot)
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
        print("Saved", flush=True)
        return user.exit_status()
