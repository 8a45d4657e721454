"""Scores a board as its recipe says: blind where it is ignored or masked, weighed by area, less what was learned."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.areas import board_mask_of, cell_weights, ignored_mask
from pcb_inspector.inspection.defect_map import Restorer, score_board
from pcb_inspector.inspection.excuses import excuse_faint, excuse_variants
from pcb_inspector.inspection.geometry import grown, overlap, shrunk
from pcb_inspector.inspection.values import CELL_PX, LOWEST_THRESHOLD, Box, Floats, Image, Mask, Reference

_CODE_PLAY = 0.25  # of its taught place's width


class Scorer:
    """A recipe with no areas, codes or lessons costs nothing here."""

    def __init__(self, reference: Reference, restore: Restorer) -> None:
        self.board_mask = board_mask_of(reference)
        self.unsteady = ignored_mask(reference.areas, reference.golden.shape, reference.code_places)
        self.ignored = ignored_mask(reference.areas, reference.golden.shape)
        self._weights = cell_weights(reference.areas, reference.golden.shape)
        self._restore = restore
        self._reference = reference
        if reference.outline is not None:  # it may have been drawn after the exemplars were taken
            self._reference = _with_blank_exemplars(reference, cv2.bitwise_not(self.board_mask))

    def score(self, board: Image, masked: Sequence[Box] = (), restore: Restorer | None = None) -> tuple[Image, Floats]:
        """The restored board and its defect map. `masked` is in the golden image's pixels.

        `restore` stands in for the recipe's restorer on the board as a whole.
        """
        restore = restore or self._restore
        codes = self.hidden_by(masked)
        blind = ignored_mask(self._reference.areas, self.board_mask.shape, codes) if codes else self.ignored
        if blind is None:
            return self._score(board, self._reference, restore)
        # The network sees the golden image there. A difference would otherwise spill over the area's border.
        seen = cv2.copyTo(self._reference.golden, blind, board.copy())
        restored, scores = self._score(seen, _with_blank_exemplars(self._reference, blind), restore)
        scores[shrunk(blind, CELL_PX) == 255] = 0
        return cv2.copyTo(board, blind, restored), scores

    def hidden_by(self, masked: Sequence[Box]) -> list[Box]:
        """A code hides its taught place and a little round it. Anywhere else it is a stray label, and a defect."""
        codes = []
        for box, place in product(masked, self._reference.code_places):
            if overlap(box, place) and (near := overlap(box, grown(place, round(_CODE_PLAY * (place[2] - place[0]))))):
                codes += [place, near]
        return codes

    def _score(self, board: Image, reference: Reference, restore: Restorer) -> tuple[Image, Floats]:
        restored, scores = score_board(board, reference, restore)
        if not np.isfinite(scores).all():
            raise FrameError("the defect map is not a number in places: the recipe or its model is damaged")
        weights, learned = self._weights, reference.learned
        if learned:
            warm = LOWEST_THRESHOLD if weights is None else LOWEST_THRESHOLD / float(weights.max())
            excuse_variants(scores, board, reference, self._restore, learned.variants, warm)
        if weights is not None:
            scores *= weights
        if learned:
            excuse_faint(scores, learned.ceiling if weights is None else learned.ceiling * weights)
        return restored, scores


def _with_blank_exemplars(reference: Reference, blind: Mask) -> Reference:
    """The coarse view must find the golden image wherever the board has been given it."""
    if not reference.exemplars:
        return reference
    factor = len(reference.golden) // len(reference.exemplars[0])
    golden, mask = shrunk(reference.golden, factor), cv2.inRange(shrunk(blind, factor), 128, 255)
    return replace(reference, exemplars=tuple(cv2.copyTo(golden, mask, each.copy()) for each in reference.exemplars))
