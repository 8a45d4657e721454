"""Tells the operator when the process, rather than one board, has gone wrong."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QFrame

from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect.state import Board
from pcb_inspector.gui.widgets.controls import Label, ShortenedLabel, action, button, row
from pcb_inspector.gui.words import kind_words
from pcb_inspector.store.alarms import Alarm, AlarmLimits, Alarms, Cause


class AlarmBar(QFrame):
    """It stays until it is acknowledged, whatever boards follow. The run goes on."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "alarm")
        self.raised: dict[Cause, str] = {}
        self._limits = AlarmLimits()
        self._watches: dict[str, Alarms] = {}  # by recipe: a place means something within one product only
        self.text = ShortenedLabel()
        self.acknowledge = action(self, self.tr("Acknowledge the alarm"), "A", self.reset)
        self.acknowledge.setIconText(self.tr("Acknowledge  (A)"))
        bell = Label()
        bell.setPixmap(theme.icon("bell-ring", theme.CANVAS).pixmap(22, 22))
        layout = row(bell, self.text, button(self.acknowledge), grow=self.text)
        layout.setContentsMargins(10, 3, 3, 3)
        self.setLayout(layout)
        self.reset()

    def set_limits(self, limits: AlarmLimits) -> None:
        if limits != self._limits:
            self._limits, self._watches = limits, {}

    def observe(self, board: Board) -> None:
        alarms = self._watches.setdefault(board.recipe, Alarms(self._limits)).observe(board.inspection)
        if any(alarm.cause not in self.raised for alarm in alarms):
            QApplication.beep()
        if alarms:
            self.raised |= {alarm.cause: self._words(alarm, board) for alarm in alarms}
            self._show()

    def reset(self) -> None:
        """Counts afresh."""
        self.raised, self._watches = {}, {}
        self._show()

    def _show(self) -> None:
        self.text.set_text(self.tr("ALARM: {0}").format("  ".join(self.raised.values())))
        self.acknowledge.setEnabled(bool(self.raised))
        self.setVisible(bool(self.raised))
        self.changed.emit()

    def _words(self, alarm: Alarm, board: Board) -> str:
        if alarm.kind is None:
            return self.tr("{0} NG in a row.").format(alarm.count)
        number = [call.golden_box for call in board.inspection.calls].index(alarm.golden_box or (0, 0, 0, 0)) + 1
        words = self.tr("{0} boards with a defect in one place: {1}, call {2} of board {3}.")
        return words.format(alarm.count, kind_words(alarm.kind), number, board.number)
