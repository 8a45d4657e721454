"""The real window, with an operator. The tests have their own user, who goes through pytest-qt."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from time import perf_counter

from harness.waiting import LOOK_EVERY_S, PATIENCE_S, Hang
from pcb_inspector.gui.main_window import MainWindow  # loads the runtime before Qt, as the program does

# isort: split

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from pcb_inspector.gui.inspect.state import Board, Origin
from pcb_inspector.gui.theme import apply_theme


@cache
def _application() -> QApplication:
    qInstallMessageHandler(lambda *_: None)  # with no screen, Qt lists what it cannot do
    application = QApplication(["pcb-inspector"])
    apply_theme(application)
    return application


@contextmanager
def open_window(size: tuple[int, int] | None = None) -> Iterator[MainWindow]:
    _application()
    window = MainWindow("cpu")
    try:
        if size:
            window.resize(*size)
        window.show()
        window.activateWindow()
        yield window
    finally:
        window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait(condition: Callable[[], object], patience_s: float = PATIENCE_S) -> float:
    """Runs the event loop until the condition holds. Returns the longest time for which the loop did not turn."""
    loop, tick = QEventLoop(), QTimer(interval=round(1000 * LOOK_EVERY_S), timerType=Qt.TimerType.PreciseTimer)
    tick.timeout.connect(loop.quit)
    tick.start()
    started = turned = perf_counter()
    stall_s = 0.0
    while not condition():
        if turned - started > patience_s:
            raise Hang("the window did not get there")
        loop.exec()
        before, turned = turned, perf_counter()
        stall_s = max(stall_s, turned - before)
    return stall_s


class Operator:
    """Runs a lot in Operate, and lets no NG board hold the screen."""

    def __init__(self, window: MainWindow) -> None:
        self.window, self.desk = window, window.inspect
        self.boards = 0
        self.desk.worker.recorded.connect(self.see)  # the earliest that the window knows of a verdict
        self.desk.worker.handed_over.connect(lambda _: self.desk.verdict.go_on.trigger())

    def see(self, board: Board) -> None:
        self.boards += 1

    def set_up(self, recipe: str | Path, origin: Origin, lot: str) -> None:
        self.desk.worker.open_recipe(recipe)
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
        self.watch_until(done, PATIENCE_S + boards)

    def watch_until(self, condition: Callable[[], object], patience_s: float = PATIENCE_S) -> None:
        """Or until the window shows that it has stopped."""
        wait(lambda: condition() or self.desk.status.fault, patience_s)
