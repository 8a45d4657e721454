"""Paints defects on the picture of a good board, drawn or photographed."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.inspection.geometry import box_of, strongest_channel
from pcb_inspector.inspection.values import Box, Floats, Image, Kind, Mask
from pcb_inspector.synthetic import shapes
from pcb_inspector.synthetic.noise import blend, log_uniform, pick, pick_row, shaded, smooth_noise
from pcb_inspector.synthetic.shapes import Material

# Repeated where they vary the most, or least often find a place.
ALL_KINDS = (
    *Kind,
    *[Kind.OTHER] * 4,
    Kind.MOUSE_BITE,
    Kind.SPUR,
    Kind.OPEN_CIRCUIT,
    Kind.SHORT,
    Kind.SPURIOUS_COPPER,
)

_FAINTEST = 11  # grey levels in any one channel; a fainter mark is lost in a camera's noise
_FEWEST_PX = 9
_STAIN_OPACITY = 0.95  # and only stains have soft edges
_ATTEMPTS = 8
_APART = np.ones((17, 17), np.uint8)
_COPPER_LOST = {Kind.OPEN_CIRCUIT: shapes.across, Kind.MOUSE_BITE: shapes.notch, Kind.PIN_HOLE: shapes.island}
_COPPER_GAINED = {Kind.SHORT: shapes.across, Kind.SPUR: shapes.notch, Kind.SPURIOUS_COPPER: shapes.island}


@dataclass(frozen=True)
class Geometry:
    copper: Material
    laminate: Material
    pads: Material  # open metal
    covered: Mask  # pads, ink and parts: neither material shows its own colour there

    @classmethod
    def of(cls, copper: Mask, pads: Mask, covered: Mask) -> "Geometry":
        return cls(Material(copper), Material(cv2.bitwise_not(copper)), Material(pads), covered)


@dataclass(frozen=True)
class Defect:
    kind: Kind
    box: Box


@dataclass(frozen=True)
class Painted:
    image: Floats
    labels: Mask  # n on the pixels of the nth defect, from 1
    defects: tuple[Defect, ...]


def guess_geometry(image: Image) -> Geometry:
    """Reads a photograph: what is far from the board's main colour is metal or ink, and copper is the lighter rest."""
    soft = cv2.GaussianBlur(image, (0, 0), 1)
    grey, palest = cv2.cvtColor(soft, cv2.COLOR_BGR2GRAY), soft.min(2)
    metal = cv2.inRange(palest, float(np.median(palest)) + 45, 255)
    pads = cv2.morphologyEx(metal, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    cv2.drawContours(pads, cv2.findContours(pads, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 255, -1)
    covered = cv2.dilate(metal, np.ones((5, 5), np.uint8))
    rest = grey[covered == 0]
    level = cv2.threshold(rest, 0, 255, cv2.THRESH_OTSU)[0] if rest.size else 0
    return Geometry.of(cv2.inRange(grey, level + 1, 255), pads, covered)


def paint_defects(image: Floats, geometry: Geometry, rng: Generator, kinds: Sequence[Kind]) -> Painted:
    """One defect of each of `kinds`, apart from one another. One that finds no place to show is left out."""
    labels = np.zeros(image.shape[:2], np.uint8)
    defects: list[Defect] = []
    for kind in kinds:
        occupied = cv2.dilate(labels, _APART)
        for _ in range(_ATTEMPTS):
            stroke = _foreign_matter(image, rng) if kind is Kind.OTHER else _etching_fault(kind, image, geometry, rng)
            if stroke is None or not stroke[0].any() or occupied[stroke[0] > 0].any():
                continue
            shape, paint, opacity = stroke
            softness = log_uniform(rng, 0.5, 14) if opacity == _STAIN_OPACITY else pick(rng, [0.4, 0.6, 0.9])
            marred = blend(image, paint, cv2.GaussianBlur(shape, (0, 0), softness) * np.float32(opacity / 255))
            changed = _visibly_changed(image, marred, shape)
            if cv2.countNonZero(changed) >= max(_FEWEST_PX, 0.2 * cv2.countNonZero(shape)):
                defects.append(Defect(kind, box_of(changed)))
                image, labels[changed > 0] = marred, len(defects)
                break
    return Painted(image, labels, tuple(defects))


def _visibly_changed(before: Floats, after: Floats, shape: Mask) -> Mask:
    change = strongest_channel(cv2.absdiff(before, after))
    return cv2.inRange(change, max(_FAINTEST, 0.25 * cv2.mean(change, shape)[0]), 1e6)


def _etching_fault(kind: Kind, image: Floats, geometry: Geometry, rng: Generator) -> tuple[Mask, Floats, float] | None:
    """The shape, the paint and its opacity."""
    if kind is Kind.MISSING_HOLE:
        shape = shapes.pad_centre(geometry.pads, rng)
        shown = pick(rng, [geometry.copper, geometry.laminate, geometry.pads])  # under mask, or plated over
    elif kind in _COPPER_LOST:
        shape, shown = _COPPER_LOST[kind](geometry.copper, rng), geometry.laminate
    else:
        shape, shown = _COPPER_GAINED[kind](geometry.laminate, rng), geometry.copper
    if shape is None or not shape.any():
        return None
    if kind is not Kind.MISSING_HOLE and geometry.covered[shape > 0].mean() > 255 * pick(rng, [0.1, 0.1, 0.1, 0.7]):
        return None
    x, y, width, height = cv2.boundingRect(shape)
    reach = 4 if shown is geometry.pads else 40
    near = np.s_[max(0, y - reach) : y + height + reach, max(0, x - reach) : x + width + reach]
    sample = (shown.depth[near] > 1.5) & (shape[near] == 0)
    if shown is not geometry.pads:
        sample &= geometry.covered[near] == 0
    if sample.sum() < 8:
        return None
    colour = np.median(image[near][sample][::3], 0) * rng.uniform(0.95, 1.05)
    return shape, colour, 1.0


def _foreign_matter(image: Floats, rng: Generator) -> tuple[Mask, Floats, float]:
    """A scratch, fibre, speck, stain, smear, lump or misplaced piece: the shape, the paint and its opacity."""
    like = np.zeros(image.shape[:2], np.uint8)
    grey = np.full(3, pick(rng, [rng.uniform(0, 50), rng.uniform(90, 255), rng.uniform(150, 255)]))
    colour = pick(rng, [grey, grey * rng.uniform(0.6, 1, 3), rng.uniform(0, 255, 3)])
    sort = pick(
        rng,
        [
            "scratch",
            "scratch",
            "fibre",
            "fibre",
            "speck",
            "speck",
            "stain",
            "stain",
            "smear",
            "lump",
            "misplaced",
            "blank",
        ],
    )
    if sort in ("scratch", "fibre"):
        return (
            shapes.strand(like, rng, 0.04 if sort == "scratch" else 0.35),
            colour,
            pick(rng, [1, rng.uniform(0.4, 1)]),
        )
    if sort == "speck":
        return shapes.blot(like, rng, log_uniform(rng, 1.8, 7)), colour, 1.0
    shape = shapes.blot(like, rng, log_uniform(rng, 5, 90))
    if sort == "stain":
        tint = pick(rng, [rng.uniform(0.4, 0.7), rng.uniform(0.4, 0.7), rng.uniform(1.4, 1.9)]) * rng.uniform(
            0.85, 1.15, 3
        )
        return (
            shape,
            pick(rng, [cv2.multiply(image, tuple(tint)), blend(image, colour, np.full(like.shape, 0.35))]),
            _STAIN_OPACITY,
        )
    if sort == "smear":  # a drop of flux, on the board or the lens, could hide a fault under it
        return shapes.blot(like, rng, rng.uniform(20, 70)), cv2.GaussianBlur(image, (0, 0), rng.uniform(4, 8)), 1.0
    if sort == "lump":
        relief = 1 + 0.25 * smooth_noise(rng, like.shape, log_uniform(rng, 3, 20))
        return shape, shaded(blend(image, colour, np.ones(like.shape)), relief), 1.0
    if sort == "misplaced":
        return shape, np.roll(image, tuple(rng.integers(12, 80, 2)), (0, 1)), 1.0
    return shape, pick_row(rng, pick_row(rng, image)), 1.0
