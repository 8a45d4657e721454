"""What a live picture says about focus, exposure and colour, for the person who sets a camera up."""

import cv2
import numpy as np

from pcb_inspector.inspection.values import Image, Mask

MOST_CLIPPED = 0.01  # of the picture; a few glints on solder are normal
_CLIPPED_LEVEL = 254
_CENTRE_PX = 1024
_CARD_LEVELS = (20, 245)  # beyond, a channel's mean says nothing about its gain


def focus_of(picture: Image) -> float:
    """Edge contrast in the middle, at full resolution. It peaks at the best focus, and ignores exposure."""
    grey = cv2.cvtColor(_centre(picture, _CENTRE_PX, _CENTRE_PX), cv2.COLOR_BGR2GRAY)
    energy = sum(cv2.norm(slope, cv2.NORM_L2SQR) for slope in cv2.spatialGradient(grey))
    return float(100 * np.sqrt(energy / grey.size) / (grey.mean() + 1))


def clipped_in(picture: Image) -> Mask:
    """255 where a channel is at its limit, so that a defect there could not be seen."""
    return cv2.bitwise_not(cv2.inRange(picture, (0, 0, 0), (_CLIPPED_LEVEL - 1,) * 3))


def with_ghost(picture: Image, golden: Image, opacity: float) -> Image:
    """The golden board over the middle of the picture, pixel for pixel, as a board in focus would appear."""
    result = picture.copy()
    under = _centre(result, *golden.shape[:2])
    under[:] = cv2.addWeighted(under, 1 - opacity, _centre(golden, *under.shape[:2]), opacity, 0)
    return result


def balanced(card: Image, ratios: tuple[float, float, float]) -> tuple[float, float, float] | None:
    """The red, green and blue ratios that would make the middle of this picture grey. None if too dark or bright."""
    blue, green, red = cv2.mean(_centre(card, card.shape[0] // 2, card.shape[1] // 2))[:3]
    if min(blue, green, red) < _CARD_LEVELS[0] or max(blue, green, red) > _CARD_LEVELS[1]:
        return None
    return ratios[0] * green / red, ratios[1], ratios[2] * green / blue


def _centre(picture: Image, height: int, width: int) -> Image:
    top, left = max(picture.shape[0] - height, 0) // 2, max(picture.shape[1] - width, 0) // 2
    return picture[top : top + height, left : left + width]
