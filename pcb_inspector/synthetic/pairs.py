"""Training pairs: a small picture of a board with painted defects, beside the golden picture of the same place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.inspection.geometry import strongest_channel
from pcb_inspector.inspection.values import Floats, Image, Kind, Mask
from pcb_inspector.synthetic.capture import compressed, photograph, recapture, to_bytes, vary
from pcb_inspector.synthetic.defects import ALL_KINDS, Defect, Geometry, guess_geometry, paint_defects
from pcb_inspector.synthetic.layout import Layout, draw_layout
from pcb_inspector.synthetic.noise import displaced, log_uniform, pick, pick_row, smooth_noise
from pcb_inspector.synthetic.render import MASK_COLOURS, choose_finish, etched, render

PAIR_PX = 256
_PAIRS_A_LAYOUT = 16


@dataclass(frozen=True)
class Pair:
    board: Image
    golden: Image
    labels: Mask  # n on the pixels of the nth defect, from 1
    defects: tuple[Defect, ...]
    clean: Image  # the board before it was painted, in the same light


def geometry_of(layout: Layout) -> Geometry:
    covered = np.maximum.reduce([layout.pads, layout.holes, layout.silk, layout.parts[..., 3]])
    return Geometry.of(*(cv2.inRange(layer, 128, 255) for layer in (layout.copper, layout.pads, covered)))


def drawn_pairs(rng: Generator, defects: int = 7) -> Iterator[Pair]:
    """An endless stream from ever new designs, finishes and cameras, with up to `defects` on each."""
    while True:
        pitch_px = log_uniform(rng, 8, 64)
        side = int(500 + 20 * pitch_px)
        layout = draw_layout(rng, (side, side), pitch_px, assembled=rng.random() < 0.15)
        edges = np.argwhere(cv2.Canny(layout.copper, 100, 200))[:, ::-1]
        for _ in range(_PAIRS_A_LAYOUT):
            centre = pick_row(rng, edges) + rng.normal(0, 30, 2) if len(edges) else np.full(2, side / 2)
            angle = pick(rng, [0, 0, rng.normal(0, 2), rng.uniform(0, 90)])
            view: Floats = cv2.getRotationMatrix2D((centre[0], centre[1]), angle, 1)
            view[:, 2] += PAIR_PX / 2 - centre
            kinds = [pick(rng, ALL_KINDS) for _ in range(defects)]
            make = _binarised_pair if rng.random() < 0.2 else _photographed_pair
            seen = layout.warped(view, (PAIR_PX, PAIR_PX))
            yield make(seen if rng.random() < 0.5 else replace(seen, silk=np.zeros_like(seen.silk)), rng, kinds)


def painted_pair(board: Image, golden: Image, rng: Generator, kinds: Sequence[Kind], *, vary_board: bool) -> Pair:
    """A pair from real pictures. With `vary_board`, harmless variation is added to what the two already show."""
    painted = paint_defects(board.astype(np.float32), guess_geometry(board), rng, kinds)
    seed, amount = int(rng.integers(2**31)), rng.uniform(0.2, 1)
    marred, clean = to_bytes(painted.image), board
    if vary_board:
        marred, clean = (recapture(image, np.random.default_rng(seed), amount) for image in (marred, clean))
    return Pair(marred, golden, painted.labels, painted.defects, clean)


def _photographed_pair(layout: Layout, rng: Generator, kinds: Sequence[Kind]) -> Pair:
    finish = choose_finish(rng, pick(rng, ["green", "green", *MASK_COLOURS]))
    variation = rng.uniform(0.1, 1.2)
    golden, clean = (render(layout, finish, rng, variation) for _ in range(2))
    painted = paint_defects(clean, geometry_of(layout), rng, kinds)
    blur_px, noise = log_uniform(rng, 0.4, 1.5), log_uniform(rng, 0.7, 4.5)
    monochrome, quality = rng.random() < 0.15, pick(rng, [None, int(rng.integers(75, 98))])
    # A monochrome camera sees a board through its own colour, or the traces would not show.
    channel = int(np.argmax(np.abs(finish.copper - finish.substrate)))

    def shoot(scene: Floats, seed: int, amount: float) -> Image:
        own = np.random.default_rng(seed)
        focus, grain = blur_px * log_uniform(own, 0.6, 1.7), noise * own.uniform(0.4, 1.2)
        image = photograph(vary(scene, own, amount), own, blur_px=focus, noise=grain, light=0.022)
        if monochrome:
            image = cv2.cvtColor(image[..., channel], cv2.COLOR_GRAY2BGR)
        return compressed(image, quality) if quality else image

    seed, amount = int(rng.integers(2**31)), rng.uniform(0.1, 1.2)
    board, clean = shoot(painted.image, seed, amount), shoot(clean, seed, amount)
    return _seen_defects(board, shoot(golden, seed + 1, rng.uniform(0, 1.1)), painted.labels, painted.defects, clean)


def _binarised_pair(layout: Layout, rng: Generator, kinds: Sequence[Kind]) -> Pair:
    """A line scanner's two-level picture: ragged edges, and scan lines that wander."""
    copper = cv2.subtract(layout.copper, layout.holes)
    if rng.random() < 0.4:
        copper = cv2.max(copper, layout.silk)  # lettering etched in copper
    nothing = np.zeros_like(copper)
    geometry = Geometry.of(cv2.inRange(copper, 128, 255), nothing, nothing)
    golden, clean = (cv2.cvtColor(etched(copper, rng, 1.2) * 255, cv2.COLOR_GRAY2BGR) for _ in range(2))
    painted = paint_defects(clean, geometry, rng, [kind for kind in kinds if kind is not Kind.MISSING_HOLE])
    raggedness, wander_px, copper_is_dark = rng.uniform(3, 28), rng.uniform(0.1, 0.9), rng.random() < 0.75

    def scan(scene: Floats, seed: int) -> Image:
        own = np.random.default_rng(seed)
        soft = cv2.GaussianBlur(displaced(scene[..., 1].copy(), own, wander_px, log_uniform(own, 30, 200)), (0, 0), 0.9)
        edge = np.minimum(soft, 255 - soft).clip(0, 60) / 60
        soft += raggedness * edge * smooth_noise(own, soft.shape, log_uniform(own, 1.2, 4))
        lit = (soft > own.uniform(95, 160)) != copper_is_dark
        return cv2.cvtColor(lit.astype(np.uint8) * 255, cv2.COLOR_GRAY2BGR)

    seed = int(rng.integers(2**31))
    return _seen_defects(
        scan(painted.image, seed), scan(golden, seed + 1), painted.labels, painted.defects, scan(clean, seed)
    )


def _seen_defects(board: Image, golden: Image, labels: Mask, defects: tuple[Defect, ...], clean: Image) -> Pair:
    """Undoes each defect that the camera lost or harmless variation drowns: no label may ask the impossible."""
    change = strongest_channel(cv2.absdiff(board, clean))
    harmless = cv2.blur(strongest_channel(cv2.absdiff(clean, golden)), (11, 11))
    seen = change >= 8
    grown = cv2.dilate(labels, np.ones((5, 5), np.uint8))
    kept, kept_labels = [], np.zeros_like(labels)
    for number, defect in enumerate(defects, 1):
        shown = (labels == number) & seen
        if shown.sum() >= 9 and np.sum(change[shown] > harmless[shown]) >= max(6, 0.3 * shown.sum()):
            kept.append(defect)
            kept_labels[shown] = len(kept)
        else:
            board[grown == number] = clean[grown == number]
    return Pair(board, golden, kept_labels, tuple(kept), clean)
