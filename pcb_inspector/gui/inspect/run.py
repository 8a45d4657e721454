"""The boards of one run, and which of them is on the screen."""

from collections import Counter

from PySide6.QtCore import QObject, QTimer, Signal

from pcb_inspector.gui.inspect.state import Board
from pcb_inspector.inspection.values import Verdict

GLANCE_MS = 1500  # how long an NG keeps the screen when it is not held


class Run(QObject):
    """The screen follows the newest board, but never leaves an NG or an ERROR that is unseen. GUI thread only."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.boards: list[Board] = []
        self.counts: Counter[Verdict] = Counter()
        self.unseen: dict[Board, None] = {}  # an ordered set, oldest first
        self.shown: Board | None = None
        self.pinned = False  # the user is looking at `shown`, and no new board replaces it
        self.holding = True
        self._glance = QTimer(self, singleShot=True, interval=GLANCE_MS)
        self._glance.timeout.connect(self._end_glance)

    @property
    def newest(self) -> Board | None:
        return self.boards[-1] if self.boards else None

    def clear(self) -> None:
        self.boards, self.counts, self.unseen = [], Counter(), {}
        self._show(None)

    def add(self, board: Board) -> None:
        self.boards.append(board)
        self.counts[board.inspection.verdict] += 1
        if board.inspection.verdict is not Verdict.OK:
            self.unseen[board] = None
        if self.pinned or self.shown in self.unseen:
            self.changed.emit()
        else:
            self._show(board)

    def set_holding(self, holding: bool) -> None:
        """Whether an NG waits for the user, or only for a glance."""
        self.holding = holding
        self._show(self.shown, pinned=self.pinned)

    def pin(self, board: Board | None) -> None:
        self._mark_seen(self.shown)
        self._mark_seen(board)
        self._show(board, pinned=True)

    def go_on(self) -> None:
        """The user has seen this board: on to the oldest unseen one, or else back to following."""
        self._mark_seen(self.shown)
        self._show(next(iter(self.unseen), self.newest))

    def release(self) -> None:
        """The user has seen this board and asks for a new one, which may replace it."""
        self._mark_seen(self.shown)
        self._show(self.shown)

    def _end_glance(self) -> None:
        self._mark_seen(self.shown)
        self._show(self.newest)

    def _mark_seen(self, board: Board | None) -> None:
        if board:
            self.unseen.pop(board, None)

    def _show(self, board: Board | None, *, pinned: bool = False) -> None:
        self.shown, self.pinned = board, pinned
        if board in self.unseen and not self.holding:
            self._glance.start()
        else:
            self._glance.stop()
        self.changed.emit()
