"""The strip under the live picture: focus, clipping, and the switch for the ghost."""

from PySide6.QtWidgets import QCheckBox, QProgressBar, QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, button, column, panel, row
from pcb_inspector.sources.camera.meters import MOST_CLIPPED


class MeterBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._best_focus = 0.0
        self.focus = QProgressBar(textVisible=False)
        self.focus.setMinimumWidth(60)
        self.focus.setMaximumWidth(200)
        self.focus_figure = Label(role="strong")
        self.focus_figure.setMinimumWidth(self.fontMetrics().horizontalAdvance(self._focus_words(100)) * 6 // 5)
        self.focus.setToolTip(self.tr("Turn the lens past its sharpest point, then back until this is full"))
        forget = action(self, self.tr("Forget the best focus"), "", self.clear, "restore")
        self._clipping_symbol, self.clipping = Label(), Label()
        self.ghost = QCheckBox(self.tr("Ghost"))
        self.ghost.setChecked(True)
        self.ghost.setToolTip(self.tr("Show the golden board over the picture, to place a board by"))
        focus = (
            Label(self.tr("Focus"), "muted"),
            self.focus,
            self.focus_figure,
            button(forget, "quiet", icon_only=True),
        )
        strip = row(*focus, self._clipping_symbol, self.clipping, STRETCH, self.ghost, grow=self.focus)
        self.setLayout(column(panel(strip)))
        strip.setContentsMargins(12, 4, 12, 4)
        self.clear()

    def show_reading(self, focus: float, clipped_share: float) -> None:
        """No focus figure is good or bad by itself, so it is shown against the best so far."""
        self._best_focus = max(self._best_focus, focus)
        percent = round(100 * focus / self._best_focus) if self._best_focus else 0
        self.focus.setValue(percent)
        self.focus_figure.setText(self._focus_words(percent))
        if clipped_share > MOST_CLIPPED:
            symbol, role = theme.icon("alert-outline", theme.WARNING), "warning"
            words = self.tr("{0:.0f} % overexposed").format(100 * clipped_share)
        else:
            symbol, role, words = theme.icon("check", theme.MUTED), "muted", self.tr("No clipping")
        self._clipping_symbol.setPixmap(symbol.pixmap(18, 18))
        self.clipping.setText(words)
        self.clipping.set_role(role)

    def clear(self) -> None:
        self._best_focus = 0.0
        self.focus.setValue(0)
        for label in (self.focus_figure, self._clipping_symbol, self.clipping):
            label.clear()

    def _focus_words(self, percent: int) -> str:
        return self.tr("{0} % of best").format(percent)
