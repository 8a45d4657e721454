"""Sets a screen's limit from painted defects: low enough that it suspects all that the autoencoder finds of them."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator

from pcb_inspector.autoencoder.networks import ScreenNetwork
from pcb_inspector.autoencoder.runtime import Autoencoder
from pcb_inspector.autoencoder.screen import SCREEN_CELL_PX, suspicion_of
from pcb_inspector.autoencoder.weights import to_onnx
from pcb_inspector.inspection.calls import find_marks
from pcb_inspector.inspection.defect_map import Restorer, evidence_map
from pcb_inspector.inspection.geometry import grown, shrunk, window_of
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Box, Image
from pcb_inspector.synthetic.pairs import Pair
from pcb_inspector.teaching.distil import halved_board

_WEAKEST_SCORE = DEFAULT_THRESHOLD / 2  # these are harder to suspect than calls, and so give those a margin
_HARDEST = 3  # the limit follows their mean, since one alone may be a freak
_MARGIN, _CALL_MARGIN = 0.7, 1.7  # in log-odds: under those, and under the call that was least suspected


@dataclass(frozen=True, eq=False)
class Trial:
    """A pair as the screen sees it, and the score and box of each painted defect that the autoencoder finds there."""

    board: Image
    golden: Image
    finds: list[tuple[float, Box]]


def trial_of(pair: Pair, restore: Restorer, tolerance: float, rng: Generator) -> Trial:
    restoration = restore(pair.board, pair.golden)
    marks = find_marks(evidence_map(pair.board, restoration) / tolerance, pair.board, restoration.image)
    painted = (mark for mark in marks if pair.labels[mark.pixels[:, 1], mark.pixels[:, 0]].any())
    finds = [(mark.score, mark.box) for mark in painted if mark.score >= _WEAKEST_SCORE]
    return Trial(halved_board(pair.board, rng), shrunk(pair.golden, 2), finds)


def with_limit(network: ScreenNetwork, trials: list[Trial]) -> bytes:
    """The ONNX screen, shifted so that its limit is 0. It must not have learned from the trials."""
    screen, finds = Autoencoder(to_onnx(network), "cpu"), []
    for trial in trials:
        suspicion = suspicion_of(screen, trial.board, trial.golden)
        for score, box in trial.finds:
            finds.append((suspicion[window_of(grown(box, SCREEN_CELL_PX), SCREEN_CELL_PX)].max(), score))
    suspicions, scores = np.transpose(sorted(finds))
    calls = suspicions[scores >= DEFAULT_THRESHOLD]
    limit = (calls - _CALL_MARGIN).min(initial=suspicions[:_HARDEST].mean() - _MARGIN)
    with torch.no_grad():
        network.get_parameter("head.bias").sub_(float(limit))
    return to_onnx(network)
