"""The quick first pass: a small network looks at the board at half size, and says where to look closely."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import cv2
import numpy as np

from pcb_inspector.autoencoder.encoding import NEARBY_PX
from pcb_inspector.autoencoder.guided import Autoencoder
from pcb_inspector.autoencoder.sessions import Device
from pcb_inspector.autoencoder.tiles import fill_in_tiles
from pcb_inspector.inspection.defect_map import Restoration, where_set
from pcb_inspector.inspection.geometry import Window, boxes_of_pieces, window_of
from pcb_inspector.inspection.placed import Placed
from pcb_inspector.inspection.values import CELL_PX, Box, Floats, Image
from pcb_inspector.inspection.warp import NODE_PX
from pcb_inspector.inspection.workers import CORES, on_all_cores

SCREEN_CELL_PX = 2 * CELL_PX
_SURE = 9.0  # a suspicion counts from 0; from here up a glance would only confirm it
_TILE_PX, _HALO_PX = 384, (8, 8)  # at half size; a seam may change a suspicion a little, but never a score
_GLANCE_PX, _GLANCES_AT_ONCE = 48, 48
_DOUBTFUL_LOG_ODDS = -1.5  # of the autoencoder at a glance; the weakest mark needs more than 0
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Screen:
    """It gives up when its glances would cover more than `most_glanced` of the board."""

    def __init__(self, screen: bytes, model: bytes, device: Device = "auto", most_glanced: float = 0.75) -> None:
        self._network, self._autoencoder = Autoencoder(screen, device), Autoencoder(model, device)
        self._most_glanced = most_glanced

    def restore(self, board: Image, golden: Image, within: Sequence[Box]) -> Restoration:
        return self._autoencoder.restore(board, golden, within)

    def doubts(self, placed: Placed, halved_frame: Image, anyway: Sequence[Box] = ()) -> list[Box] | None:
        suspicion = self._suspicion(placed, halved_frame)
        sure = cv2.dilate((suspicion >= _SURE).view(np.uint8), _NEIGHBOURS)
        for box in anyway:
            sure[window_of(box, SCREEN_CELL_PX)] = 1
        peaks = (suspicion > 0) & (suspicion == cv2.dilate(suspicion, _NEIGHBOURS)) & (sure == 0)
        cells = np.column_stack(where_set(peaks)[::-1])
        last = (np.array(placed.size) - _GLANCE_PX) // NODE_PX * NODE_PX
        # A glance has other squares beside it, where the picture has its edge. It cannot speak for a place there.
        at_edge = ((cells == 0) | ((cells + 1) * SCREEN_CELL_PX >= last + _GLANCE_PX)).any(1)
        sure[cells[at_edge, 1], cells[at_edge, 0]] = 1
        corners = (cells[~at_edge] * SCREEN_CELL_PX // NODE_PX * NODE_PX - NODE_PX).clip(0, last)
        corners = np.unique(corners[:, ::-1], axis=0)[:, ::-1]  # row by row, as the frame lies in memory
        if len(corners) * _GLANCE_PX**2 > self._most_glanced * np.prod(placed.size):
            return None
        lots = np.array_split(corners, -(-len(corners) // (_GLANCES_AT_ONCE * CORES)) * CORES or 1)
        doubted = cv2.dilate(sure, _NEIGHBOURS)
        for box in chain.from_iterable(on_all_cores(partial(self._glance, placed), filter(len, lots))):
            doubted[window_of(box, SCREEN_CELL_PX)] = 1
        pieces = np.multiply(boxes_of_pieces(doubted), SCREEN_CELL_PX)
        return list(map(tuple, pieces.tolist()))

    def _suspicion(self, placed: Placed, halved_frame: Image) -> Floats:
        golden = placed.backdrop.halved.golden

        def work(window: Window) -> Floats:
            rows, columns = window
            board = placed.part((2 * columns.start, 2 * rows.start, 2 * columns.stop, 2 * rows.stop), halved_frame)
            return suspicion_of(self._network, board, golden[window])

        suspicion = np.empty([-(-side // CELL_PX) for side in golden.shape[:2]], np.float32)
        fill_in_tiles(suspicion, work, _TILE_PX, _HALO_PX, CELL_PX)
        return suspicion

    def _glance(self, placed: Placed, corners: Floats) -> list[Box]:
        """What the autoencoder doubts in these squares, at full size but with little round them."""
        log_odds = self._autoencoder.cells_of_part(*placed.squares(corners, _GLANCE_PX))[0]
        rows, columns = where_set(log_odds > _DOUBTFUL_LOG_ODDS)
        squares, columns = np.divmod(columns, _GLANCE_PX // CELL_PX)
        places = corners[squares] + np.column_stack([columns, rows]) * CELL_PX
        return [(x, y, x + CELL_PX, y + CELL_PX) for x, y in places.tolist()]


def suspicion_of(network: Autoencoder, halved_board: Image, halved_golden: Image) -> Floats:
    """For each cell of the screen."""
    suspicion: Floats = network.cells_of_part(halved_board, halved_golden, NEARBY_PX // 2)[0]
    return suspicion
