"""The scores of good boards above the axis and of bad boards below it, with a threshold to drag."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.controls import column
from pcb_inspector.inspection.values import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, Floats

# The axis is the score's logarithm. The bar at each end also takes all that lies beyond it.
_STEP = 1 / 16
_EDGES = _STEP * np.arange(-22, 18)
_TICKS = (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10)
_TOP = 1.3  # the tallest bar of each side is 1, since a few bad boards must show beside hundreds of good ones
_BAR_REACH = 2  # a click takes the nearest bar that is at most this many away


def _bar_of(score: float) -> int:
    return int(np.searchsorted(_EDGES[1:-1], math.log10(max(score, 1e-6)), side="right"))


def _spans(edges: Floats, threshold: float, passes: bool) -> tuple[Floats, Floats]:
    """A bar that the threshold cuts is drawn in two parts, each on its own side and wide enough to see."""
    left, right, least = edges, edges + 0.85 * _STEP, 0.4 * _STEP
    if passes:
        return np.minimum(left, threshold - least), np.minimum(right, threshold)
    return np.maximum(left, threshold), np.maximum(right, threshold + least)


class Histogram(QWidget):
    dragged = Signal(float)  # a threshold, in hundredths
    picked = Signal(object)  # the indices of the boards in the bar that was clicked

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Scores of good and bad boards"))
        self._boards: list[tuple[int, float, bool]] = []
        self.plot = pg.PlotWidget(enableMenu=False)
        self.plot.setMouseEnabled(x=False, y=False)
        self.plot.hideButtons()
        self.plot.setXRange(_EDGES[0], _EDGES[-1], padding=0.01)
        self.plot.setYRange(-_TOP, _TOP, padding=0)
        self.plot.getPlotItem().setContentsMargins(0, 6, 8, 2)
        self.plot.getAxis("bottom").setTicks([[(math.log10(tick), f"{tick:g}") for tick in _TICKS]])
        self.plot.setLabel("bottom", self.tr("Score"))
        self.plot.setLabel("left", self.tr("Boards"))
        self.bars = {key: self._add_bars(*key) for key in product((True, False), repeat=2)}
        self.plot.addItem(pg.InfiniteLine(0, angle=0, pen=theme.LINE))
        self._add_title(self.tr("Good boards"), theme.GOOD, _TOP)
        self._add_title(self.tr("Bad boards"), theme.BAD, -_TOP)
        self.line = pg.InfiniteLine(
            movable=True,
            bounds=np.log10([LOWEST_THRESHOLD, HIGHEST_THRESHOLD]).tolist(),
            pen=pg.mkPen(theme.TEXT, width=2),
            hoverPen=pg.mkPen(theme.PREVIEW, width=4),
        )
        self.line.addMarker("<|>", position=0.5, size=12)
        self.line.setCursor(Qt.CursorShape.SizeHorCursor)
        self.plot.addItem(self.line)
        self.setLayout(column(self.plot))
        self.line.sigDragged.connect(self._report_drag)
        self.plot.scene().sigMouseClicked.connect(self._report_click)

    def show_scores(self, boards: Sequence[tuple[float | None, bool]], threshold: float) -> None:
        """Each board's score, or None if it has none, and whether it is good. Those judged wrongly are hatched."""
        self._boards = [(index, score, good) for index, (score, good) in enumerate(boards) if score is not None]
        counts = {key: np.zeros(len(_EDGES) - 1) for key in self.bars}
        for _, score, good in self._boards:
            counts[good, score < threshold][_bar_of(score)] += 1
        ticks = [(0.0, "0")]
        for good, side in ((True, 1), (False, -1)):
            tallest = max(int(max(counts[good, passes].max() for passes in (True, False))), 2)
            ticks += [(side * count / tallest, str(count)) for count in (tallest // 2, tallest)]
            for passes in (True, False):
                filled = counts[good, passes] > 0
                left, right = _spans(_EDGES[:-1][filled], math.log10(threshold), passes)
                self.bars[good, passes].setOpts(x0=left, x1=right, height=side * counts[good, passes][filled] / tallest)
        self.plot.getAxis("left").setTicks([ticks])
        if not self.line.moving:
            with QSignalBlocker(self.line):
                self.line.setValue(math.log10(threshold))

    def _add_bars(self, good: bool, passes: bool) -> pg.BarGraphItem:
        wrong = good != passes
        colour = QColor(theme.WARNING if wrong else theme.GOOD if good else theme.BAD)
        brush = QBrush(colour, Qt.BrushStyle.Dense4Pattern if wrong else Qt.BrushStyle.SolidPattern)
        bars = pg.BarGraphItem(x0=[], x1=[], height=[], brush=brush, pen=colour)
        self.plot.addItem(bars)
        return bars

    def _add_title(self, text: str, colour: str, height: float) -> None:
        title = pg.TextItem(text, colour, anchor=(0, int(height < 0)))
        title.setPos(_EDGES[0], height)
        self.plot.addItem(title, ignoreBounds=True)

    def _report_drag(self) -> None:
        self.dragged.emit(round(10 ** self.line.value(), 2))

    def _report_click(self, event: Any) -> None:
        place = self.plot.getViewBox().mapSceneToView(event.scenePos())
        bars = {index: _bar_of(score) for index, score, good in self._boards if good == (place.y() >= 0)}
        clicked = _bar_of(10 ** place.x())
        nearest = min(bars.values(), key=lambda bar: abs(bar - clicked), default=None)
        if nearest is not None and abs(nearest - clicked) <= _BAR_REACH:
            self.picked.emit([index for index, bar in bars.items() if bar == nearest])
