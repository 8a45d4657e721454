"""Hears the scanner while a dialog, a menu or a list has the keys."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from pcb_inspector.gui.inspect.scanner import Scanner, is_secret


class DialogScanner(Scanner):
    """Its desk is the main window. A scan presses nothing in that window's dialogs.

    One that goes into a field cannot be told from quick typing, so it stays there and is only overheard.
    """

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if new and new.window() is not self._desk:
            new.installEventFilter(self)

    def _keeps_ending(self, field: QWidget) -> bool:
        # It would save the dialog with a serial number in that field. But a PIN may be a scanned badge.
        return not is_secret(field)

    def _wants(self, event: QKeyEvent) -> bool:
        return not isinstance(event, _PassedOn) and super()._wants(event)

    def _press(self, key: int, text: str) -> None:
        popup = QApplication.activePopupWidget()
        if target := (popup.focusWidget() or popup) if popup else QApplication.focusWidget():
            for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
                QApplication.sendEvent(target, _PassedOn(kind, key, Qt.KeyboardModifier.NoModifier, text))


class _PassedOn(QKeyEvent):
    """A key that was held back, and turned out to be a person's."""
