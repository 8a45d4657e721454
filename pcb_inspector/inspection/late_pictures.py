"""Pictures that are put together when first looked at. Most boards pass, and nobody looks."""

from functools import cached_property
from typing import Any

from pcb_inspector.inspection.defect_map import cells_of, where_set
from pcb_inspector.inspection.placed import Placed
from pcb_inspector.inspection.values import Floats, Image, Pictures


class LatePictures(Pictures):
    placed: Placed
    restored_cells: Image  # the pixels of the cells that score above 0, row by row

    def __new__(cls, *_: Any, **fields: Any) -> Any:
        """`dataclasses.replace` gives every field, and gets plain pictures."""
        return Pictures(**fields) if fields else super().__new__(cls)

    def __init__(self, placed: Placed, restored: Image, defect_map: Floats, to_frame: Floats, /) -> None:
        """`restored` need show only those cells."""
        vars(self).update(golden=placed.backdrop.golden, defect_map=defect_map, to_frame=to_frame)
        vars(self).update(placed=placed, restored_cells=cells_of(restored)[where_set(defect_map > 0)])

    @cached_property
    def board(self) -> Image:
        return self.placed.whole()

    @cached_property
    def restored(self) -> Image:
        restored = self.board.copy()
        cells_of(restored)[where_set(self.defect_map > 0)] = self.restored_cells
        return restored

    def __reduce__(self) -> tuple[Any, ...]:
        return Pictures, (self.board, self.golden, self.restored, self.defect_map, self.to_frame)
