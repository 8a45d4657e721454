"""How marks enter the namer, in training and in inspection."""

from collections.abc import Sequence

import cv2
import numpy as np

from pcb_inspector.autoencoder.encoding import CHANNELS, NEARBY_PX, encode
from pcb_inspector.inspection.geometry import shrunk
from pcb_inspector.inspection.values import Floats, Image

CLOSE_UP_CHANNELS = 2 + CHANNELS
CLOSE_UP_PX = 32
_FINE_PX = 2 * CLOSE_UP_PX  # sampled twice as finely, then averaged, so that thin gaps are not stepped over
_STEPS = (np.indices((_FINE_PX, _FINE_PX))[::-1].reshape(2, -1) + 0.5) / _FINE_PX - 0.5
_UNIT_SQUARE = np.vstack([_STEPS, np.ones(_FINE_PX**2)]).astype(np.float32)  # x, y and 1 for each sample


def close_ups(board: Image, golden: Image, marks: Sequence[Floats]) -> Floats:
    """The namer's (marks, CLOSE_UP_CHANNELS, CLOSE_UP_PX, CLOSE_UP_PX) views. A mark is (n, 2) x and y of its pixels.

    A defect's kind is mostly a matter of which sides of it touch its own material. So the first two planes show board
    and golden image stretched until the mark fills the middle, on a scale from the colour that was there (0) to the
    one that is there now (1). The other planes show the neighbourhood as it is.
    """
    rectangles = (cv2.minAreaRect(pixels.astype(np.float32)) for pixels in marks)
    centres, sides, angles_deg = map(np.array, zip(*rectangles, strict=True))
    new, old = (np.array([_usual_colour(image, pixels) for pixels in marks]) for image in (board, golden))
    axes = (new - old) / np.maximum(np.sum((new - old) ** 2, 1, keepdims=True), 25)
    tight, wide = sides * 1.4 + 14, sides.max(1, keepdims=True).repeat(2, 1) * 1.5 + 36
    planes = np.empty((len(marks), CLOSE_UP_CHANNELS, CLOSE_UP_PX, CLOSE_UP_PX), np.float32)
    for plane, views in enumerate(_views((board, golden), centres, tight, angles_deg)):
        toward_new = views.reshape(len(marks), -1, 3).astype(np.float32) @ axes[:, :, None]
        toward_new -= old[:, None] @ axes[:, :, None]
        planes[:, plane] = toward_new.clip(-1, 2).reshape(views.shape[:3]) * 2 - 1
    # They are encoded one above another, with rows between that keep each from seeing the next.
    apart = np.arange(-NEARBY_PX, CLOSE_UP_PX + NEARBY_PX).clip(0, CLOSE_UP_PX - 1)
    around = (
        views.take(apart, 1).reshape(-1, CLOSE_UP_PX, 3) for views in _views((board, golden), centres, wide, angles_deg)
    )
    encoded = encode(next(around), next(around)).reshape(CHANNELS, len(marks), -1, CLOSE_UP_PX)
    planes[:, 2:] = encoded[:, :, NEARBY_PX:-NEARBY_PX].swapaxes(0, 1)
    return planes


def _usual_colour(image: Image, pixels: Floats) -> Floats:
    """The median, several times quicker than numpy's on so few values."""
    x, y = pixels[:: 1 + len(pixels) // 200].T
    ranked = np.sort(image[y, x], 0).astype(np.float32)
    middle: Floats = (ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2
    return middle


def _views(images: Sequence[Image], centres: Floats, sides: Floats, angles_deg: Floats) -> list[Image]:
    """For each image, (n, CLOSE_UP_PX, CLOSE_UP_PX, 3) pictures of these turned rectangles."""
    cos, sin = np.cos(np.radians(angles_deg)), np.sin(np.radians(angles_deg))
    width, height = sides.T
    poses = np.array(
        [[cos * width, -sin * height, centres[:, 0]], [sin * width, cos * height, centres[:, 1]]], np.float32
    )
    x, y = (poses.swapaxes(1, 2) @ _UNIT_SQUARE).reshape(2, -1, _FINE_PX)
    fine = (cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for image in images)
    return [shrunk(views, 2).reshape(-1, CLOSE_UP_PX, CLOSE_UP_PX, 3) for views in fine]
