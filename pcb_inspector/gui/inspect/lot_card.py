"""Who is working on which lot, and the next board's serial number."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.state import Status, Way
from pcb_inspector.gui.inspect.worker import Worker
from pcb_inspector.gui.widgets.controls import Label, action, button, column, confirmed, panel, row


class _Field(QLineEdit):
    def focusNextPrevChild(self, forwards: bool) -> bool:
        if not (forwards and self.isModified() and self.text()):
            return super().focusNextPrevChild(forwards)
        self.setModified(False)
        self.returnPressed.emit()  # some scanners end a code with Tab
        return True


class LotCard(QWidget):
    """Enter moves from field to field, so a scanner can fill them in."""

    opened = Signal()
    serial_entered = Signal(str)

    def __init__(self, worker: Worker, run: Run) -> None:
        super().__init__()
        self._worker, self._run = worker, run
        self._status = Status()
        self.operator = _Field(placeholderText=self.tr("Name or badge"))
        self.lot = _Field(placeholderText=self.tr("Type or scan"))
        self.serial = _Field()
        self.hint = Label(role="muted", wrap=True)
        self.edit = action(self, self.tr("Enter name and lot"), "F2", self.ask, "account-outline")
        self.edit_serial = action(self, self.tr("Type a serial number"), "F3", self.serial.setFocus, "barcode-scan")
        self.end = action(self, self.tr("End the lot"), "Ctrl+E", self._end, "flag-checkered")
        form = QFormLayout(verticalSpacing=4)
        form.addRow(Label(self.tr("Operator"), "muted"), self.operator)
        form.addRow(Label(self.tr("Lot"), "muted"), row(self.lot, button(self.end, icon_only=True)))
        form.addRow(Label(self.tr("Serial"), "muted"), self.serial)
        self.setLayout(column(panel(column(form, self.hint))))
        for field, name in ((self.operator, self.tr("Operator")), (self.lot, self.tr("Lot"))):
            field.setAccessibleName(name)
            field.setProperty("role", "fact")
        self.serial.setAccessibleName(self.tr("Serial"))
        self.operator.returnPressed.connect(self._enter)
        self.lot.returnPressed.connect(self._enter)
        self.serial.returnPressed.connect(self._enter_serial)
        self.show_next_serial(None)
        self.say("")

    def who(self) -> str:
        return self.operator.text().strip()

    def ask(self) -> None:
        """Puts the cursor where the next thing is to be typed."""
        field = self.lot if self.who() and not self._status.lot else self.operator
        field.setFocus()
        field.selectAll()

    def take_scan(self, text: str) -> None:
        (self.lot if self.who() else self.operator).setText(text)
        self._enter()

    def commit(self) -> bool:
        """Opens the lot as it is typed. False, with the cursor in the right place, when something is missing."""
        name, lot = self.lot.text().strip(), self._status.lot
        if not (name and self.who()):
            self.say(self.tr("Enter the lot.") if self.who() else self.tr("Enter your name."), "warning")
            self.ask()
            return False
        self.say("")
        if lot is None or (lot.name, lot.operator) != (name, self.who()):
            self._worker.open_lot(name, self.who())
        return True

    def say(self, hint: str, role: str = "muted") -> None:
        self.hint.setText(hint)
        self.hint.set_role(role)
        self.hint.setVisible(bool(hint))

    def show_next_serial(self, serial: str | None) -> None:
        self.serial.setPlaceholderText(self.tr("Next: {0}").format(serial) if serial else self.tr("Scan at any time"))

    def show_status(self, status: Status) -> None:
        before, self._status = self._status, status
        if status.lot != before.lot:
            self.lot.setText(status.lot.name if status.lot else "")
            if status.lot:
                self.operator.setText(status.lot.operator)
        if status.resumed != before.resumed:
            self.say(self.tr("The lot is resumed. Start, or scan the lot, to go on.") if status.resumed else "")
        editable = not status.running and status.way is not Way.DEMO
        self.operator.setEnabled(editable)
        self.lot.setEnabled(editable and not status.lot)
        self.edit.setEnabled(editable)
        self.end.setEnabled(status.lot is not None)

    def _enter(self) -> None:
        if self.who() and not self.lot.text().strip():
            self.say("")
            self.lot.setFocus()
        elif self.commit():
            self.opened.emit()

    def _enter_serial(self) -> None:
        serial = self.serial.text().strip()
        self.serial.clear()
        self.serial_entered.emit(serial)

    def _end(self) -> None:
        question = self.tr("NG boards of this lot that nobody has verified: {0}. End it all the same?")
        if not self._run.to_verify or confirmed(self, question.format(self._run.to_verify), self.end.text()):
            self._worker.end_lot()
            self.say("")
