"""The boards of one lot or run, what has become of them, and which of them is on the screen."""

import time
from collections import Counter, deque
from statistics import median

from PySide6.QtCore import QObject, QSignalBlocker, QTimer, Signal

from pcb_inspector.gui.inspect.state import Board
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.store.records import Record
from pcb_inspector.store.statistics import Counts, Rate

GLANCE_MS = 1500  # how long an NG keeps the screen when it is not held
REACTION_S = 0.5  # a key that comes sooner after a board has appeared was meant for the one before
LISTED_BOARDS = 1000  # so that memory stays flat; the log has them all
_CYCLES = 9  # of which the median is shown, so that a break does not count


class Run(QObject):
    """The screen follows the newest board, but never leaves an NG or an ERROR that is unseen. GUI thread only."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.holding = True
        self._in_sight = True
        self._sighted: Board | None = None  # the last whose picture was on the screen
        self._glance = QTimer(self, singleShot=True, interval=GLANCE_MS)
        self._glance.timeout.connect(self._end_glance)
        self.begin(None, [])

    def begin(self, so_far: Counts | None, unverified: list[Record]) -> None:
        """Starts afresh, or from what the log holds of a lot."""
        self.counts: Counter[Verdict] = Counter()
        self.first_pass = so_far.first_pass if so_far else None
        if so_far:
            self.counts.update({Verdict.OK: so_far.ok, Verdict.NG: so_far.ng, Verdict.ERROR: so_far.error})
        listed = unverified[:LISTED_BOARDS]
        # Only of the boards that people have said something about, or that come from the log.
        self.records = {Board.from_record(record): record for record in listed}
        self.boards = list(self.records)
        self.unseen = dict.fromkeys(self.boards)  # these two are ordered sets, oldest first
        self.unverified = dict.fromkeys(self.boards)
        self.unverified_unlisted = len(unverified) - len(listed)
        self.newest: Board | None = None
        self.expecting = False  # the newest verdict may no longer be of the board at hand
        self._noticed_s = 0.0  # on the monotonic clock
        self._cycles_s: deque[float] = deque(maxlen=_CYCLES)
        self._show(next(iter(self.boards), None))

    @property
    def cycle_s(self) -> float | None:
        return median(self._cycles_s) if self._cycles_s else None

    @property
    def to_verify(self) -> int:
        return len(self.unverified) + self.unverified_unlisted

    @property
    def just_appeared(self) -> bool:
        """Whether nobody can have looked at the shown board: it was never in sight, or has just come by itself."""
        return not (self._in_sight or self._sighted is self.shown) or time.monotonic() < self._noticed_s

    @property
    def following(self) -> bool:
        """Whether the next board will take the screen."""
        return not self.pinned and self.shown not in self.unseen

    def add_all(self, boards: list[Board]) -> None:
        with QSignalBlocker(self):
            for board in boards:
                self.add(board)
        self.changed.emit()

    def add(self, board: Board) -> None:
        verdict = board.inspection.verdict
        if self.newest:
            self._cycles_s.append(board.recorded_s - self.newest.recorded_s)
        self.newest, self.first_pass, self.expecting = board, board.first_pass, False
        self.boards.append(board)
        self.counts[verdict] += 1
        if verdict is not Verdict.OK:
            self.unseen[board] = None
        if verdict is Verdict.NG:
            self.unverified[board] = None
        if len(self.boards) > LISTED_BOARDS:
            self._unlist_one()
        if self.following:
            self._show_unasked(board)
        else:
            self.changed.emit()

    def passed(self) -> Rate:
        return Rate(self.counts[Verdict.OK], self.counts[Verdict.OK] + self.counts[Verdict.NG])

    def note(self, board: Board, record: Record) -> None:
        """The log's record of this board, after a person's step."""
        if board in self.boards:
            self.records[board] = record
            if record.unverified:
                self.unverified[board] = None
            else:
                self.unverified.pop(board, None)
            self.changed.emit()

    def set_holding(self, holding: bool) -> None:
        """Whether an NG waits for the user, or only for a glance."""
        self.holding = holding
        self._show(self.shown, pinned=self.pinned)

    def set_in_sight(self, in_sight: bool) -> None:
        """Whether the shown board's picture is on the screen. Its glance counts only from then."""
        if in_sight:
            self._sighted = self.shown
        if in_sight != self._in_sight:
            self._in_sight = in_sight
            self._time_glance()

    def pin(self, board: Board | None) -> None:
        self._mark_seen(self.shown)
        self._mark_seen(board)
        self._show(board, pinned=True)

    def pin_next_unverified(self) -> None:
        """The next in the list after the shown one, and round again from the top."""
        place = self.boards.index(self.shown) + 1 if self.shown else 0
        following = (*self.boards[place:], *self.boards[:place])
        self.pin(next((board for board in following if board in self.unverified), self.shown))

    def go_on(self) -> None:
        """The user has seen this board: on to the oldest unseen one, or else back to following."""
        self._mark_seen(self.shown)
        self._show(next(iter(self.unseen), self.newest))

    def release(self) -> None:
        """The user has done with this board, and a new one may replace it."""
        self._mark_seen(self.shown)
        self._show(self.shown)

    def expect(self) -> None:
        """Another board may be at hand, or pass uninspected, until the next verdict comes."""
        self.expecting = True
        self.changed.emit()

    def _unlist_one(self) -> None:
        """The oldest that asks nothing of the operator, or else the oldest of all."""
        others = [board for board in self.boards[:-1] if board is not self.shown]
        board = next((each for each in others if each not in self.unseen and each not in self.unverified), others[0])
        self.boards.remove(board)
        self.unverified_unlisted += board in self.unverified
        self.unverified.pop(board, None)
        self.records.pop(board, None)
        self._mark_seen(board)

    def _end_glance(self) -> None:
        self._mark_seen(self.shown)
        self._show_unasked(self.newest or self.shown)

    def _show_unasked(self, board: Board | None) -> None:
        self._noticed_s = time.monotonic() + REACTION_S
        self._show(board)

    def _mark_seen(self, board: Board | None) -> None:
        if board:
            self.unseen.pop(board, None)

    def _show(self, board: Board | None, *, pinned: bool = False) -> None:
        self.shown = board
        self.pinned = pinned  # the user is looking at `shown`, and no new board replaces it
        self._time_glance()
        self.changed.emit()

    def _time_glance(self) -> None:
        if self.shown in self.unseen and self._in_sight and not self.holding:
            self._glance.start()
        else:
            self._glance.stop()
