"""The bounded slot through which pixels pass from the worker to the window."""

import math
import threading

from pcb_inspector.gui.inspect.state import Board
from pcb_inspector.gui.widgets.exhibit import Exhibit
from pcb_inspector.inspection.late_pictures import LatePictures
from pcb_inspector.inspection.values import Pictures, Verdict

BUDGET_BYTES = 60_000_000  # other boards open from their evidence
MOST_BOARDS = 100

_BYTES_A_PIXEL = 4  # three for the frame or the aligned board, and about one for its map and its halved copies


class PictureShelf:
    """Any thread may call. Putting never waits: older pictures make room, those of good boards first."""

    def __init__(self) -> None:
        self.watched = False  # the next board will probably be drawn
        self._lock = threading.Lock()
        self._pictures: dict[Board, LatePictures | Exhibit] = {}

    def put(self, board: Board, pictures: Pictures, *, passing: bool) -> None:
        """The newest stays even beyond the budget, unless it is `passing` unwatched: the next would oust it at once."""
        room = min(MOST_BOARDS, BUDGET_BYTES // (_BYTES_A_PIXEL * math.prod(pictures.golden.shape[:2])))
        kept = pictures if isinstance(pictures, LatePictures) else Exhibit.of(pictures)
        with self._lock:
            while self._pictures and len(self._pictures) >= room:
                del self._pictures[min(self._pictures, key=lambda old: old.inspection.verdict is not Verdict.OK)]
            if room > 1 or self.watched or not passing:
                self._pictures[board] = kept

    def get(self, board: Board) -> Exhibit | None:
        """Only those that are ready to be drawn."""
        with self._lock:
            pictures = self._pictures.get(board)
        return pictures if isinstance(pictures, Exhibit) else None

    def assemble(self, board: Board) -> Exhibit | None:
        """Makes them ready, which is too slow for the GUI thread."""
        with self._lock:
            pictures = self._pictures.get(board)
        if isinstance(pictures, LatePictures):
            pictures = Exhibit.of(pictures)
            with self._lock:
                if board in self._pictures:
                    self._pictures[board] = pictures
        return pictures

    def clear(self) -> None:
        with self._lock:
            self._pictures.clear()
