"""A board that has been found in its frame, whose pixels are aligned only where somebody wants them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import shrunk, window_of
from pcb_inspector.inspection.lighting import Light
from pcb_inspector.inspection.values import Box, Image, Mask
from pcb_inspector.inspection.warp import NODE_PX, Warp
from pcb_inspector.inspection.workers import on_all_cores

_STRIP_PX = 128


@dataclass(frozen=True, eq=False)
class Backdrop:
    """What stands in for a board's fixture, and for what its frame does not show."""

    golden: Image
    fixture: Mask | None

    @cached_property
    def halved(self) -> "Backdrop":
        fixture = None if self.fixture is None else cv2.inRange(shrunk(self.fixture, 2), 128, 255)
        return Backdrop(shrunk(self.golden, 2), fixture)


@dataclass(frozen=True, eq=False)
class Placed:
    """Its pictures are aligned with the golden image, and in its light. Boxes are in its full-size pixels."""

    frame: Image
    warp: Warp
    light: Light
    backdrop: Backdrop
    factor: int = 1  # by which the frame, the backdrop and so the pictures are shrunk

    @property
    def size(self) -> tuple[int, int]:
        return self.backdrop.golden.shape[1] * self.factor, self.backdrop.golden.shape[0] * self.factor

    def halved(self) -> "Placed":
        return replace(self, frame=shrunk(self.frame, 2), backdrop=self.backdrop.halved, factor=2)

    def whole(self) -> Image:
        return self.only([(0, 0, *self.size)])

    def only(self, boxes: Iterable[Box], board: Image | None = None) -> Image:
        """A picture of the board's size that shows these boxes, and is black elsewhere; or adds them to `board`."""
        canvas = np.zeros(self.backdrop.golden.shape, np.uint8) if board is None else board
        strips = [
            (x0, top, x1, min(top + _STRIP_PX, y1))
            for x0, y0, x1, y1 in map(self._on_nodes, boxes)
            for top in range(y0, y1, _STRIP_PX)
            if x0 < x1  # a box may lie beside the picture
        ]

        def paste(strip: Box) -> None:  # not made in place, since boxes may overlap
            canvas[window_of(strip, self.factor)] = self.part(strip)

        on_all_cores(paste, strips)
        return canvas

    def part(self, box: Box) -> Image:
        """One box, whose near corner is a multiple of NODE_PX, on this thread."""
        window = window_of(box, self.factor)
        golden = self.backdrop.golden[window]
        board = np.empty(golden.shape, np.uint8)
        unseen = self.warp.straighten(self.frame, box, board, self.factor)
        self.light.apply(board, golden, box, self.factor)
        if self.backdrop.fixture is not None:
            cv2.copyTo(golden, self.backdrop.fixture[window], board)
        if unseen is not None:
            cv2.copyTo(golden, unseen, board)
        return board

    def _on_nodes(self, box: Box) -> Box:
        x0, y0 = (max(0, edge) // NODE_PX * NODE_PX for edge in box[:2])
        x1, y1 = (min(side, -(-edge // NODE_PX) * NODE_PX) for edge, side in zip(box[2:], self.size, strict=True))
        return x0, y0, x1, y1
