"""How pictures enter the networks. Training and inspection both come through here, so they cannot differ."""

import cv2
import numpy as np

from pcb_inspector.inspection.values import Box, Floats, Image

CHANNELS = 6
STRIDE_PX = 16  # the autoencoder takes sides that are multiples of this
CLOSE_UP_PX = 48
CORRECTION_LEVELS = 64  # grey levels for one unit of the autoencoder's correction

# A trace under solder mask differs from its gap by a tenth of what a glint on a pad does.
# Companding keeps the first well above rounding without letting the second swamp the network.
_COMPANDED = np.arcsinh((np.arange(256, dtype=np.float32) - 128) / 10)
_LEVELLED = np.sqrt(np.arange(256, dtype=np.float32)) / 4 - 2.2


def encode(board: Image, golden: Image) -> Floats:
    """(CHANNELS, height, width) float32: how the board differs from the golden image, then that image."""
    planes = np.empty((CHANNELS, *board.shape[:2]), np.float32)
    difference = cv2.addWeighted(board, 1, golden, -1, 128)
    for start, (image, table) in enumerate([(difference, _COMPANDED), (golden, _LEVELLED)]):
        for channel, plane in enumerate(cv2.split(image)):
            cv2.LUT(plane, table, dst=planes[3 * start + channel])
    return planes


def close_up(image: Image, box: Box) -> Image:
    """A square round a mark, with room to see what it touches, at the size that the namer takes."""
    x0, y0, x1, y1 = box
    side = round(max(x1 - x0, y1 - y0) * 1.5 + 26)
    square = cv2.getRectSubPix(image, (side, side), ((x0 + x1 - 1) / 2, (y0 + y1 - 1) / 2))
    return cv2.resize(square, (CLOSE_UP_PX, CLOSE_UP_PX), interpolation=cv2.INTER_AREA)
