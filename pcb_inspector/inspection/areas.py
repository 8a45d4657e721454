"""The outline and the areas that a user draws, as masks and as weights for the defect map."""

from collections.abc import Sequence

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import polygon_of, shrunk, window_of
from pcb_inspector.inspection.values import CELL_PX, Area, Box, Floats, Mask, Polygon, Reference

_CORNER_SLACK = 0.004  # of the outline's length
_FRACTION_BITS = 4


def board_mask_of(reference: Reference) -> Mask:
    """Where the board is: within the drawn outline, or else where teaching found it."""
    return reference.mask if reference.outline is None else filled(reference.outline, reference.mask.shape)


def filled(points: Polygon, shape: tuple[int, ...]) -> Mask:
    return _fill(np.zeros(shape[:2], np.uint8), points, 255)


def ignored_mask(areas: Sequence[Area], shape: tuple[int, ...], codes: Sequence[Box] = ()) -> Mask | None:
    """The ignored areas and the codes' boxes, or None when there are neither."""
    if not codes and not any(area.ignored for area in areas):
        return None
    mask = np.zeros(shape[:2], np.uint8)
    for area in areas:
        _fill(mask, area.points, 255 * area.ignored)
    for box in codes:
        mask[window_of(box)] = 255
    return mask


def cell_weights(areas: Sequence[Area], shape: tuple[int, ...]) -> Floats | None:
    """The sensitivity of each cell, or None when it is 1 everywhere. A cell on a border gets the higher one."""
    if all(area.ignored for area in areas):
        return None
    weights = np.ones((shape[0] // CELL_PX, shape[1] // CELL_PX), np.float32)
    for area in areas:
        cover = shrunk(filled(area.points, shape), CELL_PX)
        np.maximum(weights, area.sensitivity, out=weights, where=cover > 0)
        weights[cover == 255] = area.sensitivity
    return weights


def outline_of(mask: Mask) -> Polygon | None:
    """A few corners round all of a mask, for a user to move. None when it covers the whole picture."""
    if mask.all():
        return None
    pieces = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    contour = pieces[0] if len(pieces) == 1 else cv2.convexHull(np.vstack(pieces))
    few = cv2.approxPolyDP(contour, _CORNER_SLACK * cv2.arcLength(contour, closed=True), closed=True)
    return polygon_of(few.reshape(-1, 2) + 0.5)


def _fill(mask: Mask, points: Polygon, value: int) -> Mask:
    centres = np.rint((np.array(points) - 0.5) * 2**_FRACTION_BITS).astype(np.int32)
    return cv2.fillPoly(mask, [centres], value, shift=_FRACTION_BITS)
