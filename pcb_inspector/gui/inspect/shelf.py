"""The bounded slot through which pixels pass from the worker to the window."""

import threading

from pcb_inspector.gui.inspect.state import Board
from pcb_inspector.inspection.late_pictures import LatePictures
from pcb_inspector.inspection.values import Pictures, Verdict

BUDGET_BYTES = 110_000_000  # two frames of 16 megapixels, or one such board that is ready to be drawn
MOST_BOARDS = 100


class PictureShelf:
    """Any thread may call. Putting never waits: older pictures make room, those of good boards first."""

    def __init__(self) -> None:
        self.watched = False  # the next board will probably be drawn
        self._lock = threading.Lock()
        self._pictures: dict[Board, Pictures] = {}

    def put(self, board: Board, pictures: Pictures) -> None:
        with self._lock:
            self._pictures.pop(board, None)
            while self._pictures and not _fit([*self._pictures.values(), pictures]):
                del self._pictures[min(self._pictures, key=lambda old: old.inspection.verdict is not Verdict.OK)]
            self._pictures[board] = pictures

    def get(self, board: Board) -> Pictures | None:
        """Only those that are ready to be drawn."""
        with self._lock:
            pictures = self._pictures.get(board)
        return None if isinstance(pictures, LatePictures) else pictures

    def assemble(self, board: Board) -> Pictures | None:
        """Makes them ready, which is too slow for the GUI thread."""
        with self._lock:
            pictures = self._pictures.get(board)
        if isinstance(pictures, LatePictures):
            pictures = pictures.assembled()
            with self._lock:
                if board in self._pictures:
                    self._pictures[board] = pictures
        return pictures

    def clear(self) -> None:
        with self._lock:
            self._pictures.clear()


def _fit(boards: list[Pictures]) -> bool:
    """Late pictures hold only their frame. The golden image is shared, and only stands in for their size."""
    sizes = (
        (1 if isinstance(each, LatePictures) else 2) * each.golden.nbytes + each.defect_map.nbytes for each in boards
    )
    return len(boards) <= MOST_BOARDS and sum(sizes) <= BUDGET_BYTES
