"""Runs a network over a picture of any size, in tiles that meet without a seam."""

from collections.abc import Callable, Sequence
from itertools import pairwise, product

import cv2
import numpy as np

from pcb_inspector.autoencoder.encoding import STRIDE_PX
from pcb_inspector.inspection.geometry import Window
from pcb_inspector.inspection.values import Box, Floats, Image
from pcb_inspector.inspection.workers import CORES, on_all_cores


def fill_in_tiles(
    result: Floats,
    work: Callable[[Window], Floats],
    tile_px: int,
    halo_px: tuple[int, int],
    step_px: int = 1,
    within: Sequence[Box] | None = None,
) -> None:
    """`result` is (rows, columns, ...), with a value every `step_px`; `work` gives that for a window of the picture.

    `halo_px` is how far the network sees before and after a place, in multiples of STRIDE_PX. With `within`, only the
    tiles that cover those boxes are filled.
    """

    def fill(tile: tuple[tuple[int, int], ...]) -> None:
        (y0, y1), (x0, x1) = tile
        top, left = max(0, y0 - halo_px[0]), max(0, x0 - halo_px[0])
        output = work(np.s_[top : y1 + halo_px[1], left : x1 + halo_px[1]])
        y0, y1, x0, x1, top, left = (edge // step_px for edge in (y0, y1, x0, x1, top, left))
        result[y0:y1, x0:x1] = output[y0 - top : y1 - top, x0 - left : x1 - left]

    height, width = result.shape[0] * step_px, result.shape[1] * step_px
    if within is None:
        tiles = list(product(*_cuts(height, width, tile_px)))
    else:
        tiles = [
            tile
            for x0, y0, x1, y1 in within
            for tile in product(_spans(y0, y1, height, tile_px), _spans(x0, x1, width, tile_px))
        ]
    # One tile on each core is quicker than every core on one tile, and the encoding is shared out too.
    on_all_cores(fill, tiles)


def padded(image: Image) -> Image:
    below, beside = (-side % STRIDE_PX for side in image.shape[:2])
    return cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REFLECT) if below or beside else image


def _cuts(height: int, width: int, tile_px: int) -> list[list[tuple[int, int]]]:
    """Spans down and across for even tiles, as many as keep every core busy to the end."""
    rows, columns = -(-height // tile_px), -(-width // tile_px)
    while rows * columns % CORES and width / (columns + 1) >= tile_px / 5:
        rows, columns = (rows + 1, columns) if height / rows > width / columns else (rows, columns + 1)
    return [
        list(pairwise(sorted({*(side * i // count // STRIDE_PX * STRIDE_PX for i in range(count)), side})))
        for side, count in ((height, rows), (width, columns))
    ]


def _spans(start: int, end: int, side: int, tile_px: int) -> list[tuple[int, int]]:
    start, end = max(0, start) // STRIDE_PX * STRIDE_PX, min(side, -(-end // STRIDE_PX) * STRIDE_PX)
    return list(pairwise([*range(start, end, tile_px), end]))
