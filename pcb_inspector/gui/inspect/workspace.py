"""Joins the worker, the run and the panels."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.run_panel import RunPanel
from pcb_inspector.gui.inspect.setup_bar import SetupBar
from pcb_inspector.gui.inspect.state import Board, Status
from pcb_inspector.gui.inspect.verdict_panel import VerdictPanel
from pcb_inspector.gui.inspect.worker import Worker
from pcb_inspector.gui.widgets.controls import Label, column, row
from pcb_inspector.gui.widgets.threshold_bar import ThresholdBar
from pcb_inspector.gui.widgets.viewer import Viewer
from pcb_inspector.inspection.values import Inspection, Pictures, Verdict


class InspectWorkspace(QWidget):
    """GUI thread only. Its worker runs from the start, so `finish` must be called before it is destroyed."""

    status_line_changed = Signal(str)

    def __init__(self, device: Device) -> None:
        super().__init__()
        self.status = Status()
        self.worker = Worker(device, self)
        self.run = Run(self)
        self.setup = SetupBar(self.worker, self.run)
        self.fault = Label(role="fault", wrap=True)
        self.run_panel = RunPanel(self.run)
        self.viewer = Viewer()
        self.threshold = ThresholdBar()
        self.verdict = VerdictPanel(self.run)
        self._board: Board | None = None  # whose pictures the viewer has, or waits for
        self._no_picture_reason = ""
        self._preview_threshold: float | None = None
        self._zoomed_to_call = False
        self._board_symbol = theme.icon("board", theme.MUTED)
        self._error_symbol = theme.verdict_icon(Verdict.ERROR)

        self.run_panel.setFixedWidth(280)
        self.verdict.setFixedWidth(372)
        middle = column(self.viewer, self.threshold, grow=self.viewer)
        body = row(self.run_panel, middle, self.verdict, grow=middle)
        self.setLayout(column(self.setup, self.fault, body, grow=body, margin_px=10))

        self.worker.status_changed.connect(self._show_status)
        self.worker.run_cleared.connect(self.run.clear)
        self.worker.recorded.connect(self.run.add)
        self.worker.redrawn.connect(self._show_redrawn)
        self.run.changed.connect(self._follow_run)
        self.threshold.tried.connect(self._try_threshold)
        self.threshold.applied.connect(self.worker.apply_threshold)
        self.verdict.calls.chosen.connect(self._zoom_to_call)
        self._show_status(self.status)
        self.worker.start()

    def open(self, recipe: str | Path | None, folder: Path | None, *, demo: bool) -> None:
        if demo:
            self.worker.start_demo()
            return
        if recipe is not None:
            self.worker.open_recipe(recipe)
        if folder is not None:
            self.worker.open_folder(folder)

    def finish(self) -> None:
        self.worker.finish()

    def menus(self) -> dict[str, list[tuple[QAction, ...]]]:
        """Every command, in groups, by the title of its menu."""
        setup, boards, viewer, threshold = self.setup, self.run_panel, self.viewer, self.threshold
        return {
            self.tr("&Station"): [
                (setup.list_recipes, setup.open_recipe, setup.open_folder, setup.demo),
                (setup.start, setup.stop, setup.step),
            ],
            self.tr("&Boards"): [
                (self.verdict.go_on, boards.hold),
                (boards.previous_board, boards.next_board),
                (self.verdict.previous_call, self.verdict.next_call),
            ],
            self.tr("&View"): [
                (viewer.board, viewer.golden, viewer.restored),
                (viewer.heatmap,),
                (viewer.zoom_in, viewer.zoom_out, viewer.fit),
            ],
            self.tr("&Threshold"): [
                (threshold.lower_threshold, threshold.raise_threshold),
                (threshold.apply, threshold.revert),
            ],
        }

    def _show_status(self, status: Status) -> None:
        if status.recipe != self.status.recipe:
            self.threshold.set_running(status.recipe.threshold if status.recipe else None)
        self.status = status
        self.setup.show_status(status)
        self.run_panel.show_status(status)
        self.fault.setText(self.tr("Stopped: {0}").format(status.fault) if status.fault else "")
        self.fault.setVisible(status.fault is not None)
        self.status_line_changed.emit(self._status_line())
        self._refresh()

    def _status_line(self) -> str:
        status = self.status
        if status.recipe is None:
            return ""
        state = self.tr("Running") if status.running else self.tr("Finished") if status.finished else self.tr("Stopped")
        return self.tr("{0} · {1} of {2} boards · {3}, revision {4} · running threshold {5:.2f}").format(
            state, status.done, status.total, status.recipe.name, status.recipe.revision, status.recipe.threshold
        )

    def _follow_run(self) -> None:
        board = self.run.shown
        if board is not self._board:
            self._board, self._no_picture_reason = board, ""
            self._preview_threshold = self.threshold.trial
            self.verdict.calls.mark(None)
            pictures = self.worker.shelf.get(board) if board else None
            self.viewer.set_pictures(pictures)
            if board and pictures is None and board.inspection.verdict is not Verdict.ERROR:
                self.worker.redraw(board)
            if self._zoomed_to_call:  # the next board's calls are elsewhere
                self._zoomed_to_call = False
                self.viewer.view.fit()
        self._refresh()

    def _show_redrawn(self, board: Board, pictures: Pictures | None, reason: str) -> None:
        if board is self._board:
            self._no_picture_reason = reason
            self.viewer.set_pictures(pictures)
            self._refresh()

    def _try_threshold(self) -> None:
        # Kept apart from the slider, so that Apply leaves the shown board as it was previewed.
        self._preview_threshold = self.threshold.trial
        self._refresh()

    def _zoom_to_call(self, index: int) -> None:
        if self._board:
            self.viewer.view.zoom_to((self._preview() or self._board.inspection).calls[index].golden_box)
            self._zoomed_to_call = True
            self.run.pin(self._board)

    def _preview(self) -> Inspection | None:
        if self._board is None or self._preview_threshold is None:
            return None
        recorded = self._board.inspection
        if recorded.verdict is Verdict.ERROR or self._preview_threshold == recorded.threshold:
            return None
        return recorded.at_threshold(self._preview_threshold)

    def _refresh(self) -> None:
        preview = self._preview()
        self.verdict.refresh(preview, faulty=self.status.fault is not None)
        if self._board is None:
            self._say_what_comes_next()
        elif self.viewer.pictures is None:
            self._say_why_no_picture(self._board.inspection)
        else:
            judged = preview or self._board.inspection
            self.viewer.view.set_heat_threshold(judged.threshold)
            self.viewer.view.markers.set_calls(judged.calls, self.verdict.calls.marked(), preview=preview is not None)

    def _say_why_no_picture(self, inspection: Inspection) -> None:
        say = self.viewer.message.say
        if inspection.verdict is Verdict.ERROR:
            say(self._error_symbol, self.tr("This board was not inspected"), _sentence(inspection.reason or ""))
        elif self._no_picture_reason:
            say(self._board_symbol, self.tr("The picture cannot be shown again"), _sentence(self._no_picture_reason))
        else:
            say(self._board_symbol, self.tr("Opening the picture…"))

    def _say_what_comes_next(self) -> None:
        status, setup = self.status, self.setup
        title, text = self.tr("Opening…"), ""
        offers: tuple[QAction, ...] = ()
        if status.running:
            title = self.tr("Inspecting…")
        elif status.ready:
            title = self.tr("Ready")
            text = self.tr("Boards in the folder: {0}. Start inspects them all; Step takes one.").format(status.total)
            offers = (setup.start, setup.step)
        elif not status.opening and status.recipe:
            title = self.tr("Choose the boards")
            text = self.tr("A folder of JPEG, PNG, BMP or TIFF pictures, one board in each.")
            offers = (setup.open_folder,)
        elif not status.opening:
            title = self.tr("Choose a recipe")
            text = self.tr(
                "A recipe is what the station knows about one product. Choose one above, or teach one from pictures "
                "of good boards:\n\npcb-inspector teach GOOD_FOLDER --recipe NAME"
            )
            offers = (setup.demo, setup.open_recipe)
        self.viewer.message.say(self._board_symbol, title, text, offers)


def _sentence(reason: str) -> str:
    return reason[:1].upper() + reason[1:]
