"""Yield and score drift, period by period. Pointing at a period reads its counts."""

from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication, QPointF, Qt

from pcb_inspector.gui import theme
from pcb_inspector.gui.records.chart import Chart, still_plot
from pcb_inspector.gui.records.queries import Figures
from pcb_inspector.gui.words import score_words
from pcb_inspector.store.statistics import Counts, Period

_MOST_LABELS = 12  # more would run into each other


class _TimeChart(Chart):
    def __init__(self, title: str, nothing: str) -> None:
        self.plot = still_plot(bottom=pg.DateAxisItem())
        super().__init__(title, self.plot, nothing)
        self.plot.showGrid(y=True, alpha=0.15)
        self.plot.getAxis("left").setWidth(42)
        self.plot.getAxis("left").setStyle(maxTickLevel=1)
        self.periods: list[Period] = []
        self._cursor = pg.InfiniteLine(pen=pg.mkPen(theme.LINE, width=2))
        self._cursor.setZValue(-1)
        self.plot.scene().sigMouseMoved.connect(self._point_at)

    def _words(self, counts: Counts) -> str:
        raise NotImplementedError

    def _begin(self, periods: list[Period], total: str) -> None:
        self.periods = periods
        self.plot.clear()
        self.show_drawing(total if periods else None)
        if periods:
            self.plot.addItem(self._cursor)
            self.plot.setXRange(periods[0].start.timestamp(), periods[-1].end.timestamp(), padding=0.02)
            self._read(periods[-1])

    def _line(self, value: Callable[[Counts], float | None], colour: str, **look: object) -> list[float]:
        values = [value(period.counts) or 0 for period in self.periods]
        look = {"pen": pg.mkPen(colour, width=2), "symbolBrush": colour, "symbolPen": None, "symbolSize": 7, **look}
        self.plot.plot(list(map(_middle, self.periods)), values, **look)
        return values

    def _point_at(self, place: QPointF) -> None:
        if self.periods:
            moment = self.plot.getViewBox().mapSceneToView(place).x()
            self._read(min(self.periods, key=lambda period: abs(_middle(period) - moment)))

    def _read(self, period: Period) -> None:
        self._cursor.setValue(_middle(period))
        end = f"{period.end:%H:%M}" if period.end.date() == period.start.date() else f"{period.end:%m-%d %H:%M}"
        self.reading.set_text(f"{period.start:%Y-%m-%d %H:%M} \N{EN DASH} {end}:  {self._words(period.counts)}")


class YieldChart(_TimeChart):
    def __init__(self) -> None:
        super().__init__(
            QCoreApplication.translate("YieldChart", "First-pass yield over time, %"),
            QCoreApplication.translate("YieldChart", "No board among these records is a first attempt with a verdict."),
        )

    def show_figures(self, figures: Figures) -> None:
        self._begin(
            [period for period in figures.periods if period.counts.first_pass.of], str(figures.counts.first_pass)
        )
        percents = self._line(lambda counts: 100 * (counts.first_pass.share or 0), theme.DATA)
        room = max(100 - min(percents, default=0), 5)
        self.plot.setYRange(100 - 1.2 * room, 100 + 0.04 * room, padding=0.02)
        if len(percents) <= _MOST_LABELS:
            for period, percent in zip(self.periods, percents, strict=True):
                rate = period.counts.first_pass
                label = pg.TextItem(f"{rate.count}/{rate.of}", theme.TEXT, anchor=(0.5, 0))
                label.setPos(_middle(period), percent)
                self.plot.addItem(label)

    def _words(self, counts: Counts) -> str:
        return str(counts.first_pass)


class DriftChart(_TimeChart):
    def __init__(self) -> None:
        super().__init__(
            QCoreApplication.translate("DriftChart", "Score drift of OK boards"),
            QCoreApplication.translate("DriftChart", "There is no OK board among these records."),
        )
        self.plot.addLegend(offset=(4, 1), colCount=3, labelTextColor=theme.MUTED, horSpacing=12)

    def show_figures(self, figures: Figures) -> None:
        self._begin([period for period in figures.periods if period.counts.ok], self._words(figures.counts))
        dashed = pg.mkPen(theme.BAD, width=1.5, style=Qt.PenStyle.DashLine)
        values = [
            *self._line(lambda counts: counts.mean_score, theme.DATA, name=self.tr("Mean")),
            *self._line(lambda counts: counts.highest_score, theme.MUTED, name=self.tr("Highest"), symbol="t1"),
            *self._line(lambda c: c.mean_threshold, theme.BAD, name=self.tr("Threshold"), pen=dashed, symbol="_"),
        ]
        self.plot.setYRange(0, 1.35 * max(values, default=1), padding=0.02)  # the legend stands above them

    def _words(self, counts: Counts) -> str:
        scores = (score_words(score or 0) for score in (counts.mean_score, counts.highest_score))
        return self.tr("mean {0}, highest {1}, OK boards: {2}").format(*scores, counts.ok)


def _middle(period: Period) -> float:
    return (period.start.timestamp() + period.end.timestamp()) / 2
