"""A board that has been found in its frame, whose pixels are aligned only where somebody wants them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import shrunk, window_of
from pcb_inspector.inspection.lighting import Light
from pcb_inspector.inspection.values import Box, Floats, Image, Mask
from pcb_inspector.inspection.warp import NODE_PX, Warp, between, outside, resampled
from pcb_inspector.inspection.workers import on_all_cores

_PIECE_PX = 384  # its steps stay within a processor's cache


@dataclass(frozen=True, eq=False)
class Backdrop:
    """What stands in for a board's fixture, and for what its frame does not show."""

    golden: Image
    fixture: Mask | None

    @cached_property
    def halved(self) -> "Backdrop":
        """A pixel that is partly board stays the frame's, or a speck at the edge would lose half of itself."""
        fixture = None if self.fixture is None else cv2.inRange(shrunk(self.fixture, 2), 255, 255)
        return Backdrop(shrunk(self.golden, 2), fixture)


@dataclass(frozen=True, eq=False)
class Placed:
    """Its pictures are aligned with the golden image, and in its light. Boxes are in its full-size pixels."""

    frame: Image
    warp: Warp
    light: Light
    backdrop: Backdrop

    @property
    def size(self) -> tuple[int, int]:
        return self.backdrop.golden.shape[1], self.backdrop.golden.shape[0]

    def whole(self) -> Image:
        return self.only([(0, 0, *self.size)])

    def only(self, boxes: Iterable[Box], board: Image | None = None) -> Image:
        """A picture of the board's size that shows these boxes, and is black elsewhere; or adds them to `board`."""
        canvas = np.zeros(self.backdrop.golden.shape, np.uint8) if board is None else board
        pieces = [
            (left, top, min(left + _PIECE_PX, x1), min(top + _PIECE_PX, y1))
            for x0, y0, x1, y1 in map(self._on_nodes, boxes)
            for top in range(y0, y1, _PIECE_PX)
            for left in range(x0, x1, _PIECE_PX)
        ]

        def paste(piece: Box) -> None:  # not made in place, since boxes may overlap
            canvas[window_of(piece)] = self.part(piece)

        on_all_cores(paste, pieces)
        return canvas

    def part(self, box: Box, halved_frame: Image | None = None) -> Image:
        """One box, whose near corner is a multiple of NODE_PX, on this thread. From a `halved_frame`, at half size."""
        frame, backdrop, factor = self.frame, self.backdrop, 1
        if halved_frame is not None:
            frame, backdrop, factor = halved_frame, backdrop.halved, 2
        window, (x0, y0, x1, y1) = window_of(box, factor), box
        golden = backdrop.golden[window]
        shown = np.s_[: golden.shape[0], : golden.shape[1]]
        x, y, gain = self._nodes[:, y0 // NODE_PX : (y1 - 1) // NODE_PX + 3, x0 // NODE_PX : (x1 - 1) // NODE_PX + 3]
        board = resampled(frame, x, y, factor)[shown]
        self.light.apply(board, golden, between(gain, factor)[shown])
        if backdrop.fixture is not None:
            cv2.copyTo(golden, backdrop.fixture[window], board)
        if outside(self.frame, x, y).any():
            cv2.copyTo(golden, outside(self.frame, between(x, factor), between(y, factor))[shown], board)
        return board

    def squares(self, corners: Floats, side_px: int) -> tuple[Image, Image]:
        """Many small squares side by side, of the board and of the golden image, which costs far less than a `part`
        for each. Their side and their (n, 2) near corners are multiples of NODE_PX, and they lie within the board."""
        nodes = _side_by_side(self._nodes.transpose(1, 2, 0), corners // NODE_PX, side_px // NODE_PX + 2)
        x, y, gain = (_inner(plane, side_px) for plane in cv2.split(nodes))
        golden = _side_by_side(self.backdrop.golden, corners, side_px)
        board = cv2.remap(self.frame, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        self.light.apply(board, golden, gain)
        unseen = outside(self.frame, x, y)
        if self.backdrop.fixture is not None:
            unseen |= _side_by_side(self.backdrop.fixture, corners, side_px)
        return cv2.copyTo(golden, unseen, board), golden

    @cached_property
    def _nodes(self) -> Floats:
        """(3, rows, columns): where each node lands, as x and y, and the light's gain there."""
        x, y = cv2.split(self.warp.landings)
        return np.stack([x, y, self.light.gain_at_nodes(x.shape)])

    def _on_nodes(self, box: Box) -> Box:
        x0, y0 = (max(0, edge) // NODE_PX * NODE_PX for edge in box[:2])
        x1, y1 = (min(side, -(-edge // NODE_PX) * NODE_PX) for edge, side in zip(box[2:], self.size, strict=True))
        return x0, y0, x1, y1


def _side_by_side(picture: Floats, corners: Floats, side: int) -> Floats:
    return np.hstack([picture[y : y + side, x : x + side] for x, y in corners.tolist()])


def _inner(nodes: Floats, side_px: int) -> Floats:
    """`between`, for squares of nodes that lie side by side."""
    rows = cv2.resize(nodes, None, fx=NODE_PX, fy=1).reshape(len(nodes), -1, side_px + 2 * NODE_PX)
    return cv2.resize(rows[..., NODE_PX:-NODE_PX].reshape(len(nodes), -1), None, fx=1, fy=NODE_PX)[NODE_PX:-NODE_PX]
