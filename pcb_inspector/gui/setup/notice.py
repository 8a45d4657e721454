"""One line of news or trouble above a page."""

from PySide6.QtWidgets import QWidget

from pcb_inspector.gui.widgets.controls import Label, action, button, row
from pcb_inspector.gui.words import plain_tooltip, sentence

_MOST_LINES = 4  # the tooltip has the rest


class Notice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.label = Label(role="note", wrap=True)
        close = action(self, self.tr("Dismiss"), "", self.clear, "close")
        self.setLayout(row(self.label, button(close, "quiet", icon_only=True), grow=self.label))
        self.hide()

    def tell(self, text: str) -> None:
        self._show(text, "note")

    def warn(self, text: str) -> None:
        self._show(sentence(text), "fault")

    def clear(self) -> None:
        self._show("", "note")

    def _show(self, text: str, role: str) -> None:
        lines = text.splitlines()
        self.label.setText("\n".join(lines[:_MOST_LINES]) + " …" * (len(lines) > _MOST_LINES))
        self.label.setToolTip(plain_tooltip(text))
        self.label.set_role(role)
        self.setVisible(bool(text))
