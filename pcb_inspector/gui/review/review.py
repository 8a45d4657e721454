"""The boards under review, and the work that fills in their results."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui.review.scan import Listing, inspect_boards, last_choice, list_boards
from pcb_inspector.gui.review.shared_inspector import SharedInspector
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.store.reviews import Board, Choice

# Results are shown in batches, so that a run does not keep the gallery sorting. A large folder takes longer to sort.
_GATHER_MS = 250
_BOARDS_A_MS = 10


class Review(QObject):
    """GUI thread only."""

    cleared = Signal()  # other pictures, or another recipe, are being opened
    listed = Signal()
    changed = Signal()

    def __init__(self, device: Device, parent: QObject) -> None:
        super().__init__(parent)
        self.choice = Choice()
        self.recipe: Recipe | None = None
        self.inspector: SharedInspector | None = None  # the recipe's; it outlasts a change of the threshold
        self.boards: dict[Path, Board] = {}  # in the folder's order
        self.faults: tuple[str, ...] = ()
        self.job = Job(self)
        self._device = device
        self._gather = QTimer(self, singleShot=True)
        self._gather.timeout.connect(self.changed)
        self.job.delivered.connect(self._take)
        self.job.failed.connect(self.report)
        self.job.busy_changed.connect(self.changed)

    @property
    def waiting(self) -> int:
        return sum(board.result is None for board in self.boards.values())

    def reopen_last(self) -> None:
        """Shows where the last review stood, and leaves it to the user to go on."""
        self.job.start(lambda _: last_choice(), partial(self._open, run=False))

    def open(self, paths: list[Path] | None = None, recipe: Path | None = None) -> None:
        """What is not given stays as it is."""
        chosen = self.choice.paths if paths is None else tuple(path.absolute() for path in paths)
        self._open(Choice(chosen, recipe or self.choice.recipe), run=True)

    def resume(self) -> None:
        """Lists the folder again first, for new and changed files. With none waiting, it tries the ERRORs again."""
        self._open(self.choice, run=True, retry_errors=not self.waiting)

    def follow_recipe(self, folder: Path) -> None:
        if self.recipe and self.recipe.folder == folder.resolve():
            self._open(self.choice, run=self.job.busy)

    def report(self, fault: str) -> None:
        """It stays in view until the folder is listed again."""
        self.faults = (*[old for old in self.faults if old != fault][-1:], fault)
        self.changed.emit()

    def _open(self, choice: Choice, *, run: bool, retry_errors: bool = False) -> None:
        self.faults = ()
        if choice != self.choice:
            self.choice, self.recipe, self.inspector, self.boards = choice, None, None, {}
            self.cleared.emit()
        self.job.start(lambda _: list_boards(choice), partial(self._show_listing, run=run, retry_errors=retry_errors))
        self.changed.emit()

    def _show_listing(self, listing: Listing, *, run: bool, retry_errors: bool) -> None:
        self.recipe, self.faults = listing.recipe, listing.faults
        if not (self.recipe and self.inspector and self.recipe.fingerprint == self.inspector.recipe.fingerprint):
            self.inspector = SharedInspector(self.recipe, self._device) if self.recipe else None
        self.boards = {board.path: board for board in listing.boards}
        if run and listing.boards:
            self.job.start(partial(inspect_boards, listing, self.inspector, retry_errors=retry_errors))
        self.listed.emit()

    def _take(self, board: Board) -> None:
        if board.path in self.boards:  # or it is the last word of a run that was given up
            self.boards[board.path] = board
            if not self._gather.isActive():
                self._gather.start(max(_GATHER_MS, len(self.boards) // _BOARDS_A_MS))
