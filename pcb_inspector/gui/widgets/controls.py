"""Small building blocks. Every label here shows its text as it is, never as markup."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from pcb_inspector.gui import theme
from pcb_inspector.gui.words import plain_tooltip

GAP_PX = 8
MARGIN_PX = 10  # round a workspace
STRETCH = None  # in a row or a column: the empty space that takes what is left


class Label(QLabel):
    """`role` picks a rule of the theme."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)

    def set_role(self, role: str) -> None:
        if role != self.property("role"):
            self.setProperty("role", role)
            self.style().polish(self)
            QCoreApplication.sendEvent(self, QEvent(QEvent.Type.StyleChange))  # for the new rule's padding

    def minimumSizeHint(self) -> QSize:
        # A path has no place to wrap at, and must not widen the window.
        return QSize(0, self.heightForWidth(self.width())) if self.wordWrap() else super().minimumSizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.wordWrap() and event.size().width() != event.oldSize().width():
            self.updateGeometry()  # on a small screen its further lines must scroll, not squash its neighbours


class ShortenedLabel(Label):
    """One line that loses its middle when there is no room. The tooltip has all of it."""

    def set_text(self, text: str, tooltip: str | None = None) -> None:
        self.setText(text)
        self.setToolTip(plain_tooltip(tooltip or text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, room.width())
            painter.drawText(room, self.alignment() | Qt.TextFlag.TextSingleLine, text)


def action(owner: QWidget, text: str, keys: str, slot: Callable[[], object], icon: str = "") -> QAction:
    """A command that its keys, separated by "; ", reach while `owner` is in view."""
    command = QAction(text, owner)
    if keys:
        command.setShortcuts(QKeySequence.listFromString(keys))
        first_key = command.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        command.setToolTip(f"{command.iconText()} ({first_key})")
    if icon:
        command.setIcon(theme.icon(icon))
    command.triggered.connect(slot)
    owner.addAction(command)
    return command


def switch(owner: QWidget, text: str, keys: str, slot: Callable[[], object], *, on: bool) -> QAction:
    command = action(owner, text, keys, slot)
    command.setCheckable(True)
    command.setChecked(on)
    return command


def button(command: QAction, role: str = "", *, icon_only: bool = False, wide: bool = False) -> QToolButton:
    result = QToolButton()
    result.setDefaultAction(command)
    result.setProperty("role", role)
    result.setIconSize(QSize(18, 18))
    if wide:
        result.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    if not icon_only:
        style = Qt.ToolButtonStyle
        result.setToolButtonStyle(
            style.ToolButtonTextOnly if command.icon().isNull() else style.ToolButtonTextBesideIcon
        )
    return result


def confirmed(parent: QWidget, question: str, verb: str) -> bool:
    """No stray scan can say yes: Enter cancels, and the button has no letter, as a standard one would."""
    box = QMessageBox(QMessageBox.Icon.Question, verb, question, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    yes = box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole)
    box.exec()
    box.deleteLater()
    return box.clickedButton() is yes


def panel(layout: QLayout) -> QFrame:
    """A raised card round these parts."""
    frame = QFrame()
    frame.setProperty("role", "panel")
    layout.setContentsMargins(12, 10, 12, 10)
    frame.setLayout(layout)
    return frame


def row(*parts: QWidget | QLayout | None, grow: QWidget | QLayout | None = None, margin_px: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, grow, margin_px)


def column(*parts: QWidget | QLayout | None, grow: QWidget | QLayout | None = None, margin_px: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, grow, margin_px)


def _filled(
    layout: QBoxLayout, parts: tuple[QWidget | QLayout | None, ...], grow: QWidget | QLayout | None, margin_px: int
) -> QBoxLayout:
    layout.setContentsMargins(margin_px, margin_px, margin_px, margin_px)
    layout.setSpacing(GAP_PX)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, int(part is grow))
        else:
            layout.addLayout(part, int(part is grow))
    return layout
