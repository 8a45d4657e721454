"""Tells a keyboard-wedge scanner from a person, so that no letter of a serial number is taken for a command."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QApplication, QComboBox, QLineEdit, QWidget

GAP_MS = 100  # a scanner's keys follow each other sooner than this, and a person's commands later

_SHORTEST_CODE = 3  # a quick typist can match a scanner for two keys
_ENDINGS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
_CHORDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier


class Scanner(QObject):
    """Holds back each character typed in `desk` until it is clear whether others follow. GUI thread only.

    A lone one then fires its command. Several that end with Enter or Tab are a scan. Text fields are left alone.
    A menu takes no focus, so one that needs this has to install it as its event filter.
    """

    scanned = Signal(str)
    garbled = Signal(str)  # a scan without its ending: neither a serial nor commands
    overheard = Signal(str)  # a scan that went into a field, as its text; empty if the field hides that
    deafened = Signal()  # a number field or a dialog has the keys, and a scan might not reach the desk

    def __init__(self, desk: QWidget, needed: Callable[[], bool] = lambda: True) -> None:
        super().__init__(desk)
        self._desk, self._needed = desk, needed
        self._typed, self._typed_ms = "", 0  # the latest quick run of characters in a field, and its end
        self._held: list[tuple[int, str]] = []  # key and text
        self._gap = QTimer(self, singleShot=True, interval=GAP_MS)
        # After a stall the gap's timer is overdue, and may fire before the keys that queued up meanwhile.
        self._last_call = QTimer(self, singleShot=True, interval=10)
        self._gap.timeout.connect(self._last_call.start)
        self._last_call.timeout.connect(self._release)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    @property
    def listening(self) -> bool:
        return bool(self._held)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        if not (self._desk.isVisible() and (self._held or self._needed())):
            return False
        if isinstance(watched, QWidget) and _is_field(watched):
            return self._overhear(watched, event) and self._keeps_ending(watched)
        if not self._wants(event):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._take(event)
        event.accept()  # for the ShortcutOverride that comes first, this keeps the key from the shortcuts
        return True

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        # Not a filter on the whole application, which would send every event of every widget through Python.
        window = self._desk.window()  # it gets the keys while nothing has the focus
        (old or window).removeEventFilter(self)
        if within := window.isAncestorOf(new or window):
            (new or window).installEventFilter(self)
        if self._desk.isVisible() and (not within or isinstance(new, QAbstractSpinBox)):
            self.deafened.emit()

    def _overhear(self, field: QWidget, event: QKeyEvent) -> bool:
        """Whether the key ended a scan."""
        if event.type() == QEvent.Type.KeyPress and event.text() and not event.isAutoRepeat():
            typed = self._typed if event.timestamp() - self._typed_ms < GAP_MS else ""
            ended = event.key() in _ENDINGS
            self._typed, self._typed_ms = "" if ended else typed + event.text(), event.timestamp()
            if ended and len(typed) >= _SHORTEST_CODE:
                self.overheard.emit("" if is_secret(field) else typed)
                return True
        return False

    def _keeps_ending(self, field: QWidget) -> bool:
        """Whether an overheard scan's Enter is kept from the field."""
        return False

    def _wants(self, event: QKeyEvent) -> bool:
        if event.isAutoRepeat():
            return bool(self._held)
        if self._held:  # the separators within a code arrive as Ctrl+] or Ctrl+D
            return event.key() in _ENDINGS or event.key() < Qt.Key.Key_Escape
        return bool(event.text()) and event.text().isprintable() and not event.modifiers() & _CHORDS

    def _take(self, event: QKeyEvent) -> None:
        self._last_call.stop()
        self._gap.stop()
        if event.key() in _ENDINGS:
            text = "".join(text for _, text in self._held).strip()
            self._held = []
            if text:
                self.scanned.emit(text)
            return
        if event.text().isprintable() and not event.isAutoRepeat():
            self._held.append((event.key(), event.text()))
        self._gap.start()

    def _release(self) -> None:
        held, self._held = self._held, []
        text = "".join(text for _, text in held)
        if len(held) > 1 and any(character.isalnum() for character in text):
            self.garbled.emit(text)
            return
        for key, character in held:
            self._press(key, character)

    def _press(self, key: int, text: str) -> None:
        menu, focus = QApplication.activePopupWidget(), QApplication.focusWidget()
        every = menu.actions() if menu else self._desk.findChildren(QAction)
        commands = [command for command in every if QKeySequence(key) in command.shortcuts()]
        if command := next(filter(_in_reach, commands), None):
            command.trigger()
        elif key == Qt.Key.Key_Space and not (commands or menu) and isinstance(focus, QAbstractButton):
            focus.click()


def is_secret(field: QWidget) -> bool:
    return isinstance(field, QLineEdit) and field.echoMode() is not QLineEdit.EchoMode.Normal


def _is_field(widget: QObject) -> bool:
    return isinstance(widget, QLineEdit | QAbstractSpinBox) or (isinstance(widget, QComboBox) and widget.isEditable())


def _in_reach(command: QAction) -> bool:
    """As for Qt's own shortcuts: a command of a disabled or hidden widget still calls itself enabled."""
    owner = command.parent()
    return command.isEnabled() and isinstance(owner, QWidget) and owner.isEnabled() and owner.isVisible()
