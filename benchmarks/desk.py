"""The window, worked as a user would. In a process of its own:  python -m benchmarks.desk WAY RECIPE FOLDER|BOARDS"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

from harness import window as real
from harness.waiting import PATIENCE_S, Hang
from harness.window import Operator, wait
from pcb_inspector.gui.inspect.state import Origin, Way
from pcb_inspector.gui.main_window import MainWindow

# isort: split

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QWidget

SCREEN = (1920, 1080)
_LONGEST_RUN_S = 600  # only bounds a hang

open_window = partial(real.open_window, SCREEN)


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
        if perf_counter() - started > PATIENCE_S:
            raise Hang("the step painted nothing")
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
    stall_s = wait(lambda: desk.status.fault or (desk.status.finished and desk.viewer.pictures), _LONGEST_RUN_S)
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
    stall_s = wait(lambda: not desk.review.job.busy and not desk.pictures.job.busy, _LONGEST_RUN_S)
    if desk.review.faults:
        raise RuntimeError(*desk.review.faults)
    return moments, stall_s


def produce(window: MainWindow, recipe: Path, boards: int) -> None:
    """On the emulated camera, until the PLC has asked for so many boards."""
    from harness.camera import CAMERA  # not at the top: pylon would count in the memory of the other ways

    user = Operator(window)
    user.set_up(recipe, Origin(Way.CAMERA, CAMERA), "L1")
    user.run(boards)
    if user.desk.status.fault:
        raise RuntimeError(user.desk.status.fault)


if __name__ == "__main__":
    way, recipe, what = sys.argv[1:]
    with open_window() as opened:
        if way == "produce":
            produce(opened, Path(recipe), int(what))
        else:
            {"operate": operate, "review": review}[way](opened, Path(recipe), Path(what))
