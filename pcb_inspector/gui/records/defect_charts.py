"""Which kinds of defect there are, and where on the board they fall."""

from itertools import accumulate

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication

from pcb_inspector.gui import theme
from pcb_inspector.gui.records.chart import Chart, still_plot
from pcb_inspector.gui.records.queries import Figures
from pcb_inspector.gui.widgets.board_view import BoardView
from pcb_inspector.gui.words import kind_words
from pcb_inspector.store.statistics import Rate

_FEWEST_BARS = 5  # room is left for this many, so that a lone bar does not fill the chart
_DOT_PX = (7, 30)  # for one defect, and for the fullest place
_NUMBERED_PLACES = 40


class ParetoChart(Chart):
    def __init__(self) -> None:
        self.plot = still_plot()
        super().__init__(
            QCoreApplication.translate("ParetoChart", "Pareto of kinds"),
            self.plot,
            QCoreApplication.translate("ParetoChart", "There is no defect among these records."),
        )
        self.labels: list[str] = []
        self.plot.invertY()
        self.plot.hideAxis("bottom")
        self.plot.getAxis("left").setStyle(tickLength=0, hideOverlappingLabels=False)
        self.plot.getAxis("left").setTextPen(theme.TEXT)

    def show_figures(self, figures: Figures) -> None:
        kinds = [kind for kind in figures.kinds if kind.share.count]
        amounts = [kind.share.count for kind in kinds]
        self.plot.clear()
        self.labels = [
            self.tr("{0} · cumulative {1:.0f} %").format(kind.share, 100 * so_far / kind.share.of)
            for kind, so_far in zip(kinds, accumulate(amounts), strict=True)
        ]
        if not kinds:
            self.show_drawing(None)
            return
        answers = (
            sum(getattr(kind, name) for kind in figures.kinds) for name in ("real", "unverified", "missed", "false")
        )
        reading = self.tr("Real {0}, unverified {1}, missed {2}. False calls left out: {3}.").format(*answers)
        self.show_drawing(self.tr("Defects: {0}").format(sum(amounts)), reading)
        self.plot.addItem(
            pg.BarGraphItem(x0=0, y=range(len(kinds)), width=amounts, height=0.65, brush=theme.DATA, pen=theme.DATA)
        )
        for place, (amount, text) in enumerate(zip(amounts, self.labels, strict=True)):
            label = pg.TextItem(text, theme.TEXT, anchor=(0, 0.5))
            label.setPos(amount, place)
            self.plot.addItem(label)
        self.plot.getAxis("left").setTicks([[(place, kind_words(kind.kind)) for place, kind in enumerate(kinds)]])
        self.plot.setRange(xRange=(0, 2.7 * amounts[0]), yRange=(-0.6, max(len(kinds), _FEWEST_BARS) - 0.4), padding=0)


class PlacesChart(Chart):
    def __init__(self) -> None:
        self.view = BoardView()
        super().__init__(
            QCoreApplication.translate("PlacesChart", "Where defects fall"),
            self.view,
            QCoreApplication.translate("PlacesChart", "There is no defect among these records."),
        )
        self.view.picture.setOpacity(0.6)  # the dots matter more
        self.dots = pg.ScatterPlotItem(brush=theme.WARNING, pen=pg.mkPen(theme.CANVAS))
        self._numbers = [pg.TextItem(color=theme.CANVAS, anchor=(0.5, 0.5)) for _ in range(_NUMBERED_PLACES)]
        for depth, item in enumerate((self.dots, *self._numbers), start=10):
            item.setZValue(depth)
            self.view.plane.addItem(item, ignoreBounds=True)

    def show_figures(self, figures: Figures) -> None:
        places = figures.places
        if places is None or not places.counts.any():
            self.show_drawing(None)
            return
        width, height = places.golden_size
        self.view.set_picture(figures.golden)
        rows, columns = np.nonzero(places.counts)
        order = np.argsort(places.counts[rows, columns])  # the fullest lie on top
        rows, columns = rows[order], columns[order]
        amounts = places.counts[rows, columns]
        xs, ys = (columns + 0.5) * width / places.counts.shape[1], (rows + 0.5) * height / places.counts.shape[0]
        sizes = np.interp(np.sqrt(amounts), (1, max(np.sqrt(amounts[-1]), 3)), _DOT_PX)
        self.dots.setData(xs, ys, size=sizes)
        for rank, number in enumerate(self._numbers, start=1):
            number.setVisible(rank <= len(amounts) and bool(sizes[-rank] >= 8 + 7 * len(str(amounts[-rank]))))
            if number.isVisible():
                number.setText(str(amounts[-rank]))
                number.setPos(xs[-rank], ys[-rank])
        fullest = Rate(int(amounts[-1]), int(amounts.sum()))
        total = self.tr("{0} · defects: {1}").format(places.standard or self.tr("No recipe"), fullest.of)
        self.show_drawing(total, self.tr("A larger dot is more defects. The fullest place has {0}.").format(fullest))
        self.view.fit()
