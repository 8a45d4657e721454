"""Start, stop and trigger, by key or by scanner, and the mode that the records carry."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QWidget

from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.inspect.lot_card import LotCard
from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.state import Status, Way
from pcb_inspector.gui.inspect.worker import Worker
from pcb_inspector.gui.widgets.controls import GAP_PX, Label, action, button, row
from pcb_inspector.gui.words import sentence
from pcb_inspector.line.identity import recipe_for
from pcb_inspector.sources.camera.values import Trigger
from pcb_inspector.store.log import Mode
from pcb_inspector.store.recipes import resolve_recipe


class RunBar(QWidget):
    hands_on = Signal()  # the typing is done, and keys are commands again
    refused = Signal(str)  # why a scan came to nothing

    def __init__(self, worker: Worker, run: Run, card: LotCard) -> None:
        super().__init__()
        self._worker, self._run, self._card = worker, run, card
        self._status = Status()
        self.badge = Label(role="badge")
        self.start = action(self, self.tr("Start"), "F5", self._start, "start")
        self.stop = action(self, self.tr("Stop"), "F6; Esc", worker.stop_run, "stop")
        self.step = action(self, self.tr("Step"), "F7; Space", lambda: self._take_board(None), "step")
        self.step.setAutoRepeat(False)  # a foot rests on a pedal
        layout = row(row(button(self.start, "primary"), button(self.stop), button(self.step)), self.badge)
        layout.setSpacing(2 * GAP_PX)
        self.setLayout(layout)
        card.opened.connect(self._lot_opened)
        card.serial_entered.connect(self.take_scan)
        worker.recorded.connect(self._forget_serial)

    def show_status(self, status: Status) -> None:
        if status.mode is not self._status.mode:
            self._run.set_holding(status.mode is not Mode.DEMO)  # a demo plays by itself
        if not status.running:
            self._forget_serial()
        if self._status.production and not status.production:
            self._run.expect()
        self._status = status
        modes = {Mode.PRODUCTION: self.tr("PRODUCTION"), Mode.OFFLINE: self.tr("OFFLINE"), Mode.DEMO: self.tr("DEMO")}
        self.badge.setText(modes[status.mode])
        self.badge.setToolTip("" if status.live else self.tr("These records never count as production."))
        self.start.setText(self.tr("Run again") if status.finished else self.tr("Start"))
        self.start.setEnabled(status.ready and not status.running)
        self.stop.setEnabled(status.running)
        self.step.setText(self.tr("Trigger") if status.live else self.tr("Step"))
        if status.live:
            self.step.setEnabled(status.camera is not None and status.camera.triggered_by is not Trigger.HARDWARE)
        else:
            self.step.setEnabled(self.start.isEnabled() and not status.finished)

    def take_scan(self, text: str) -> None:
        """What a scan means follows from what the station is waiting for."""
        status = self._status
        self.hands_on.emit()
        self._card.say("")
        if not text:
            return
        if status.lot and text.casefold() == status.lot.name.casefold():
            self.start.trigger()
        elif not status.running and self._selects_another_recipe(text):
            pass
        elif status.live and not status.lot:
            self._card.take_scan(text)
        elif status.production and not self.scan_triggers():
            self._run.expect()
            status.production.scan(text)
            self._card.show_next_serial(text)
        elif self.step.isEnabled() or (status.running and not status.live):
            self._take_board(text)
        else:
            self._refuse(self.tr("{0} was not inspected: the station is not running.").format(text))

    def refuse_scan(self, text: str) -> None:
        self._refuse(self.tr("{0} was ignored: a scan has to end with Enter.").format(text))

    def miss_scan(self, text: str) -> None:
        """`text` is empty if it may be a PIN."""
        if self._status.production:
            missed = self.tr("{0} went into a field, and did not reach the running station. Scan the board again.")
            self._refuse(missed.format(text or self.tr("A scan")))

    def scan_triggers(self) -> bool:
        """Whether nothing else will: otherwise a scan only names the board."""
        camera = self._status.camera
        return bool(camera and camera.triggered_by is Trigger.SOFTWARE and not self._status.settings.plc.enabled)

    def _refuse(self, reason: str) -> None:
        """The operator is looking at the board and the banner, where the last OK would pass for its verdict."""
        self._run.expect()
        self._card.say(reason, "fault")
        self.refused.emit(reason)
        QApplication.beep()

    def _selects_another_recipe(self, text: str) -> bool:
        """Opens that recipe too. While production runs, it does so itself, board by board."""
        name, recipe = recipe_for([text], self._status.settings.codes), self._status.recipe
        try:
            if name is None or (recipe and recipe.folder == resolve_recipe(name)):
                return False
        except InspectorError as error:
            self._refuse(sentence(str(error)))
        else:
            self._worker.open_recipe(name)
            self._card.say(self.tr("{0} selects the recipe {1}.").format(text, name))
        return True

    def _lot_opened(self) -> None:
        self.hands_on.emit()
        if self._status.live:
            self._worker.start_run()

    def _lot_is_settled(self) -> bool:
        """Production needs a lot. A replay does without, unless one is typed in."""
        typed = self._card.lot.text().strip() and self._status.way is not Way.DEMO
        if not self._status.running and (self._status.live or typed) and not self._card.commit():
            return False
        self.hands_on.emit()
        return True

    def _start(self) -> None:
        if self._lot_is_settled():
            self._run.release()
            self._worker.start_run()

    def _take_board(self, serial: str | None) -> None:
        if self._lot_is_settled():
            self._card.say("")
            self._run.expect()
            # Nobody has seen an NG that came while the hand was moving, or behind another workspace or a dialog.
            hidden = not self.isVisible() or QApplication.activeModalWidget()
            if not (hidden or (self._status.running and self._run.just_appeared)):
                self._run.release()
            if self._status.production:
                self._status.production.trigger(serial)
            else:
                self._worker.step(serial)

    def _forget_serial(self) -> None:
        self._card.show_next_serial(None)
