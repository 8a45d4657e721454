"""The shown board: its picture, the chosen call close up, and the threshold's preview."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect.close_up import CloseUp
from pcb_inspector.gui.inspect.recall import recalled_pictures
from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.shelf import PictureShelf
from pcb_inspector.gui.inspect.sight import Sight
from pcb_inspector.gui.inspect.state import Board
from pcb_inspector.gui.inspect.verifier import Verifier
from pcb_inspector.gui.widgets.controls import column
from pcb_inspector.gui.widgets.exhibit import Exhibit
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.gui.widgets.threshold_bar import ThresholdBar
from pcb_inspector.gui.widgets.viewer import Viewer
from pcb_inspector.gui.words import sentence
from pcb_inspector.inspection.values import Inspection, Verdict


class BoardPane(QWidget):
    changed = Signal()

    def __init__(self, run: Run, shelf: PictureShelf, verifier: Verifier, device: Device) -> None:
        super().__init__()
        self._run, self._shelf, self._verifier, self._device = run, shelf, verifier, device
        self.job = Job(self)
        self.viewer = Viewer()
        self.viewer.setMinimumHeight(160)  # or its hidden message would keep room from the close-up
        self.close_up = CloseUp()
        self.threshold = ThresholdBar()
        self.sight = Sight(self.viewer.view)
        self._board: Board | None = None  # whose pictures the viewer has, or waits for
        self._no_picture_reason = ""
        self._preview_threshold: float | None = None
        self._zoomed_to_call = False
        self._on_screen = False  # unlike isVisible, false in a minimised window
        layout = column(self.viewer, self.sight, self.close_up, self.threshold)
        layout.setStretchFactor(self.viewer, 1)
        layout.setStretchFactor(self.close_up, 1)
        self.setLayout(layout)
        run.changed.connect(self._refresh)
        verifier.changed.connect(self._follow_choice)
        self.threshold.tried.connect(self._try_threshold)
        self.viewer.view.box_drawn.connect(verifier.mark_missed)
        self.sight.cancelled.connect(verifier.missed.trigger)
        self.job.failed.connect(self._explain_no_picture)
        self._refresh()

    def preview(self) -> Inspection | None:
        """The shown board at a threshold other than the recorded one."""
        if self._board is None or self._preview_threshold is None:
            return None
        recorded = self._board.inspection
        if recorded.verdict is Verdict.ERROR or self._preview_threshold == recorded.threshold:
            return None
        return recorded.at_threshold(self._preview_threshold)

    def zoom_to_row(self, row: int) -> None:
        """A row of the list of answers: a call, or after those a missed defect."""
        if self._board is None:
            return
        calls = (self.preview() or self._board.inspection).calls
        self._zoomed_to_call = True
        self._verifier.choose(row if row < len(calls) else None)
        self._run.pin(self._board)
        if row >= len(calls):
            self.viewer.view.zoom_to(self._run.records[self._board].missed[row - len(calls)].golden_box)

    def showEvent(self, event: QShowEvent) -> None:
        self._on_screen = True
        self._report_sight()
        self._fetch_pictures()

    def hideEvent(self, event: QHideEvent) -> None:
        self._on_screen = False
        self._report_sight()

    def _report_sight(self) -> None:
        self._shelf.watched = self._run.following and self._on_screen
        self._run.set_in_sight(self._on_screen and not self._awaits_pictures())

    def _awaits_pictures(self) -> bool:
        inspected = self._board is not None and self._board.inspection.verdict is not Verdict.ERROR
        return inspected and self.viewer.pictures is None and not self._no_picture_reason

    def _follow_choice(self) -> None:
        self._refresh()
        if self._board and self._zoomed_to_call and self._verifier.chosen is not None:
            calls = (self.preview() or self._board.inspection).calls
            self.viewer.view.zoom_to(calls[self._verifier.chosen].golden_box)

    def _take(self, board: Board | None) -> None:
        self._board, self._no_picture_reason = board, ""
        self._preview_threshold = self.threshold.trial
        self.job.cancel()
        self.viewer.set_pictures(self._shelf.get(board) if board else None)
        if self._on_screen:
            self._fetch_pictures()
        if self._zoomed_to_call:  # the next board's calls are elsewhere
            self._zoomed_to_call = False
            self.viewer.view.fit()

    def _fetch_pictures(self) -> None:
        board, shelf, device = self._board, self._shelf, self._device
        if board and self._awaits_pictures():
            self.job.start(
                lambda _: shelf.assemble(board) or recalled_pictures(board.record_id, device), self._show_stored
            )

    def _show_stored(self, pictures: Exhibit | None) -> None:
        self.viewer.set_pictures(pictures)
        self._explain_no_picture("" if pictures else self.tr("Its evidence is not kept, and no file has it any more."))

    def _explain_no_picture(self, reason: str) -> None:
        self._no_picture_reason = reason
        self._refresh()

    def _try_threshold(self) -> None:
        # Kept apart from the slider, so that Apply leaves the shown board as it was previewed.
        self._preview_threshold = self.threshold.trial
        if self._verifier.chosen is None:  # an earlier preview may have taken it away
            self._verifier.choose_open_call()
        self._refresh()

    def _refresh(self) -> None:
        if self._run.shown is not self._board:
            self._take(self._run.shown)
        self._report_sight()
        board, pictures, chosen, preview = self._board, self.viewer.pictures, self._verifier.chosen, self.preview()
        calls = (preview or board.inspection).calls if board else ()
        if chosen is not None and chosen >= len(calls):  # a preview has taken it away, and no key may answer it unseen
            self._verifier.choose(None)
            return
        marking = self._verifier.missed.isChecked() and pictures is not None
        self._aim(marking)
        self.close_up.setVisible(pictures is not None and chosen is not None and not marking)
        if pictures and chosen is not None:
            self.close_up.show_call(pictures, calls, chosen)
        else:
            self.close_up.clear()
        if board and pictures:
            record = self._run.records.get(board)
            self.viewer.view.set_heat_threshold((preview or board.inspection).threshold)
            self.viewer.view.markers.set_calls(calls, chosen, preview=preview is not None)
            self.viewer.view.markers.set_findings(
                [each.number - 1 for each in record.calls if each.real is False] if record else [],
                [miss.golden_box for miss in record.missed] if record else [],
            )
        elif board:
            self._say_why_no_picture(board.inspection)
        self.changed.emit()

    def _aim(self, aiming: bool) -> None:
        if self.sight.hasFocus() and not aiming:
            self.setFocus()  # or Qt would pass it on to a field that swallows scans
        self.sight.set_aiming(aiming)

    def _say_why_no_picture(self, inspection: Inspection) -> None:
        say, symbol = self.viewer.message.say, theme.icon("board", theme.MUTED)
        if inspection.verdict is Verdict.ERROR:
            title = self.tr("This board was not inspected")
            say(theme.verdict_icon(Verdict.ERROR), title, sentence(inspection.reason or ""))
        elif self._no_picture_reason:
            say(symbol, self.tr("The picture cannot be shown again"), sentence(self._no_picture_reason))
        else:
            say(symbol, self.tr("Opening the picture…"))
