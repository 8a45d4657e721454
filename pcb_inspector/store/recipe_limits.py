"""The limits on what a user may draw or type into a recipe. Each check raises RecipeError."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from pcb_inspector.inspection.areas import board_mask_of, ignored_mask
from pcb_inspector.inspection.values import (
    LEAST_SENSITIVITY,
    MOST_SENSITIVITY,
    Area,
    CameraSettings,
    Mask,
    Polygon,
    Reference,
)
from pcb_inspector.store.errors import RecipeError

MOST_AREAS = 200
MOST_CORNERS = 1000
LARGEST_MIN_SIZE_PX = 200.0
LEAST_INSPECTED_PX = 32 * 32
_FARTHEST_PX = 100_000


def check_markup(outline: Polygon | None, areas: Sequence[Area], min_size_px: float) -> None:
    if not 0 <= min_size_px <= LARGEST_MIN_SIZE_PX:  # a NaN fails too
        raise RecipeError(f"the minimum size must be from 0 to {LARGEST_MIN_SIZE_PX:g} pixels, not {min_size_px:g}")
    if outline is not None:
        _check_polygon(outline, "the outline")
    if len(areas) > MOST_AREAS:
        raise RecipeError(f"a recipe can have {MOST_AREAS} areas, not {len(areas)}")
    for number, area in enumerate(areas, 1):
        name = f"area {area.name or number}"
        _check_polygon(area.points, name)
        if not area.ignored and not LEAST_SENSITIVITY <= area.sensitivity <= MOST_SENSITIVITY:
            raise RecipeError(
                f"the sensitivity of {name} must be from {LEAST_SENSITIVITY:g} to {MOST_SENSITIVITY:g}, "
                f"or 0 to ignore it, not {area.sensitivity:g}"
            )


def check_drawings(reference: Reference) -> None:
    if reference.outline or reference.areas or reference.code_places:
        ignored = ignored_mask(reference.areas, reference.mask.shape, reference.code_places)
        check_something_is_inspected(board_mask_of(reference), ignored)


def check_something_is_inspected(board: Mask, ignored: Mask | None) -> None:
    """Otherwise every board would pass."""
    if cv2.countNonZero(board if ignored is None else cv2.subtract(board, ignored)) < LEAST_INSPECTED_PX:
        raise RecipeError("the outline and the ignored areas leave nothing to inspect")


def check_camera(camera: CameraSettings) -> CameraSettings:
    if camera.exposure_us is not None and not 0 < camera.exposure_us < math.inf:
        raise RecipeError(f"the exposure must be above 0 microseconds, not {camera.exposure_us}")
    if camera.gain_db is not None and not math.isfinite(camera.gain_db):
        raise RecipeError(f"the gain must be a number, not {camera.gain_db}")
    ratios = camera.white_balance
    if ratios is not None and (len(ratios) != 3 or not all(0 < ratio < math.inf for ratio in ratios)):
        raise RecipeError(f"the white balance must be three ratios above 0, not {ratios}")
    return camera


def _check_polygon(points: Polygon, name: str) -> None:
    if not 3 <= len(points) <= MOST_CORNERS:
        raise RecipeError(f"{name} must have from 3 to {MOST_CORNERS} corners, not {len(points)}")
    if not all(len(point) == 2 and all(abs(each) <= _FARTHEST_PX for each in point) for point in points):
        raise RecipeError(f"each corner of {name} must be an x and a y within {_FARTHEST_PX} pixels")
    if cv2.contourArea(cv2.convexHull(np.array(points, np.float32))) < 1:
        raise RecipeError(f"{name} encloses nothing")
