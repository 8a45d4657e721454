"""Two ways for a defect map to forget verified false calls. Neither touches what is stronger or looks different."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from pcb_inspector.inspection.defect_map import CONTEXT_PX, Restorer, part_of, score_board
from pcb_inspector.inspection.geometry import shifted_box, shrunk, window_of
from pcb_inspector.inspection.values import CELL_PX, LOWEST_THRESHOLD, Box, Floats, Image, Reference, Variant

_GRID_PX = 16  # the autoencoder's stride, and whole pixels of the coarse view


def excuse_faint(scores: Floats, ceiling: Floats) -> None:
    """Lowers the cells under the ceiling, in place, to the strongest other cell of their mark.

    So a mark that rises above the ceiling keeps its whole score and outline.
    """
    warm = scores >= LOWEST_THRESHOLD
    excused = warm & (scores <= ceiling)
    if not excused.any():
        return
    count, numbers = cv2.connectedComponents(warm.view(np.uint8))
    labels = np.asarray(numbers, np.int32)
    strongest, others = np.zeros(count, np.float32), warm & ~excused
    np.maximum.at(strongest, labels[others], scores[others])
    scores[excused] = np.minimum(scores[excused], strongest[labels[excused]])


def excuse_variants(
    scores: Floats, board: Image, reference: Reference, restore: Restorer, variants: Sequence[Variant], warm: float
) -> None:
    """Where a variant's place scores `warm` or more, judges it against the variant too, and keeps the lower scores."""
    for variant in variants:
        here = scores[window_of(variant.box, CELL_PX)]
        if here.max() >= warm and _looks_like(variant, board, reference.golden):
            np.minimum(here, _scores_against(variant, board, reference, restore), out=here)


def _looks_like(variant: Variant, board: Image, golden: Image) -> bool:
    """More than like the golden image. Otherwise each variant would give a defect there a chance to slip by."""
    place = window_of(variant.box)
    return cv2.norm(board[place], variant.pixels) < cv2.norm(board[place], golden[place])


def _scores_against(variant: Variant, board: Image, reference: Reference, restore: Restorer) -> Floats:
    x0, y0, x1, y1 = variant.box
    left, top = (max(0, edge - CONTEXT_PX) // _GRID_PX * _GRID_PX for edge in (x0, y0))
    right, bottom = (-(-(edge + CONTEXT_PX) // _GRID_PX) * _GRID_PX for edge in (x1, y1))
    around: Box = (left, top, right, bottom)
    within = shifted_box(variant.box, -left, -top)
    part = part_of(reference, around)
    golden = part.golden.copy()
    golden[window_of(within)] = variant.pixels
    exemplars = part.exemplars and (*part.exemplars, shrunk(golden, len(golden) // len(part.exemplars[0])))
    piece = np.ascontiguousarray(board[window_of(around)])
    return score_board(piece, replace(part, golden=golden, exemplars=exemplars), restore)[1][window_of(within, CELL_PX)]
