"""The real window, worked as a user would. For its memory:  python -m benchmarks.desk operate|review RECIPE FOLDER"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from time import perf_counter

from pcb_inspector.gui.main_window import MainWindow  # loads the runtime before Qt, as the program does

# isort: split

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QWidget

from pcb_inspector.gui.theme import apply_theme

SCREEN = (1920, 1080)
_TICK_MS = 5
_PATIENCE_S = 180


@cache
def _application() -> QApplication:
    qInstallMessageHandler(lambda *_: None)  # with no screen, Qt lists what it cannot do
    application = QApplication([])
    apply_theme(application)
    return application


@contextmanager
def open_window() -> Iterator[MainWindow]:
    _application()
    window = MainWindow("cpu")
    window.resize(*SCREEN)
    window.show()
    try:
        yield window
    finally:
        window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait(condition: Callable[[], object]) -> float:
    """Runs the event loop until the condition holds. Returns the longest time for which the loop did not turn."""
    loop, tick = QEventLoop(), QTimer(interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
    tick.timeout.connect(loop.quit)
    tick.start()
    turns = [perf_counter()]
    while not condition():
        loop.exec()
        turns.append(perf_counter())
        if turns[-1] - turns[0] > _PATIENCE_S:
            raise TimeoutError("the window did not get there")
    return float(np.diff(turns).max(initial=0))


class _Paints(QObject):
    count = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.count += event.type() == QEvent.Type.Paint
        return False


def painted_s(step: Callable[[], object], widget: QWidget) -> float:
    """From a user's step until the widget, and all else that changed with it, has been painted."""
    paints = _Paints()
    widget.installEventFilter(paints)
    started = perf_counter()
    step()
    while not paints.count:
        QApplication.processEvents()
        if perf_counter() - started > _PATIENCE_S:
            raise TimeoutError("the step painted nothing")
    spent = perf_counter() - started
    widget.removeEventFilter(paints)
    QApplication.processEvents()
    return spent


def operate(window: MainWindow, recipe: Path, folder: Path) -> tuple[list[float], float]:
    """Runs the folder in Operate. Returns when each board was recorded, and the event loop's longest stall."""
    desk, moments = window.inspect, []
    desk.open(recipe, folder, demo=False)
    wait(lambda: desk.status.ready or desk.status.fault)
    desk.worker.recorded.connect(lambda board: moments.append(board.recorded_s))
    desk.controls.start.trigger()
    stall_s = wait(lambda: desk.status.fault or (desk.status.finished and desk.viewer.pictures))
    if desk.status.fault:
        raise RuntimeError(desk.status.fault)
    return moments, stall_s


def review(window: MainWindow, recipe: Path, folder: Path) -> tuple[list[float], float]:
    """As `operate`, in Review."""
    window.go_to("review")
    desk, moments = window.review, []
    wait(lambda: not desk.review.job.busy)
    desk.review.job.delivered.connect(lambda _: moments.append(perf_counter()))
    desk.open([folder], recipe)
    stall_s = wait(lambda: not desk.review.job.busy and not desk.pictures.job.busy)
    if desk.review.faults:
        raise RuntimeError(*desk.review.faults)
    return moments, stall_s


if __name__ == "__main__":
    with open_window() as opened:
        {"operate": operate, "review": review}[sys.argv[1]](opened, *map(Path, sys.argv[2:]))
