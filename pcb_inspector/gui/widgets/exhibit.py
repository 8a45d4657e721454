"""A board's pictures as the window keeps them: each pixel once, however many views show it."""

from dataclasses import dataclass

import cv2

from pcb_inspector.inspection.defect_map import cells_of, where_set
from pcb_inspector.inspection.geometry import window_of
from pcb_inspector.inspection.late_pictures import LatePictures
from pcb_inspector.inspection.values import CELL_PX, Box, Floats, Image, Pictures

_CELL_HALVINGS = CELL_PX.bit_length() - 1  # which leave one pixel of a cell


class Pyramid:
    """A picture, and copies halved again and again, each made when it is first drawn. Those are for the GUI thread."""

    def __init__(self, picture: Image) -> None:
        self._halvings = [picture]

    def size(self, halvings: int = 0) -> tuple[int, int]:
        height, width = self._halved(halvings).shape[:2]
        return width, height

    def part(self, box: Box, halvings: int = 0) -> Image:
        """The box lies within `size` for these halvings."""
        return self._halved(halvings)[window_of(box)]

    def _halved(self, times: int) -> Image:
        while len(self._halvings) <= times and min(self._halvings[-1].shape[:2]) > 1:
            self._halvings.append(cv2.resize(self._halvings[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._halvings[min(times, len(self._halvings) - 1)]


class Patched:
    """As a Pyramid: another's picture, but for a few cells. They are laid on whatever part is drawn."""

    def __init__(self, base: Pyramid, places: tuple[Floats, Floats], cells: Image) -> None:
        self._base, self._places = base, places
        self._cells = Pyramid(cells.reshape(-1, CELL_PX, 3))  # one below the other
        self._small: Pyramid | None = None  # the whole, from one pixel a cell down

    def size(self, halvings: int = 0) -> tuple[int, int]:
        return self._base.size(halvings)

    def part(self, box: Box, halvings: int = 0) -> Image:
        if halvings > _CELL_HALVINGS:
            self._small = self._small or Pyramid(self.part((0, 0, *self.size(_CELL_HALVINGS)), _CELL_HALVINGS))
            return self._small.part(box, halvings - _CELL_HALVINGS)
        (x0, y0, x1, y1), side, (rows, columns) = box, CELL_PX >> halvings, self._places
        left, top, right, bottom = x0 // side, y0 // side, -(-x1 // side), -(-y1 // side)
        inside = (top <= rows) & (rows < bottom) & (left <= columns) & (columns < right)
        if not inside.any():
            return self._base.part(box, halvings)
        part = self._base.part((left * side, top * side, right * side, bottom * side), halvings).copy()
        cells = self._cells.part((0, 0, *self._cells.size(halvings)), halvings).reshape(-1, side, side, 3)
        part.reshape(bottom - top, side, -1, side, 3)[rows[inside] - top, :, columns[inside] - left] = cells[inside]
        return part[y0 - top * side : y1 - top * side, x0 - left * side : x1 - left * side]


Drawable = Pyramid | Patched


@dataclass(frozen=True, eq=False)
class Exhibit:
    board: Pyramid
    golden: Pyramid
    restored: Patched
    defect_map: Floats

    @staticmethod
    def of(pictures: Pictures) -> "Exhibit":
        """Too slow for the GUI thread if they are late, since the whole board is then aligned."""
        board, places = Pyramid(pictures.board), where_set(pictures.defect_map > 0)
        cells = pictures.restored_cells if isinstance(pictures, LatePictures) else cells_of(pictures.restored)[places]
        return Exhibit(board, Pyramid(pictures.golden), Patched(board, places, cells), pictures.defect_map)
