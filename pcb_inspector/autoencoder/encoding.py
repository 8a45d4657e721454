"""How pictures enter the networks. Training and inspection both come through here, so they cannot differ."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import shrunk
from pcb_inspector.inspection.values import Floats, Image

CHANNELS = 8
STRIDE_PX = 16  # the autoencoder takes sides that are multiples of this
CLOSE_UP_CHANNELS = 2 + CHANNELS
CLOSE_UP_PX = 32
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


def close_up(board: Image, golden: Image, pixels: Floats) -> Floats:
    """The namer's (CLOSE_UP_CHANNELS, CLOSE_UP_PX, CLOSE_UP_PX) view of the mark made of the (n, 2) x and y `pixels`.

    A defect's kind is mostly a matter of which sides of it touch its own material. So the first two planes show board
    and golden image stretched until the mark fills the middle, on a scale from the colour that was there (0) to the
    one that is there now (1). The other planes show the neighbourhood as it is.
    """
    centre, sides, angle = cv2.minAreaRect(pixels.astype(np.float32))
    x, y = pixels[:: 1 + len(pixels) // 200].T
    new, old = np.median(board[y, x], 0), np.median(golden[y, x], 0)
    axis = (new - old) / max(float(np.sum((new - old) ** 2)), 25)
    tight, wide = np.array(sides) * 1.4 + 14, np.full(2, max(sides) * 1.5 + 36)
    toward_new = [((_view(image, centre, tight, angle) - old) @ axis).clip(-1, 2) for image in (board, golden)]
    around = encode(_view(board, centre, wide, angle), _view(golden, centre, wide, angle))
    return np.concatenate([np.array(toward_new, np.float32) * 2 - 1, around])


def _view(image: Image, centre: Sequence[float], sides: Floats, angle_deg: float) -> Image:
    fine = 2 * CLOSE_UP_PX  # sampled twice as finely, then averaged, so that thin gaps are not stepped over
    turn = cv2.getRotationMatrix2D((0, 0), -angle_deg, 1)[:, :2] * sides / fine
    to_image = np.column_stack([turn, centre - turn @ np.full(2, (fine - 1) / 2)])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return shrunk(cv2.warpAffine(image, to_image, (fine, fine), flags=flags, borderMode=cv2.BORDER_REPLICATE), 2)
