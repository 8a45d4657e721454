"""The operator's workspace. It joins the worker, the run and the panels."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QAbstractSpinBox, QWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect.alarm_bar import AlarmBar
from pcb_inspector.gui.inspect.board_pane import BoardPane
from pcb_inspector.gui.inspect.camera_pane import CameraPane
from pcb_inspector.gui.inspect.counts_card import CountsCard
from pcb_inspector.gui.inspect.guide import Guide
from pcb_inspector.gui.inspect.lights import Lights
from pcb_inspector.gui.inspect.lot_card import LotCard
from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.run_bar import RunBar
from pcb_inspector.gui.inspect.run_panel import RunPanel
from pcb_inspector.gui.inspect.scanner import Scanner
from pcb_inspector.gui.inspect.setup_bar import SetupBar
from pcb_inspector.gui.inspect.state import Board, Origin, Status, Way
from pcb_inspector.gui.inspect.verdict_panel import VerdictPanel
from pcb_inspector.gui.inspect.verifier import Verifier
from pcb_inspector.gui.inspect.worker import Worker
from pcb_inspector.gui.setup.pin import unlocked
from pcb_inspector.gui.widgets.controls import GAP_PX, MARGIN_PX, Label, button, column, confirmed, row, switch
from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.store.records import Record

_SIDES_PX, _COMPACT_SIDES_PX = (270, 340), (222, 290)


class InspectWorkspace(QWidget):
    """GUI thread only. Its worker runs from the start, so `finish` must be called before it is destroyed."""

    status_line_changed = Signal(str)
    recipe_changed = Signal(Path)  # the open recipe has a new revision
    attention_changed = Signal(bool)  # an alarm, a fault, or an NG or ERROR that waits out of sight

    def __init__(self, device: Device) -> None:
        super().__init__()
        self.status = Status()
        self.worker = Worker(device, self)
        self.run = Run(self)
        self.scanner = Scanner(self)
        self.card = LotCard(self.worker, self.run)
        self.setup = SetupBar(self.worker)
        self.controls = RunBar(self.worker, self.run, self.card)
        self.fault = Label(role="fault", wrap=True)
        self.alarm = AlarmBar()
        self.lights = Lights()  # the main window gives it its place
        self.counts = CountsCard(self.run)
        self.run_panel = RunPanel(self.run)
        self.verifier = Verifier(self.run, self.scanner, self.card.who)
        self.pane = BoardPane(self.run, self.worker.shelf, self.verifier, device)
        self.viewer, self.threshold = self.pane.viewer, self.pane.threshold
        self.camera = CameraPane()
        self.verdict = VerdictPanel(self.run, self.verifier)
        self.live = switch(self, self.tr("Live view"), "L", self._show_middle, on=False)
        self.live.setIcon(theme.icon("video-outline"))
        self._live_button = button(self.live)
        self.guide = Guide(self.viewer.message, self.setup, self.controls, self.live)
        self._board: Board | None = None
        self._tried_on: Board | None = None  # which was shown when the slider last moved
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a click on anything idle gives the keys back
        self._lay_out()
        self._connect()
        self._show_status(self.status)
        self.worker.start()

    def open(self, recipe: str | Path | None, folder: Path | None, *, demo: bool) -> None:
        """Without a folder or the demo, the station takes up where it left off."""
        if demo:
            self.worker.start_demo()
        elif folder is None:
            self.worker.resume(recipe)
        else:
            if recipe is not None:
                self.worker.open_recipe(recipe)
            self.worker.open_origin(Origin(Way.REPLAY, str(folder.absolute())))
        self.worker.read_settings()

    def follow_recipe(self, folder: Path) -> None:
        self.worker.follow_recipe(folder)

    def follow_record(self, record: Record) -> None:
        """Someone has verified it in another workspace."""
        if board := next((each for each in self.run.boards if each.record_id == record.id), None):
            self.run.note(board, record)
            self.verifier.choose_open_call()

    def set_compact(self, compact: bool) -> None:
        """On a small screen, the verdict, the counts and the answers come before what only a mouse needs."""
        left_px, right_px = _COMPACT_SIDES_PX if compact else _SIDES_PX
        self._left.setFixedWidth(left_px)
        self.verdict.setFixedWidth(right_px)
        style = Qt.ToolButtonStyle
        self._live_button.setToolButtonStyle(style.ToolButtonIconOnly if compact else style.ToolButtonTextBesideIcon)
        for part in (self.setup, self.viewer, self.threshold, self.verdict.banner):
            part.set_compact(compact)

    def may_close(self) -> bool:
        """Asks first if that would stop the line."""
        question = self.tr("Production is running. Stop it and quit?")
        return not self.status.production or confirmed(self, question, self.tr("Quit"))

    def finish(self) -> None:
        self.camera.live.finish()
        self.pane.job.finish()
        self.verifier.job.finish()
        self.worker.finish()

    def menus(self) -> dict[str, list[tuple[QAction, ...]]]:
        """Every command, in groups, by the title of its menu."""
        setup, boards, viewer, verifier = self.setup, self.run_panel, self.viewer, self.verifier
        return {
            self.tr("&Station"): [
                (setup.list_recipes, setup.open_recipe, self.guide.new_product),
                (setup.camera, setup.watch, setup.replay, setup.demo),
                (self.card.edit, self.card.edit_serial, self.card.end),
                (self.controls.start, self.controls.stop, self.controls.step),
                (setup.settings,),
            ],
            self.tr("&Boards"): [
                (self.verdict.go_on, boards.hold, self.alarm.acknowledge),
                (boards.previous_board, boards.next_board, boards.next_unverified),
            ],
            self.tr("&Calls"): [
                (self.verdict.previous_call, self.verdict.next_call),
                (verifier.real, verifier.false, verifier.kind, verifier.missed),
                (verifier.undo,),
            ],
            self.tr("&View"): [
                (viewer.board, viewer.golden, viewer.restored),
                (viewer.heatmap, self.live),
                (viewer.zoom_in, viewer.zoom_out, viewer.fit),
            ],
            self.tr("&Threshold"): [
                (self.threshold.lower_threshold, self.threshold.raise_threshold),
                (self.threshold.apply, self.threshold.revert),
            ],
        }

    def showEvent(self, event: QShowEvent) -> None:
        self._call_attention()

    def hideEvent(self, event: QHideEvent) -> None:
        self._doubt_the_verdict()
        self._call_attention()

    def _lay_out(self) -> None:
        top = row(self.setup, self._live_button, self.controls, grow=self.setup)
        top.setSpacing(2 * GAP_PX)
        self._left = left = QWidget()
        left.setLayout(column(self.card, self.counts, self.run_panel, grow=self.run_panel))
        self.camera.adjusting_changed.connect(left.setHidden)  # the camera's controls need its room
        middle = column(self.pane, self.camera)
        body = row(left, middle, self.verdict, grow=middle)
        self.setLayout(column(top, self.fault, self.alarm, body, grow=body, margin_px=MARGIN_PX))
        self._show_middle()

    def _connect(self) -> None:
        self.worker.status_changed.connect(self._show_status)
        self.worker.run_began.connect(self.run.begin)
        self.worker.handed_over.connect(self.run.add_all)
        self.worker.recorded.connect(self.alarm.observe)
        self.scanner.scanned.connect(self.controls.take_scan)
        self.scanner.garbled.connect(self.controls.refuse_scan)
        self.scanner.overheard.connect(self._overhear)
        self.scanner.deafened.connect(self._doubt_the_verdict)
        self.controls.hands_on.connect(self._take_keys)
        self.pane.changed.connect(self._refresh)
        self.lights.changed.connect(self._follow_line)
        self.alarm.changed.connect(self._refresh)
        self.verdict.calls.chosen.connect(self.pane.zoom_to_row)
        self.threshold.tried.connect(self._note_trial)
        self.threshold.applied.connect(self._apply_threshold)
        self.camera.saved.connect(self._save_camera)

    def _show_status(self, status: Status) -> None:
        before, self.status = self.status, status
        if status.recipe != before.recipe:
            self.threshold.set_running(status.recipe.threshold if status.recipe else None)
            if status.recipe and before.recipe:
                self.recipe_changed.emit(status.recipe.folder)
        if status.opening or (before.lot and not status.lot):
            self.alarm.reset()
        self.alarm.set_limits(status.settings.alarms)
        if status.running and not before.running:
            self._take_keys()  # before the fields are disabled, which would pass it on to the next of them
        for part in (self.setup, self.card, self.controls, self.counts, self.camera, self.lights):
            part.show_status(status)
        self._live_button.setVisible(status.way is Way.CAMERA)
        self.live.setEnabled(status.camera is not None)
        if status.camera is None:
            self._end_live_view()
        if _needs_a_lot(status) and not _needs_a_lot(before) and self.isVisible():
            self.card.ask()
        self.status_line_changed.emit(self._status_line())
        self._refresh()

    def _status_line(self) -> str:
        status = self.status
        if status.recipe is None:
            return ""
        state = self.tr("Running") if status.running else self.tr("Finished") if status.finished else self.tr("Stopped")
        progress = self.tr("{0} of {1} boards").format(status.done, status.total) if status.total else ""
        recipe = self.tr("{0}, revision {1} · running threshold {2:.2f}").format(
            status.recipe.name, status.recipe.revision, status.recipe.threshold
        )
        return " · ".join(filter(None, (state, progress, recipe)))

    def _doubt_the_verdict(self) -> None:
        """A board may come and go uninspected, and the last OK must not pass for its verdict."""
        if self.status.production:
            self.run.expect()

    def _overhear(self, text: str) -> None:
        if isinstance(self.focusWidget(), QAbstractSpinBox):  # the text fields here are meant for scans
            self.controls.miss_scan(text)

    def _follow_line(self) -> None:
        if self.lights.fault:
            self._doubt_the_verdict()
        self._refresh()

    def _call_attention(self) -> None:
        out_of_sight = self.run.unseen and self.isHidden()
        self.attention_changed.emit(bool(self.status.fault or self.lights.fault or self.alarm.raised or out_of_sight))

    def _refresh(self) -> None:
        fault = self.tr("Stopped: {0}").format(self.status.fault) if self.status.fault else self.lights.fault
        self.fault.setText(fault or self.lights.warning)
        self.fault.setVisible(bool(self.fault.text()))
        self._call_attention()
        self._lend_keys(None if self.pane.sight.isHidden() else self.pane.sight)
        self.verdict.refresh(self.status, self.pane.preview(), faulty=bool(fault))
        board, before, self._board = self.run.shown, self._board, self.run.shown
        if board is None:
            self.guide.advise(self.status)
        elif board is not before and (board in self.run.unseen or self.run.pinned) and not self.camera.adjusting:
            self._end_live_view()

    def _take_keys(self) -> None:
        if self.isVisible():
            self.setFocus()

    def _lend_keys(self, borrower: QWidget | None) -> None:
        """As the focus proxy, it has them again after a scan or a visit to another workspace."""
        if borrower is not self.focusProxy():
            self.setFocusProxy(borrower)  # type: ignore[arg-type]  # None is allowed
            if borrower:
                borrower.setFocus()

    def _end_live_view(self) -> None:
        self.live.setChecked(False)
        self._show_middle()

    def _show_middle(self) -> None:
        live = self.live.isChecked()
        if live and self.verifier.missed.isChecked():
            self.verifier.missed.trigger()
        leaving, coming = (self.pane, self.camera) if live else (self.camera, self.pane)
        if leaving.isVisible() and leaving.isAncestorOf(self.focusWidget()):
            self.setFocus()  # or Qt might pass it on to a field that swallows the pedal
        leaving.hide()
        coming.show()
        self.verifier.setEnabled(not live)  # nobody answers a call that is out of sight

    def _note_trial(self) -> None:
        self._tried_on = self.run.shown

    def _apply_threshold(self, threshold: float) -> None:
        if self._may_revise_for(self._tried_on, self.run.shown) and unlocked(self):
            self.worker.revise(self.card.who() or None, threshold=threshold)
        self.setFocus()  # or the number would swallow the next scan

    def _save_camera(self, settings: CameraSettings) -> None:
        if self._may_revise_for(self.run.newest):  # the camera has the settings of that board's recipe
            self.worker.revise(self.card.who() or None, camera=settings)
        else:
            self.camera.discard.trigger()

    def _may_revise_for(self, *boards: Board | None) -> bool:
        """What was found on another product's board must not go into the open recipe."""
        recipe = self.status.recipe
        other = next((board for board in boards if board and recipe and not recipe.judged(board)), None)
        refusal = self.tr("Nothing was saved: this was tried on a board of {0}, which is not the open recipe.")
        self.card.say(refusal.format(other.recipe) if other else "", "fault")
        return other is None


def _needs_a_lot(status: Status) -> bool:
    return status.ready and status.live and status.lot is None
