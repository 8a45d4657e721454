"""Cuts training pairs into batches. A pair costs more to make than to learn from, so each is used several times."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.autoencoder.encoding import CORRECTION_LEVELS, close_up, encode
from pcb_inspector.inspection.geometry import shrunk
from pcb_inspector.inspection.values import CELL_PX, Floats, Image, Kind
from pcb_inspector.synthetic.noise import pick
from pcb_inspector.synthetic.pairs import Pair

_CROP_CELLS = 32
_Item = TypeVar("_Item")


def restoration_batches(pairs: Iterator[Pair], rng: Generator, *, size: int, pool: int) -> Iterator[tuple[Floats, ...]]:
    """Batches for `restoration_loss`. Each takes one new pair into a pool of the latest `pool`."""
    for examples in _pooled(((pair.board, pair.golden, _targets(pair)) for pair in pairs), pool, fresh=1):
        inputs, targets = [], []
        for _ in range(size):
            board, golden, cells = pick(rng, examples)
            y, x = rng.integers(0, np.array(cells.shape[:2]) - _CROP_CELLS + 1)
            window = np.s_[y * CELL_PX : (y + _CROP_CELLS) * CELL_PX, x * CELL_PX : (x + _CROP_CELLS) * CELL_PX]
            turn = _random_turn(rng)
            inputs.append(encode(turn(board[window]), turn(golden[window])))
            targets.append(turn(cells[y : y + _CROP_CELLS, x : x + _CROP_CELLS]).transpose(2, 0, 1))
        stacked = np.stack(targets)
        yield np.stack(inputs), stacked[:, 0], stacked[:, 1], stacked[:, 2:]


def naming_batches(pairs: Iterator[Pair], rng: Generator, *, size: int, pool: int) -> Iterator[tuple[Floats, ...]]:
    """Batches for `naming_loss`."""

    def close_ups() -> Iterator[tuple[Image, Image, int]]:
        for pair in pairs:
            for defect in pair.defects:
                x0, y0, x1, y1 = map(int, defect.box + rng.integers(-1, 4, 4) * (-1, -1, 1, 1))  # calls are inexact
                box = x0, y0, x1, y1
                yield close_up(pair.board, box), close_up(pair.golden, box), list(Kind).index(defect.kind)

    for examples in _pooled(close_ups(), pool, fresh=size // 8):
        chosen = [(*pick(rng, examples), _random_turn(rng)) for _ in range(size)]
        inputs = [encode(turn(board), turn(golden)) for board, golden, _, turn in chosen]
        yield np.stack(inputs), np.array([kind for _, _, kind, _ in chosen], np.int64)


def _pooled(items: Iterator[_Item], size: int, fresh: int) -> Iterator[list[_Item]]:
    pool = list(islice(items, size // 8))
    while True:
        pool += islice(items, fresh)
        del pool[:-size]
        yield pool


def _targets(pair: Pair) -> Floats:
    """(cells, cells, 5): whether each cell needs restoring, its weight, and the correction's three channels."""
    height, width = pair.labels.shape
    labels = pair.labels.reshape(height // CELL_PX, CELL_PX, width // CELL_PX, CELL_PX).max((1, 3))
    need = labels > 0
    # A small defect fails a board as surely as a large one, so its few cells weigh more.
    weight = np.clip(12 / np.sqrt(np.bincount(labels.ravel()).clip(1)), 0.4, 5)[labels]
    weight[~need] = 1
    weight[~need & (cv2.dilate(labels, np.ones((3, 3), np.uint8)) > 0)] = 0.03  # blur spills over; either answer does
    correction = shrunk(cv2.subtract(pair.clean, pair.golden, dtype=cv2.CV_32F), CELL_PX) / CORRECTION_LEVELS
    return np.dstack([need, weight, correction]).astype(np.float32)


def _random_turn(rng: Generator) -> Callable[[Floats], Floats]:
    """One of the square's eight symmetries."""
    transposed, flip = rng.random() < 0.5, pick(rng, [None, 0, 1, -1])

    def turn(image: Floats) -> Floats:
        if image.shape[2] > 4:  # more channels than OpenCV transposes
            image = np.ascontiguousarray(image.swapaxes(0, 1) if transposed else image)
        elif transposed:
            image = cv2.transpose(image)
        return image if flip is None else cv2.flip(image, flip)

    return turn
