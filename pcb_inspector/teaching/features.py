"""Finds the places of a golden image that show the same feature: the rims of like pads, a shiny trace, the edge."""

from functools import reduce

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import disc, shrunk, strongest_channel
from pcb_inspector.inspection.values import CELL_PX, Image, Mask

Cell = tuple[int, int]  # row and column

_RADIUS_CELLS = 2
_ALIKE = 16  # grey levels
_LEAST_SHARE = 0.02  # of the board: shiny features differ by more than that, so the likest places count too
_MOST_SHARE = 0.1  # what covers more is the board's plain ground, and no feature


class Features:
    """A feature is the darkest, mean and brightest colour round a cell, which do not depend on how it is turned."""

    def __init__(self, golden: Image, board: Mask) -> None:
        cells, around = shrunk(golden, CELL_PX), disc(_RADIUS_CELLS)
        self._traits = cv2.erode(cells, around), cv2.blur(cells, (3, 3)), cv2.dilate(cells, around)
        self._board = board[::CELL_PX, ::CELL_PX] > 0

    def like(self, cell: Cell) -> Mask | None:
        """True for each cell that shows this one's feature, or touches one that does. None on plain ground."""
        differences = (cv2.absdiff(trait, np.array([*trait[cell], 0], float)) for trait in self._traits)
        unlike = cv2.erode(strongest_channel(reduce(cv2.max, differences)), disc(1))
        on_board = unlike[self._board]
        if np.mean(on_board <= _ALIKE) > _MOST_SHARE:
            return None
        return np.asarray((unlike <= _ALIKE) | (unlike < np.quantile(on_board, _LEAST_SHARE)))
