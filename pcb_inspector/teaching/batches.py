"""Cuts training pairs into batches. A pair costs more to make than to learn from, so each is used several times."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.autoencoder.close_ups import close_ups
from pcb_inspector.autoencoder.encoding import CORRECTION_LEVELS, NEARBY_PX, encode
from pcb_inspector.inspection.geometry import shrunk
from pcb_inspector.inspection.values import CELL_PX, Floats, Image, Kind
from pcb_inspector.synthetic.noise import pick
from pcb_inspector.synthetic.pairs import Pair
from pcb_inspector.teaching.outline import is_binarised

Example = tuple[Image, Image, Floats]  # a board, its golden image, and (rows, columns, values) targets for its cells

_CROP_CELLS = 32
_Item = TypeVar("_Item")


def restoration_batches(pairs: Iterator[Pair], rng: Generator, *, size: int, pool: int) -> Iterator[tuple[Floats, ...]]:
    """Batches for `restoration_loss`. Each takes one new pair into a pool of the latest `pool`."""
    for examples in pooled(((pair.board, pair.golden, _targets(pair)) for pair in pairs), pool, fresh=1):
        inputs, targets = crops(examples, rng, size, _CROP_CELLS, NEARBY_PX)
        yield inputs, targets[:, 0], targets[:, 1], targets[:, 2:]


def crops(examples: Sequence[Example], rng: Generator, count: int, cells: int, nearby_px: int) -> tuple[Floats, Floats]:
    """Random squares of `cells` a side, turned at random: encoded, and their (count, values, cells, cells) targets."""
    inputs, targets = [], []
    for _ in range(count):
        board, golden, wanted = pick(rng, examples)
        y, x = rng.integers(0, np.array(wanted.shape[:2]) - cells + 1)
        window = np.s_[y * CELL_PX : (y + cells) * CELL_PX, x * CELL_PX : (x + cells) * CELL_PX]
        turn = _random_turn(rng)
        inputs.append(encode(turn(board[window]), turn(golden[window]), nearby_px))
        targets.append(turn(wanted[y : y + cells, x : x + cells]).transpose(2, 0, 1))
    return np.stack(inputs), np.stack(targets)


def naming_batches(pairs: Iterator[Pair], rng: Generator, *, size: int, pool: int) -> Iterator[tuple[Floats, ...]]:
    """Batches for `naming_loss`."""

    def named_views() -> Iterator[tuple[Floats, int]]:
        for pair in pairs:
            for number, defect in enumerate(pair.defects, 1):
                if defect.kind is Kind.OTHER and is_binarised(pair.golden):
                    continue  # in two levels, dirt cannot be told from copper
                mark = (pair.labels == number).view(np.uint8)
                inexact = pick(rng, [cv2.dilate, cv2.erode])(mark, np.ones((pick(rng, [1, 2, 3]),) * 2, np.uint8))
                pixels = np.argwhere(inexact if inexact.sum() > 0.5 * mark.sum() else mark)[:, ::-1]
                (view,) = close_ups(pair.board, pair.golden, [pixels])
                yield view.astype(np.float16), list(Kind).index(defect.kind)

    for examples in pooled(named_views(), pool, fresh=size // 8):
        views, kinds = zip(*(pick(rng, examples) for _ in range(size)), strict=True)
        turned = np.rot90(np.array(views, np.float32), int(rng.integers(4)), (2, 3))
        yield np.ascontiguousarray(turned[..., :: pick(rng, [1, -1])]), np.array(kinds, np.int64)


def pooled(items: Iterator[_Item], size: int, fresh: int) -> Iterator[list[_Item]]:
    pool = list(islice(items, size // 8))
    while True:
        pool += islice(items, fresh)
        del pool[:-size]
        yield pool


def greatest(values: Floats, side: int) -> Floats:
    """Of each square of this side."""
    squares: Floats = values.reshape(len(values) // side, side, -1, side).max((1, 3))
    return squares


def _targets(pair: Pair) -> Floats:
    """(cells, cells, 5): whether each cell needs restoring, its weight, and the correction's three channels."""
    labels = greatest(pair.labels, CELL_PX)
    need = labels > 0
    # A small defect fails a board as surely as a large one, so its few cells weigh more.
    weight = np.clip(12 / np.sqrt(np.bincount(labels.ravel()).clip(1)), 0.7, 5)[labels]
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
