"""The way of recorded boards from the worker to the window."""

import threading
import time
from collections.abc import Callable

from pcb_inspector.gui.inspect.shelf import PictureShelf
from pcb_inspector.gui.inspect.state import Board
from pcb_inspector.inspection.values import Pictures, Verdict

REST_S = 0.3  # to draw a large board costs half an inspection, and nobody can look at more than a few a second


class Handover:
    """Gathers boards, so that the window is drawn once for several. Any thread may call."""

    def __init__(self, shelf: PictureShelf, deliver: Callable[[list[Board]], None]) -> None:
        self._shelf, self._deliver = shelf, deliver
        self._lock = threading.Lock()
        self._gathered: list[Board] = []
        self._rested_s = 0.0  # on the monotonic clock

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._rested_s

    def gather(self, board: Board, pictures: Pictures | None, *, passing: bool) -> None:
        if pictures:
            self._shelf.put(board, pictures, passing=passing)
        with self._lock:
            self._gathered.append(board)
        if self._shelf.watched and board.inspection.verdict is not Verdict.OK:
            self.hurry()  # it will stay on the screen, and the next board might take its place on the shelf

    def hurry(self) -> None:
        """The next board is due at once."""
        self._rested_s = 0.0

    def flush(self) -> None:
        with self._lock:
            boards, self._gathered = self._gathered, []
            if boards:
                self._hand_over(boards)

    def _hand_over(self, boards: list[Board]) -> None:
        try:
            if self._shelf.watched:  # so that the picture comes with its verdict
                self._shelf.assemble(next((b for b in boards if b.inspection.verdict is not Verdict.OK), boards[-1]))
        finally:
            self._deliver(boards)
            self._rested_s = time.monotonic() + REST_S
