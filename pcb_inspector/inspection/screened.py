"""Scores a large board only where a quick first pass has doubts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from pcb_inspector.inspection.calls import Mark
from pcb_inspector.inspection.defect_map import CONTEXT_PX, Restoration
from pcb_inspector.inspection.geometry import area_of, box_round, grown, window_of
from pcb_inspector.inspection.placed import Backdrop, Placed
from pcb_inspector.inspection.scoring import Scorer
from pcb_inspector.inspection.values import CELL_PX, LOWEST_THRESHOLD, Box, Floats, Image, Reference

_MARGINS_PX = (16, 128)  # round each doubt; the second is for a mark that runs on beyond the first
_RIM_CELLS = 2
_MOST_SHARE = 0.6  # of the board; beyond it, the whole is quicker than its pieces


class Screen(Protocol):
    def doubts(self, placed: Placed, halved_frame: Image, anyway: Sequence[Box]) -> list[Box] | None:
        """Boxes round all that might be a mark, and round `anyway`; or None if that is much of the board."""

    def restore(self, board: Image, golden: Image, within: Sequence[Box]) -> Restoration:
        """As a Restorer, within these boxes. Elsewhere the picture is unset, and nothing is found."""


class ScreenedScorer:
    """Where it finds a mark, score and outline are as if the whole board had been scored."""

    def __init__(self, reference: Reference, scorer: Scorer, screen: Screen) -> None:
        self._scorer, self._screen = scorer, screen
        # The screen knows nothing of what is fainter than a mark at the ordinary sensitivity.
        self._sensitive = [box_round(np.array(area.points)) for area in reference.areas if area.sensitivity > 1]
        # Like the autoencoder, it gets the golden image in ignored areas: a difference there would hide one beside it.
        unseen = None if scorer.ignored is None else scorer.ignored | ~scorer.board_mask
        self._blind_backdrop = None if unseen is None else Backdrop(reference.golden, unseen)
        self._variants = [variant.box for variant in reference.learned.variants] if reference.learned else []

    def score(self, placed: Placed, halved_frame: Image, masked: Sequence[Box]) -> tuple[Image, Image, Floats] | None:
        """The board and its restoration, both shown only round the marks, and the map. None: score it whole."""
        seen = replace(placed, backdrop=self._blind_backdrop) if self._blind_backdrop else placed
        codes = self._scorer.hidden_by(masked)  # these move from board to board, so they are scored instead
        doubts = self._screen.doubts(seen, halved_frame, [*self._sensitive, *codes])
        if doubts is None:
            return None
        for margin_px in _MARGINS_PX:
            boxes = [grown(box, margin_px) for box in doubts]
            around = [grown(box, CONTEXT_PX) for box in boxes]
            if sum(map(area_of, around)) > _MOST_SHARE * np.prod(placed.size):
                break
            board = placed.only([*around, *(grown(box, CONTEXT_PX + 16) for box in self._variants)])
            restored, defect_map = self._scorer.score(board, masked, partial(self._screen.restore, within=boxes))
            if _holds_its_marks(defect_map, boxes):
                return board, restored, defect_map
        return None


def surroundings(marks: Sequence[Mark]) -> list[Box]:
    """All that the namer may look at, for the marks whose close-up reaches beyond the autoencoder's context."""
    reaches = [(mark.box, round(1.1 * np.hypot(*np.ptp(mark.pixels, axis=0))) + 28) for mark in marks]
    return [grown(box, reach_px) for box, reach_px in reaches if reach_px > CONTEXT_PX]


def _holds_its_marks(defect_map: Floats, boxes: Sequence[Box]) -> bool:
    warm = defect_map >= LOWEST_THRESHOLD / 2
    for box in boxes:
        warm[window_of(grown(box, -_RIM_CELLS * CELL_PX), CELL_PX)] = False
    return not warm.any()
