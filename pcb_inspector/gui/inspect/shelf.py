"""The bounded slot through which pixels pass from the worker to the window."""

import threading

from pcb_inspector.gui.inspect.state import Board
from pcb_inspector.inspection.values import Pictures, Verdict

BUDGET_BYTES = 256 * 2**20  # two boards of 16 megapixels, or a hundred small ones


class PictureShelf:
    """Any thread may call. Putting never waits: older pictures make room, those of good boards first."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pictures: dict[Board, Pictures] = {}

    def put(self, board: Board, pictures: Pictures) -> None:
        with self._lock:
            self._pictures.pop(board, None)
            # The golden image is the recipe's own, shared by all boards.
            size_bytes = pictures.board.nbytes + pictures.restored.nbytes + pictures.defect_map.nbytes
            while self._pictures and (len(self._pictures) + 1) * size_bytes > BUDGET_BYTES:
                del self._pictures[min(self._pictures, key=lambda old: old.inspection.verdict is not Verdict.OK)]
            self._pictures[board] = pictures

    def get(self, board: Board) -> Pictures | None:
        with self._lock:
            return self._pictures.get(board)

    def clear(self) -> None:
        with self._lock:
            self._pictures.clear()
