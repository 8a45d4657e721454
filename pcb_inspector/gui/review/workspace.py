"""Joins the folder, the gallery, the comparison and the labels."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui.review.board_panel import BoardPanel
from pcb_inspector.gui.review.board_pictures import BoardPictures
from pcb_inspector.gui.review.comparison import Comparison
from pcb_inspector.gui.review.folder_bar import FolderBar
from pcb_inspector.gui.review.gallery_panel import GalleryPanel
from pcb_inspector.gui.review.judging import Judged, judge, tally
from pcb_inspector.gui.review.labeller import Labeller
from pcb_inspector.gui.review.review import Review
from pcb_inspector.gui.review.tally_panel import TallyPanel
from pcb_inspector.gui.review.welcome import Welcome
from pcb_inspector.gui.setup.pin import unlocked
from pcb_inspector.gui.widgets.controls import GAP_PX, MARGIN_PX, Label, column, row
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.gui.widgets.threshold_bar import ThresholdBar
from pcb_inspector.gui.words import sentence
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Call
from pcb_inspector.store.recipes import Recipe, revise
from pcb_inspector.store.reviews import BoardLabel

_SIDE_PX = 330


class ReviewWorkspace(QWidget):
    """GUI thread only. Call `finish` before it is destroyed."""

    status_line_changed = Signal(str)
    recipe_changed = Signal(Path)

    def __init__(self, device: Device) -> None:
        super().__init__()
        self.review = Review(device, self)
        self.labeller = Labeller(self)
        self._revising = Job(self)
        self.folder_bar = FolderBar(self.review)
        self.fault = Label(role="fault", wrap=True)
        self.welcome = Welcome(self.review, self.folder_bar.open_folder)
        self.boards = GalleryPanel()
        self.gallery, self.filters = self.boards.gallery, self.boards.filters
        self.comparison = Comparison()
        self.pictures = BoardPictures(self.comparison)
        self.threshold = ThresholdBar()
        self.board = BoardPanel(self.labeller)
        self.tally = TallyPanel()
        self._judged: dict[Path, Judged] = {}
        self._recipe_threshold: float | None = None
        self._shown: Path | None = None
        self._zoomed_to_call = False
        self._lay_out()
        self._connect()
        self.setAcceptDrops(True)
        self.setFocusProxy(self.gallery)
        self.review.reopen_last()

    def open(self, paths: list[Path], recipe: Path | None = None) -> None:
        self.review.open(paths, recipe)

    def follow_recipe(self, folder: Path) -> None:
        self.review.follow_recipe(folder)

    def finish(self) -> None:
        jobs = self.findChildren(Job)
        for job in jobs:
            job.cancel()
        for job in jobs:
            job.finish()

    def menus(self) -> dict[str, list[tuple[QAction, ...]]]:
        bar, board, view, threshold = self.folder_bar, self.board, self.comparison, self.threshold
        return {
            self.tr("&Folder"): [
                (bar.open_folder, bar.list_recipes, bar.open_recipe),
                (bar.resume, bar.check_again, bar.progress.cancel),
                (self.boards.export,),
            ],
            self.tr("&Boards"): [
                (self.boards.previous_board, self.boards.next_board),
                (board.previous_call, board.next_call),
                (self.filters.disagreements, self.filters.show_all),
            ],
            self.tr("&Label"): [(*board.labels.values(), board.unlabel), (board.undo, board.redo)],
            self.tr("&View"): [
                (view.all_four, *view.alone),
                (view.markers, self.boards.wide),
                (view.zoom_in, view.zoom_out, view.fit),
            ],
            self.tr("&Threshold"): [
                (threshold.lower_threshold, threshold.raise_threshold),
                (threshold.apply, threshold.revert),
            ],
        }

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_paths(event):
            event.setDropAction(Qt.DropAction.CopyAction)  # told of a move, a file manager would delete them
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(_dropped_paths(event))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _lay_out(self) -> None:
        splitter = QSplitter(childrenCollapsible=False, handleWidth=GAP_PX)
        for part, stretch in ((self.boards, 1), (self.comparison, 2)):
            splitter.addWidget(part)
            splitter.setStretchFactor(splitter.indexOf(part), stretch)
        splitter.setSizes([340, 600])
        side = QWidget()
        side.setLayout(column(self.board, self.tally, grow=self.board))
        side.setFixedWidth(_SIDE_PX)
        middle = column(splitter, self.threshold, grow=splitter)
        self._desk = QWidget()
        self._desk.setLayout(row(middle, side, grow=middle))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._desk)
        self.setLayout(column(self.folder_bar, self.fault, self._pages, grow=self._pages, margin_px=MARGIN_PX))

    def _connect(self) -> None:
        for signal in (self.review.changed, self.labeller.changed, self.threshold.tried):
            signal.connect(self._refresh)
        for job in (self.labeller.job, self.boards.saving, self._revising):
            job.failed.connect(self.review.report)
        self.review.cleared.connect(self.labeller.forget_steps)
        self.review.listed.connect(self._show_listing)
        self.filters.changed.connect(self._show_listing)
        self.labeller.turned_back.connect(self.gallery.choose)
        self.gallery.moved.connect(self._show_board)
        self.boards.wide.toggled.connect(self.comparison.setHidden)
        self.boards.saved.connect(self.status_line_changed)
        self.board.label_wanted.connect(self._label)
        self.board.calls.chosen.connect(self._zoom_to_call)
        self.threshold.applied.connect(self._apply)
        self.recipe_changed.connect(self.follow_recipe)

    def _threshold(self) -> float:
        return self.threshold.trial or self._recipe_threshold or DEFAULT_THRESHOLD

    def _show_listing(self) -> None:
        self._refresh()
        self.gallery.keep_a_board_chosen()

    def _refresh(self) -> None:
        review, recipe = self.review, self.review.recipe
        if (its_own := recipe.threshold if recipe else None) != self._recipe_threshold:
            self._recipe_threshold = its_own
            self.threshold.set_running(its_own)
        threshold = self._threshold()
        judged = judge(review.boards.values(), self.labeller.label_of, threshold, its_own or threshold)
        self._judged = dict(zip(review.boards, judged, strict=True))
        self.folder_bar.refresh()
        self.fault.setText("\n".join(map(sentence, review.faults)))
        self.fault.setVisible(bool(review.faults))
        self.boards.show_boards(judged, threshold)
        self.tally.show_tally(tally(judged), self.threshold.trial)
        self.welcome.refresh()
        if self._pages.currentWidget() is not (page := self._desk if judged else self.welcome):
            self._pages.setCurrentWidget(page)
            if self.isVisible():
                self.setFocus()
        self.pictures.use(review.inspector)
        self._show_board()
        self.status_line_changed.emit(self._status_line(recipe))

    def _status_line(self, recipe: Recipe | None) -> str:
        if recipe is None:
            return ""
        line = self.tr("{0}, revision {1} · threshold {2:.2f} · G good, B bad, U unsure, Ctrl+Z undo")
        return line.format(recipe.name, recipe.revision, recipe.threshold)

    def _current(self) -> Judged | None:
        return self._judged.get(self.gallery.current) if self.gallery.current else None

    def _calls(self) -> tuple[Call, ...]:
        judged = self._current()
        return judged.board.result.calls(self._threshold()) if judged and judged.board.result else ()

    def _show_board(self) -> None:
        judged, following, threshold = self._current(), self.gallery.neighbour(1), self._threshold()
        if self.gallery.current != self._shown:
            self._shown = self.gallery.current
            self.board.calls.mark(None)
            if self._zoomed_to_call:  # this board's calls are elsewhere
                self._zoomed_to_call = False
                self.comparison.fit.trigger()
        self.board.show_board(judged, self._calls(), threshold, len(self.gallery.chosen()))
        likely_next = following.board if following and not self.review.job.busy else None  # a run needs the memory
        self.pictures.follow(judged and judged.board, likely_next)
        preview = self.threshold.trial is not None
        self.comparison.show_calls(self._calls(), self.board.calls.marked(), threshold, preview=preview)

    def _zoom_to_call(self, index: int) -> None:
        self.comparison.zoom_to(self._calls()[index].golden_box)
        self._zoomed_to_call = True
        self._show_board()

    def _label(self, label: BoardLabel | None) -> None:
        chosen, current = self.gallery.chosen(), self._current()
        if len(chosen) > 1:
            self.labeller.give([judged.board for judged in chosen], label)
        elif current:  # the board in view, even if a filter has taken its tile away
            self.labeller.give([current.board], label)
            if label:
                self.gallery.step(1)
        self._show_board()

    def _apply(self, threshold: float) -> None:
        if (recipe := self.review.recipe) and unlocked(self):
            self._revising.enqueue(lambda _: revise(recipe, threshold=threshold).folder, self.recipe_changed.emit)


def _dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
