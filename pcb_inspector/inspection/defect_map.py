"""The restored board, and the map of how the board differs from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from pcb_inspector.inspection.coarse import coarse_scores
from pcb_inspector.inspection.geometry import window_of
from pcb_inspector.inspection.values import CELL_PX, LOWEST_THRESHOLD, Box, Floats, Image, Reference

CONTEXT_PX = 64  # as far as the autoencoder sees
_PLAIN_CHANGE = 5  # grey levels; a restoration that changes a cell by less has found that much less
_NEARBY = (15, 15)  # cells
_GRAVE_CHANGE = 10  # grey levels, as a mean over all that is nearby


@dataclass(frozen=True)
class Restoration:
    image: Image  # the board without its defects
    confidence: Floats  # for each cell, -log of the chance that it was sound; 0 where the board was left as it is


Restorer = Callable[[Image, Image], Restoration]  # from the board and the golden image


def score_board(board: Image, reference: Reference, restore: Restorer) -> tuple[Image, Floats]:
    """The restored board and its defect map."""
    restoration = restore(board, reference.golden)
    scores = evidence_map(board, restoration) / reference.tolerance
    if reference.coarse_tolerance is None:
        return restoration.image, scores
    coarse = coarse_scores(board, reference.exemplars, reference.coarse_tolerance)
    restored, strange = restoration.image.copy(), coarse >= LOWEST_THRESHOLD
    cells_of(restored)[strange] = cells_of(reference.golden)[strange]
    return restored, np.maximum(scores, coarse)


def part_of(reference: Reference, box: Box) -> Reference:
    """What `score_board` needs for one piece of the board. The box runs along the edges of the coarse view's pixels."""

    def cut(array: Floats) -> Floats:
        return np.ascontiguousarray(array[window_of(box, reference.golden.shape[0] // array.shape[0])])

    return replace(
        reference,
        golden=cut(reference.golden),
        mask=cut(reference.mask),
        tolerance=cut(reference.tolerance),
        exemplars=tuple(map(cut, reference.exemplars)),
        coarse_tolerance=None if reference.coarse_tolerance is None else cut(reference.coarse_tolerance),
    )


def where_set(cells: Floats) -> tuple[Floats, Floats]:
    """Rows and columns of the true cells; several times quicker than numpy's `nonzero` in two dimensions."""
    return np.divmod(np.flatnonzero(cells), cells.shape[1])


def cells_of(image: Image) -> Image:
    """A (rows, columns, CELL_PX, CELL_PX, 3) view."""
    height, width = image.shape[:2]
    return image.reshape(height // CELL_PX, CELL_PX, width // CELL_PX, CELL_PX, 3).swapaxes(1, 2)


def evidence_map(board: Image, restoration: Restoration) -> Floats:
    """For each cell, the difference between board and restoration, weighed by the network's confidence.

    Confidence decides, since a bright glint is no likelier a defect than a dim short. But it levels off once a defect
    is certain, so the amount of difference nearby raises the evidence further: a graver defect scores higher.
    """
    touched = where_set(restoration.confidence != 0)
    difference = cells_of(restoration.image)[touched].astype(np.int16) - cells_of(board)[touched]
    change, evidence = np.zeros((2, *restoration.confidence.shape), np.float32)
    change[touched] = np.abs(difference).reshape(-1, CELL_PX * CELL_PX * 3).max(1)
    gravity = 1 + 0.5 * np.log1p(cv2.blur(change, _NEARBY)[touched] / _GRAVE_CHANGE)
    evidence[touched] = restoration.confidence[touched] * np.minimum(change[touched] / _PLAIN_CHANGE, 1) * gravity
    return evidence
