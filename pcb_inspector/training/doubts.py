"""Finds the sound places that a network in training takes for defects.

They are a few hundred on a board of millions of pixels, so crops cut at random would seldom show them.
"""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from pcb_inspector.autoencoder.tiles import padded
from pcb_inspector.inspection.equalise import preprocessed
from pcb_inspector.inspection.geometry import shrunk
from pcb_inspector.inspection.values import CELL_PX
from pcb_inspector.training.crops import Scene, Spot, as_planes, cut
from pcb_inspector.training.patches import PATCH_PX

_WORST = 2  # of each patch
_APART_CELLS = 8
_DOUBTFUL_LOG_ODDS = -1.5


def doubted_spots(network: nn.Module, scene: Scene, rng: Generator, device: str, *, half: bool) -> list[Spot]:
    """Tries one clean patch on a network that has a gate."""
    _, clean, corner = cut(scene, rng.uniform(0, scene.board.shape[1::-1]), PATCH_PX)
    given = torch.from_numpy(as_planes(padded(preprocessed(clean, scene.table))[None])).to(device)
    with torch.no_grad(), torch.autocast(device, torch.bfloat16, enabled=half):
        log_odds = shrunk(network.eval()(given)[0, 3].contiguous().cpu().numpy(), CELL_PX)
    network.train()
    spots = []
    for _ in range(_WORST):
        _, highest, _, cell = cv2.minMaxLoc(log_odds)
        if highest > _DOUBTFUL_LOG_ODDS:
            x, y = (corner + np.array(cell) * CELL_PX).tolist()
            spots.append(Spot(scene, (x, y, x + CELL_PX, y + CELL_PX)))
            cv2.circle(log_odds, cell, _APART_CELLS, _DOUBTFUL_LOG_ODDS, cv2.FILLED)
    return spots
