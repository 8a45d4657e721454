"""Chooses a model's two thresholds, on its calibration images alone."""

import logging
from collections.abc import Sequence

import numpy as np

from pcb_inspector.autoencoder.unguided import UnguidedAutoencoder
from pcb_inspector.inspection.equalise import preprocessed
from pcb_inspector.inspection.geometry import grown, window_of
from pcb_inspector.inspection.values import CELL_PX, Floats
from pcb_inspector.teaching.report import Progress
from pcb_inspector.training.metrics import Confusion
from pcb_inspector.training.pairs import load_pair
from pcb_inspector.training.patches import Outline, choose_patches, restore_patches

_PATCHES_PER_DEFECT, _MOST_PATCHES = 8, 500
_MISS_COST = 2  # false calls that are as bad as one missed defect
_SPILL_PX = 8  # evidence this near to a box belongs to it
_LEVELS = np.geomspace(2, 200, 400)
_DOUBT = 0.15  # each observation might as well have been this much higher or lower
_FEWEST_RIGHT = 0.9  # of the defects, and of the boards; below it the model is not fit for use

_logger = logging.getLogger(__name__)


def patch_limit(outlines: Sequence[Outline], network: UnguidedAutoencoder, seed: int, progress: Progress) -> float:
    count = min(_MOST_PATCHES, _PATCHES_PER_DEFECT * sum(len(outline.defects) for outline in outlines))
    patches = choose_patches(outlines, seed, count)
    evidence: dict[bool, list[float]] = {True: [], False: []}
    for results in restore_patches(patches, network):
        for result in results:
            evidence[result.patch.is_defect].append(float(result.evidence.max()))
        progress("Setting the threshold for patches", sum(map(len, evidence.values())) / len(patches))
    return best_limit(evidence[True], evidence[False], miss_cost=1)


def board_limit(outlines: Sequence[Outline], network: UnguidedAutoencoder, progress: Progress) -> float:
    """Weighs each defect against each board's worst sound place, which would fail it if it were a good board."""
    defects, sound = [], []
    for done, outline in enumerate(outlines):
        progress("Setting the threshold for boards", done / len(outlines))
        pair = load_pair(outline.sample)
        seen = preprocessed(pair.board, pair.table)
        _, evidence = network.restore_board(seen)
        defects += [float(evidence[window_of(box, CELL_PX)].max(initial=0)) for box in outline.defects]
        for box in (*outline.defects, *outline.strays):
            evidence[window_of(grown(box, _SPILL_PX), CELL_PX)] = 0
        sound.append(float(evidence.max()))
    limit = best_limit(defects, sound, _MISS_COST)
    _warn_if_weak(Confusion.of(defects, sound, limit))
    return limit


def _warn_if_weak(found: Confusion) -> None:
    """A model that has learned nothing finds nothing, and so passes every board."""
    defects, boards = found.tp + found.fn, found.tn + found.fp
    if found.tp < _FEWEST_RIGHT * defects or found.tn < _FEWEST_RIGHT * boards:
        _logger.warning(
            "The model is weak: on its calibration images it misses %d of %d defects, and calls falsely on %d of %d "
            "boards. Train it for longer or on more pairs before relying on it.",
            *(found.fn, defects, found.fp, boards),
        )


def best_limit(bad: Sequence[float], good: Sequence[float], miss_cost: float) -> float:
    """The limit with the least share of errors. Counting near misses as part errors centres it in a gap."""

    def above(evidence: Sequence[float]) -> Floats:
        distance = np.log(np.maximum(evidence, 1e-3)[:, None] / _LEVELS) / _DOUBT
        share: Floats = (0.5 + 0.5 * np.tanh(distance)).mean(0)
        return share

    return float(_LEVELS[np.argmin(miss_cost * (1 - above(bad)) + above(good))])
