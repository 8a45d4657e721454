"""A count with its name, large enough to watch while a control is dragged."""

from PySide6.QtWidgets import QFrame

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.controls import STRETCH, Label, ShortenedLabel, column, row


class Figure(QFrame):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.number = Label(role="figure")
        self.detail = ShortenedLabel(role="muted")
        self._symbol = Label()
        self._symbol.setFixedSize(20, 20)
        layout = column(Label(title, "heading"), row(self.number, self._symbol, STRETCH), self.detail, margin_px=10)
        layout.setSpacing(0)
        self.setLayout(layout)

    def show_count(self, count: int | None, detail: str, *, fine: bool | None = None) -> None:
        """None is a count that is not known. `fine` adds a tick or a warning sign."""
        self.show_figure("\u2013" if count is None else str(count), detail, fine=None if count is None else fine)

    def show_figure(self, figure: str, detail: str, *, fine: bool | None = None) -> None:
        self.number.setText(figure)
        self.detail.set_text(detail)
        if fine is None:
            self._symbol.clear()
        else:
            symbol = theme.icon("ok", theme.GOOD) if fine else theme.icon("error", theme.WARNING)
            self._symbol.setPixmap(symbol.pixmap(20, 20))
