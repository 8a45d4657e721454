"""Teaches the screen, at half size, where an autoencoder would find something at full size."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.autoencoder.encoding import NEARBY_PX
from pcb_inspector.autoencoder.fitting import Batch
from pcb_inspector.inspection.defect_map import Restorer
from pcb_inspector.inspection.geometry import shrunk
from pcb_inspector.inspection.values import CELL_PX, Floats, Image
from pcb_inspector.synthetic.pairs import Pair
from pcb_inspector.teaching.batches import Example, crops, greatest

_FAINT_CONFIDENCE, _PLAIN_CONFIDENCE = 0.1, 0.7  # the second is just under the weakest mark that is kept
_CROP_CELLS = 16


def screening_example(pair: Pair, restore: Restorer, rng: Generator) -> Example:
    confidence = restore(pair.board, pair.golden).confidence
    return halved_board(pair.board, rng), shrunk(pair.golden, 2), _targets(pair, confidence)


def screening_batches(pools: Iterable[Sequence[Example]], rng: Generator, *, size: int) -> Iterator[Batch]:
    """A batch for `screening_loss` from each pool."""
    for examples in pools:
        inputs, targets = crops(examples, rng, size, _CROP_CELLS, NEARBY_PX // 2)
        yield inputs, targets[:, 0], targets[:, 1]


def halved_board(board: Image, rng: Generator) -> Image:
    """A frame is halved before it is aligned, so its pixels may fall between those of the halved golden image."""

    def shifted(image: Image, by: Floats) -> Image:
        return cv2.warpAffine(
            image, np.column_stack([np.eye(2), by]), image.shape[1::-1], borderMode=cv2.BORDER_REFLECT
        )

    offset = rng.integers(0, 2, 2)
    return shifted(shrunk(shifted(board, offset), 2), -offset / 2)


def _targets(pair: Pair, confidence: Floats) -> Floats:
    """(rows, columns, 2) for the screen's cells: whether each must be looked at, and its weight."""
    # Painted defects count even where the autoencoder misses them, as a margin.
    confidence, painted = greatest(confidence, 2), greatest(pair.labels, 2 * CELL_PX) > 0
    need = (confidence >= _PLAIN_CONFIDENCE) | painted
    _, marks, stats, _ = cv2.connectedComponentsWithStats(need.view(np.uint8))
    weight = np.clip(8 / stats[:, cv2.CC_STAT_AREA].clip(1) ** 0.75, 0.3, 8)[marks]  # one cell of a mark would do
    weight[need & (confidence < _PLAIN_CONFIDENCE)] *= 0.2
    weight[~need] = 1
    near = cv2.dilate(need.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    weight[~need & (near | (confidence >= _FAINT_CONFIDENCE))] = 0.03
    return np.dstack([need, weight]).astype(np.float32)
