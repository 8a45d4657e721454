"""What stands in the picture's place when there is none."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QBoxLayout, QFrame, QToolButton

from pcb_inspector.gui.widgets.controls import STRETCH, Label, button, column, row


class MessagePage(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "canvas")
        self.title = Label(role="title", wrap=True)
        self.text = Label(role="muted", wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._symbol = Label()
        for label in (self._symbol, self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._buttons: dict[QAction, QToolButton] = {}
        self._offers = row()
        offers = row(STRETCH, self._offers, STRETCH, margin_px=12)
        self.setLayout(column(STRETCH, self._symbol, self.title, self.text, offers, STRETCH, margin_px=16))

    def set_compact(self, compact: bool) -> None:
        self._offers.setDirection(QBoxLayout.Direction.TopToBottom if compact else QBoxLayout.Direction.LeftToRight)

    def say(self, symbol: QIcon, title: str, text: str = "", offers: Sequence[QAction] = ()) -> None:
        self._symbol.setPixmap(symbol.pixmap(64, 64))
        self.title.setText(title)
        self.text.setText(text)
        for offer in offers:
            if offer not in self._buttons:
                self._buttons[offer] = button(offer)
                self._offers.addWidget(self._buttons[offer])
        for offer, its_button in self._buttons.items():
            its_button.setVisible(offer in offers)
