"""Fits the base autoencoder to one product: its real variation is to be left alone, and painted defects undone."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from pcb_inspector.autoencoder.fitting import fit, restoration_loss, torch_device
from pcb_inspector.autoencoder.networks import CompactAutoencoder
from pcb_inspector.autoencoder.runtime import Device, shipped_model
from pcb_inspector.autoencoder.weights import from_onnx, to_onnx
from pcb_inspector.inspection.areas import outline_of
from pcb_inspector.inspection.values import CELL_PX, Floats, Image, Mask
from pcb_inspector.inspection.workers import CORES
from pcb_inspector.synthetic.defects import ALL_KINDS
from pcb_inspector.synthetic.noise import pick, pick_row
from pcb_inspector.synthetic.pairs import PAIR_PX, Pair, drawn_pairs, painted_pair
from pcb_inspector.teaching.batches import restoration_batches
from pcb_inspector.teaching.golden import MOST_AVERAGED, trimmed_mean
from pcb_inspector.teaching.scratch import Kept, in_memory

STEPS = 700
_KEPT_PAIRS = 600
# Of the final weights. A few boards show less variation than the base model has seen, and it must not forget the rest.
_BASE_SHARE = 0.25
_DRAWN_SHARE = 0.3  # keeps alive the defects that cannot be painted on this product's pictures
_HARD_SHARE = 0.4  # of the real pairs, cut where the base model took a good board for a bad one
_RIM_SHARE = 0.1  # and at the outline's corners


@dataclass(frozen=True, eq=False)
class Tuned:
    model: bytes  # ONNX
    pairs: Sequence[Pair]  # the last that it learned from
    doubts: Floats


def fine_tune(
    boards: Sequence[Kept], mask: Mask, doubts: Floats, device: Device, on_share: Callable[[float], None]
) -> Tuned:
    """`doubts` is, for each cell, the most evidence that the base model found on the boards."""
    rng, latest = np.random.default_rng(0), deque[Pair](maxlen=_KEPT_PAIRS)

    def pairs() -> Iterator[Pair]:
        drawn, own = drawn_pairs(rng), product_pairs(boards, mask, doubts, rng)
        while True:
            latest.append(next(drawn if rng.random() < _DRAWN_SHARE else own))
            yield latest[-1]

    network, base = (from_onnx(CompactAutoencoder(), shipped_model("base")) for _ in range(2))
    batches = restoration_batches(pairs(), rng, size=16, pool=400)
    # One core is left for making batches; torch's threads would otherwise spin waiting for it.
    with threadpool_limits(max(1, CORES - 1)):
        fit(
            network,
            batches,
            restoration_loss,
            steps=STEPS,
            learning_rate=3e-4,
            device=torch_device(device),
            on_step=lambda step, _: on_share(step / STEPS),
        )
    with torch.no_grad():
        for weights, at_first in zip(network.parameters(), base.parameters(), strict=True):
            weights.lerp_(at_first, _BASE_SHARE)
    return Tuned(to_onnx(network), latest, doubts)


def product_pairs(
    boards: Sequence[Kept], mask: Mask, doubts: Floats, rng: Generator, defects: int = 6
) -> Iterator[Pair]:
    """An endless stream of the boards' own places, with up to `defects` painted on each."""
    anywhere = np.argwhere(mask[::CELL_PX, ::CELL_PX]) * CELL_PX
    worst = np.argsort(doubts, axis=None)[-max(50, doubts.size // 200) :]
    doubted = np.column_stack(np.unravel_index(worst, doubts.shape)) * CELL_PX
    rim = np.array(outline_of(mask) or (), int).reshape(-1, 2)[:, ::-1]
    while True:
        draw = rng.random()
        places = doubted if draw < _HARD_SHARE else rim if draw < _HARD_SHARE + _RIM_SHARE and len(rim) else anywhere
        centre = pick_row(rng, places) + rng.integers(-48, 49, 2)
        board, *others = (_cut(boards[index], centre) for index in rng.permutation(len(boards))[: 1 + MOST_AVERAGED])
        golden = trimmed_mean(others[: pick(rng, [1, len(others), len(others)])]) if others else board
        kinds = [pick(rng, ALL_KINDS) for _ in range(defects)]
        pair = painted_pair(board, golden, rng, kinds, vary_board=not others or rng.random() < 0.5)
        yield _on_fixture(pair, ~_cut(in_memory(mask), centre))


def _on_fixture(pair: Pair, fixture: Mask) -> Pair:
    """As in an inspection, where a harmless difference ends abruptly at the outline, and so looks like a patch."""
    board, clean = (cv2.copyTo(pair.golden, fixture, picture.copy()) for picture in (pair.board, pair.clean))
    return replace(pair, board=board, clean=clean, labels=pair.labels * (fixture == 0))


def _cut(picture: Kept, centre: Floats) -> Image:
    """A pair's square round the (y, x) centre. A board smaller than that is mirrored to fill it."""
    y, x = np.clip(centre - PAIR_PX // 2, 0, np.maximum(0, np.array(picture.shape[:2]) - PAIR_PX))
    part = picture.part(np.s_[y : y + PAIR_PX, x : x + PAIR_PX])
    return cv2.copyMakeBorder(part, 0, PAIR_PX - part.shape[0], 0, PAIR_PX - part.shape[1], cv2.BORDER_REFLECT)
