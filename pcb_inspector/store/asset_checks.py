"""Whether a recipe's arrays fit one another, and could fail a bad board. Each check raises ValueError."""

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import window_of
from pcb_inspector.inspection.values import CELL_PX, DEFAULT_THRESHOLD, Floats, Learned, Mask, Reference
from pcb_inspector.store.recipe_limits import LEAST_INSPECTED_PX

# Teaching gives 4.5 and up for the fine view, 1 and up for the coarse one. The boldest defect has evidence near 100.
_LEAST_TOLERANCE, _MOST_USUAL_TOLERANCE, _MOST_TOLERANCE = 0.1, 100, 10_000
_MOST_USUAL_COARSE_TOLERANCE = 255  # it is in grey levels, and real assembled boards have been taught 40


def check_taught(reference: Reference) -> None:
    height, width = reference.golden.shape[:2]
    if reference.mask.shape != (height, width) or reference.tolerance.shape != (height / CELL_PX, width / CELL_PX):
        raise ValueError("its golden image, mask and tolerance differ in size")
    coarse = [] if reference.coarse_tolerance is None else [reference.coarse_tolerance]
    if {exemplar.shape[:2] for exemplar in reference.exemplars} != {tolerance.shape for tolerance in coarse}:
        raise ValueError("its exemplars and their tolerance differ in size")
    if any(each.shape not in [(height / side, width / side) for side in (CELL_PX, 2 * CELL_PX)] for each in coarse):
        raise ValueError("its exemplars do not fit its golden image")
    _check_mask(reference.mask)
    tolerances = [reference.tolerance, *coarse]
    if not all(np.isfinite(each).all() and each.min() >= _LEAST_TOLERANCE for each in tolerances):
        raise ValueError(f"its tolerance is not a number of {_LEAST_TOLERANCE} or more everywhere")
    # Where parts move, the fine view may rightly be blind.
    _check_not_blind(tolerances[-1], reference.mask, _MOST_USUAL_COARSE_TOLERANCE if coarse else _MOST_USUAL_TOLERANCE)


def check_learned(learned: Learned, reference: Reference) -> None:
    ceiling = learned.ceiling
    if ceiling.shape != reference.tolerance.shape or not 0 <= ceiling.min() <= ceiling.max() <= DEFAULT_THRESHOLD:
        raise ValueError(f"its learned ceiling is not a number from 0 to {DEFAULT_THRESHOLD:g} for each cell")
    for variant in learned.variants:
        on_cells = all(edge >= 0 and edge % CELL_PX == 0 for edge in variant.box)
        if not on_cells or reference.golden[window_of(variant.box)].shape != variant.pixels.shape:
            raise ValueError(f"its learned variant at {variant.box} does not fit the golden image")


def _check_mask(mask: Mask) -> None:
    """Any grey counts as fixture, and is not inspected."""
    if cv2.hasNonZero(cv2.inRange(mask, 1, 254)):
        raise ValueError("its mask is not black and white")
    if cv2.countNonZero(mask) < min(LEAST_INSPECTED_PX, mask.size):
        raise ValueError("its mask covers no board")


def _check_not_blind(tolerance: Floats, mask: Mask, most_usual: float) -> None:
    step = len(mask) // len(tolerance)
    on_board = tolerance[mask[::step, ::step] > 0]
    if tolerance.max() > _MOST_TOLERANCE or 2 * np.count_nonzero(on_board > most_usual) > on_board.size:
        raise ValueError("its tolerance is so wide that no defect could exceed it")
