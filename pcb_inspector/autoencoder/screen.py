"""The quick first pass: a twin of the autoencoder looks at the board at half size, and says where to look closely."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import cv2
import numpy as np

from pcb_inspector.autoencoder.encoding import NEARBY_PX
from pcb_inspector.autoencoder.guided import Autoencoder
from pcb_inspector.autoencoder.tiles import Window, fill_in_tiles
from pcb_inspector.inspection.defect_map import Restoration, where_set
from pcb_inspector.inspection.geometry import shifted_box, window_of
from pcb_inspector.inspection.placed import Placed
from pcb_inspector.inspection.values import CELL_PX, Box, Floats, Image, Mask
from pcb_inspector.inspection.warp import NODE_PX
from pcb_inspector.inspection.workers import on_all_cores

_SUSPECT_LOG_ODDS = -3.0  # of the twin: low enough to drop no call of benchmarks/screen.py
_SURE_LOG_ODDS = 4.0  # from here up a glance would only confirm it
_TILE_PX, _HALO_PX = 640, (16, 16)  # at half size; a seam may change a suspicion a little, but never a score
_CELL_PX = 2 * CELL_PX
_GLANCE_PX, _GLANCES_AT_ONCE = 64, 24
_DOUBTFUL_LOG_ODDS = -1.3  # of the autoencoder at a glance; the weakest mark needs more than 0
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Screen:
    """It gives up when its glances would cover more than `most_glanced` of the board."""

    def __init__(self, twin: Autoencoder, autoencoder: Autoencoder, most_glanced: float = 0.5) -> None:
        self._twin, self._autoencoder, self._most_glanced = twin, autoencoder, most_glanced

    def restore(self, board: Image, golden: Image, within: Sequence[Box]) -> Restoration:
        return self._autoencoder.restore(board, golden, within)

    def doubts(self, placed: Placed) -> list[Box] | None:
        suspicion = self._suspicion(placed)
        sure = cv2.dilate((suspicion >= _SURE_LOG_ODDS).view(np.uint8), _NEIGHBOURS)
        peaks = (suspicion > _SUSPECT_LOG_ODDS) & (suspicion == cv2.dilate(suspicion, _NEIGHBOURS)) & (sure == 0)
        centres = (np.column_stack(where_set(peaks)[::-1]) + 0.5) * _CELL_PX
        last = (np.array(placed.size) - _GLANCE_PX + NODE_PX - 1) // NODE_PX
        corners = np.unique(np.rint((centres - _GLANCE_PX / 2) / NODE_PX).clip(0, last).astype(int), axis=0) * NODE_PX
        if len(corners) * _GLANCE_PX**2 > self._most_glanced * np.prod(placed.size):
            return None
        squares = [(x, y, x + _GLANCE_PX, y + _GLANCE_PX) for x, y in corners.tolist()]
        lots = [squares[start : start + _GLANCES_AT_ONCE] for start in range(0, len(squares), _GLANCES_AT_ONCE)]
        doubted = cv2.dilate(sure, _NEIGHBOURS)
        for box in chain.from_iterable(on_all_cores(partial(self._glance, placed), lots)):
            doubted[window_of(box, _CELL_PX)] = 1
        return _boxes_round(doubted, _CELL_PX)

    def _suspicion(self, placed: Placed) -> Floats:
        """The twin's log-odds for each of its cells."""
        halved = placed.halved()
        golden = halved.backdrop.golden

        def work(window: Window) -> Floats:
            rows, columns = window
            board = halved.part((2 * columns.start, 2 * rows.start, 2 * columns.stop, 2 * rows.stop))
            suspicion: Floats = self._twin.cells_of_part(board, golden[window], NEARBY_PX // 2)[0]
            return suspicion

        suspicion = np.empty([-(-side // CELL_PX) for side in golden.shape[:2]], np.float32)
        fill_in_tiles(suspicion, work, _TILE_PX, _HALO_PX, CELL_PX)
        return suspicion

    def _glance(self, placed: Placed, squares: Sequence[Box]) -> list[Box]:
        """What the autoencoder doubts in these squares, at full size but with little round them."""
        boards = [_filled(placed.part(square)) for square in squares]
        goldens = [_filled(placed.backdrop.golden[window_of(square)]) for square in squares]
        doubtful = self._autoencoder.cells_of_squares(boards, goldens)[:, 0] > _DOUBTFUL_LOG_ODDS
        return [
            shifted_box(box, *squares[index][:2])
            for index in np.flatnonzero(doubtful.any((1, 2))).tolist()
            for box in _boxes_round(doubtful[index].view(np.uint8), CELL_PX)
        ]


def _filled(square: Image) -> Image:
    """The last square of a row or column may hang over the board's edge."""
    return cv2.copyMakeBorder(square, 0, _GLANCE_PX - len(square), 0, _GLANCE_PX - square.shape[1], cv2.BORDER_REFLECT)


def _boxes_round(cells: Mask, cell_px: int) -> list[Box]:
    boxes = map(cv2.boundingRect, cv2.findContours(cells, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
    return [(x * cell_px, y * cell_px, (x + width) * cell_px, (y + height) * cell_px) for x, y, width, height in boxes]
