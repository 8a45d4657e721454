"""The card that every chart stands on."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from pcb_inspector.gui.widgets.controls import Label, ShortenedLabel, column, row


class Chart(QFrame):
    """A title with the total beside it, the drawing or the reason why there is none, and a line of figures."""

    def __init__(self, title: str, drawing: QWidget, nothing: str) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.total = ShortenedLabel(role="muted")
        self.total.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.reading = ShortenedLabel()
        self.nothing = Label(nothing, "muted", wrap=True)
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        drawing.setAccessibleName(title)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.nothing)
        self._pages.addWidget(drawing)
        heading = row(Label(title, "strong"), self.total, grow=self.total)
        layout = column(heading, self._pages, self.reading, grow=self._pages, margin_px=10)
        layout.setSpacing(4)
        self.setLayout(layout)

    def show_drawing(self, total: str | None, reading: str = "") -> None:
        """With no total there is nothing to draw."""
        self._pages.setCurrentIndex(total is not None)
        self.total.set_text(total or "")
        self.reading.set_text(reading)


def still_plot(**axes: pg.AxisItem) -> pg.PlotWidget:
    """The filters choose what is shown, so the mouse moves nothing."""
    plot = pg.PlotWidget(axisItems=axes, enableMenu=False)
    plot.setMouseEnabled(x=False, y=False)
    plot.hideButtons()
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return plot
