"""The slider, the zoom and panning."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks import desk
from benchmarks.table import Table, ms, spread
from benchmarks.work import Work
from harness.window import wait
from pcb_inspector.gui.widgets.board_view import BoardView
from pcb_inspector.gui.widgets.threshold_bar import ThresholdBar

_STEP_S = 0.033
_ZOOMS = 10


def measure(work: Work) -> Iterator[Table]:
    table = Table(
        "Slider, zoom and pan",
        f"From a step to the end of its painting, in software, in a window of {desk.SCREEN[0]} x {desk.SCREEN[1]}: the "
        f"median, and the 95th percentile, whose target is {ms(_STEP_S)}. The zoom goes from the whole board down to "
        "single pixels and back, with a pan at each step. Review shows four pictures at once.",
        ["Frame", "Defects", "Workspace", "Slider", "Zoom", "Pan"],
    )
    for size, name in (*((size, "bad") for size in work.ends), (work.large, "riddled")):
        recipe, (board,) = work.recipe(size), work.boards(size, name)
        with desk.open_window() as window:
            desk.operate(window, recipe, board.parent)
            station = window.inspect
            assert station.run.shown is not None
            row = (f"{size:g} MP", str(len(station.run.shown.inspection.calls)))
            table.add(*row, "Operate", *_steps(work, station.viewer.view, station.threshold))
            desk.review(window, recipe, work.distinct_lot([board], 1))
            wait(lambda: window.review.comparison.look.pictures)
            table.add(*row, "Review", *_steps(work, window.review.comparison.board, window.review.threshold))
    yield table


def _steps(work: Work, view: BoardView, threshold: ThresholdBar) -> Iterator[str]:
    def timed(step: Callable[[], object]) -> float:
        return desk.painted_s(step, view.canvas.viewport())

    def pan() -> None:
        view.plane.translateBy(x=view.in_view().width() / 50, y=view.in_view().height() / 50)
        view.plane.sigRangeChangedManually.emit([True, True])  # as a drag does, so that linked views follow

    timed(view.canvas.viewport().update)
    start = threshold.slider.value()
    slides = [timed(partial(threshold.slider.setValue, start - step)) for step in range(1, 1 + work.many(40))]
    zooms, pans = [], []
    deepest = min(work.many(_ZOOMS), int(np.log(view.in_view().width() / 40) / np.log(1.5)))
    for zoom in [view.zoom_in] * deepest + [view.zoom_out] * deepest:
        zooms.append(timed(zoom))
        pans.append(timed(pan))
    yield from (spread(steps_s, _STEP_S) for steps_s in (slides, zooms, pans))
