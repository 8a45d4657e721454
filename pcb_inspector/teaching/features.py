"""Finds the places of a golden image that show the same feature: the rims of like pads, a shiny trace, the edge."""

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import disc, shrunk
from pcb_inspector.inspection.values import CELL_PX, Image, Mask

Cell = tuple[int, int]  # row and column

_RADIUS_CELLS = 2
_ALIKE = 16  # grey levels


class Features:
    """A feature is the darkest, mean and brightest colour round a cell, which do not depend on how it is turned."""

    def __init__(self, golden: Image) -> None:
        cells, around = shrunk(golden, CELL_PX), disc(_RADIUS_CELLS)
        self._traits = cv2.erode(cells, around), cv2.blur(cells, (3, 3)), cv2.dilate(cells, around)

    def like(self, cell: Cell) -> Mask:
        """True for each cell that shows this one's feature, or touches one that does."""
        alike = np.full(self._traits[0].shape[:2], 255, np.uint8)
        for trait in self._traits:
            colour = trait[cell].astype(float)
            alike &= cv2.inRange(trait, colour - _ALIKE, colour + _ALIKE)
        return cv2.dilate(alike, disc(1)) > 0
