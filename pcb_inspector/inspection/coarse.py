"""The coarse view, for assembled boards: how far each region is from the nearest that a good board has shown.

Parts sit a little differently on every board, so no one golden image fits them all. Here each region may follow its
own good board, at its own offset.
"""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import shrunk
from pcb_inspector.inspection.values import CELL_PX, Floats, Image

# Good boards are never far below their tolerance; cubing keeps 1 where it is and lets them look cold.
SCORE_POWER = 3
_REGION = (11, 11)  # in pixels of an exemplar, as is the reach
_REACH = 2
_LARGE_BOARD_PX = 3e6
_OFFSETS = [(x, y) for x, y in product(range(-_REACH, _REACH + 1), repeat=2) if x * x + y * y <= _REACH**2 + 1]
_CHANNEL_MEAN = np.full((1, 3), 1 / 3)


def exemplar_of(board: Image) -> Image:
    return shrunk(board, CELL_PX if board.size / 3 < _LARGE_BOARD_PX else 2 * CELL_PX)


def strangeness(small: Image, exemplars: Sequence[Image]) -> Floats:
    """For each pixel of a board shrunk as the exemplars are: its region's mean grey levels from the nearest match."""
    height, width = small.shape[:2]
    nearest = np.full((height, width), np.iinfo(np.uint16).max, np.uint16)
    for exemplar in exemplars:
        padded = cv2.copyMakeBorder(exemplar, *(_REACH,) * 4, cv2.BORDER_REPLICATE)
        for x, y in _OFFSETS:
            moved = padded[_REACH + y : _REACH + y + height, _REACH + x : _REACH + x + width]
            difference = cv2.transform(cv2.absdiff(small, moved), _CHANNEL_MEAN)
            cv2.min(nearest, cv2.boxFilter(difference, cv2.CV_16U, _REGION, normalize=False), nearest)
    return nearest / np.float32(_REGION[0] * _REGION[1])


def coarse_scores(board: Image, exemplars: Sequence[Image], tolerance: Floats) -> Floats:
    """A score for each cell. `tolerance` is the strangeness that scores 1."""
    small = shrunk(board, board.shape[0] // tolerance.shape[0])
    scores = (strangeness(small, exemplars) / tolerance) ** SCORE_POWER
    return cv2.resize(scores, (board.shape[1] // CELL_PX, board.shape[0] // CELL_PX))
