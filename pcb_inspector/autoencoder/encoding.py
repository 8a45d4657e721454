"""How pictures enter the networks. Training and inspection both come through here, so they cannot differ."""

from functools import reduce

import cv2
import numpy as np

from pcb_inspector.inspection.values import Floats, Image

CHANNELS = 8
STRIDE_PX = 16  # the autoencoder takes sides that are multiples of this
CORRECTION_LEVELS = 64  # grey levels for one unit of the autoencoder's correction

# A trace under solder mask differs from its gap by a tenth of what a glint on a pad does.
# Companding keeps the first well above rounding without letting the second swamp the network.
_COMPANDED = np.arcsinh((np.arange(256, dtype=np.float32) - 128) / 10)
_LEVELLED = np.sqrt(np.arange(256, dtype=np.float32)) / 4 - 2.2
_EXCESS = np.sqrt(np.arange(256, dtype=np.float32) + 16) - 4
NEARBY_PX = 2


def encode(board: Image, golden: Image, nearby_px: int = NEARBY_PX) -> Floats:
    """(CHANNELS, height, width) float32: how the board differs from the golden image; that image; and how much
    brighter and darker the board is than anything nearby in it, which no shifted or blurred edge can explain."""
    nearby = np.ones((2 * nearby_px + 1,) * 2, np.uint8)
    ours, theirs = cv2.split(board), cv2.split(golden)
    brighter = reduce(cv2.max, (cv2.subtract(b, cv2.dilate(g, nearby)) for b, g in zip(ours, theirs, strict=True)))
    darker = reduce(cv2.max, (cv2.subtract(cv2.erode(g, nearby), b) for b, g in zip(ours, theirs, strict=True)))
    differences = [cv2.addWeighted(b, 1, g, -1, 128) for b, g in zip(ours, theirs, strict=True)]
    planes = [*differences, *theirs, brighter, darker]
    encoded = np.empty((CHANNELS, *board.shape[:2]), np.float32)
    for plane, table, out in zip(planes, [_COMPANDED] * 3 + [_LEVELLED] * 3 + [_EXCESS] * 2, encoded, strict=True):
        cv2.LUT(plane, table, dst=out)
    return encoded
