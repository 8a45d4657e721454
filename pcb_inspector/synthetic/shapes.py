"""The outlines of defects, placed where the copper allows them. Each is a mask of the picture's size."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.inspection.values import Floats, Mask
from pcb_inspector.synthetic.noise import log_uniform, pick, pick_row

_FARTHEST_PX = 110  # no bridge is longer


@dataclass(frozen=True)
class Material:
    """Where one material lies. Bare laminate and copper suffer the same three faults, under other names."""

    mask: Mask

    @cached_property
    def depth(self) -> Floats:
        return cv2.distanceTransform(self.mask, cv2.DIST_L2, 3)

    @cached_property
    def shore(self) -> Floats:
        """(n, 2) x and y of the pixels on its edge."""
        return np.argwhere((self.depth > 0) & (self.depth < 1.2))[:, ::-1]

    @cached_property
    def _soft(self) -> Floats:
        return cv2.GaussianBlur(self.mask.astype(np.float32), (0, 0), 1.5)

    def crossing(self, rng: Generator) -> tuple[Floats, Floats, int] | None:
        """A point on the edge, the unit vector inward, and how far it is to the other side."""
        if not len(self.shore):
            return None
        point = pick_row(rng, self.shore).astype(float)
        near = cv2.getRectSubPix(self._soft, (3, 3), (point[0], point[1]))
        inward = np.array([near[1, 2] - near[1, 0], near[2, 1] - near[0, 1]], float)
        if np.hypot(*inward) < 20:
            return None
        inward /= np.hypot(*inward)
        x, y = np.rint(point + np.arange(1, _FARTHEST_PX)[:, None] * inward).astype(int).T
        height, width = self.mask.shape
        beyond = np.flatnonzero(self.mask[y.clip(0, height - 1), x.clip(0, width - 1)] == 0)
        return point, inward, int(beyond[0]) + 1 if len(beyond) else _FARTHEST_PX


def across(material: Material, rng: Generator) -> Mask | None:
    """A band from one side to the other: an open in copper, a short in laminate."""
    crossing = material.crossing(rng)
    if crossing is None or not 2 <= crossing[2] < _FARTHEST_PX:
        return None
    point, inward, width = crossing
    sideways = inward[::-1] * (1, -1)
    skew = sideways * rng.normal(0, 0.12 * width)
    half = log_uniform(rng, 1.5, np.clip(width * 1.2, 6, 20))
    along = np.linspace(0, 1, 5)[:, None]
    spine = point - 2.5 * inward - skew + along * ((width + 4) * inward + 2 * skew)
    left, right = half * (1 + pick(rng, [0.03, 0.25]) * rng.uniform(-1, 1, (2, 5, 1)))
    shape = _polygon(material.mask, np.vstack([spine + left * sideways, (spine - right * sideways)[::-1]]))
    return shape if _sides_touched(material, shape) >= 2 else None


def notch(material: Material, rng: Generator) -> Mask | None:
    """A bay that starts at the edge and stops short of the other side: a mouse bite, or a spur."""
    crossing = material.crossing(rng)
    if crossing is None or crossing[2] < 5:
        return None
    point, inward, width = crossing
    depth = max(3.2, min(width, log_uniform(rng, 12, 60)) * rng.uniform(0.3, 0.75))
    half_length = np.clip(depth * log_uniform(rng, 0.4, 3.5), 2.5, 45)
    outline = _blob(rng, depth, half_length)
    outline[:, 0] = np.maximum(outline[:, 0], -2)
    shape = _polygon(material.mask, point - 0.5 * inward + outline @ np.array([inward, inward[::-1] * (1, -1)]))
    return shape if _sides_touched(material, shape) == 1 else None


def island(material: Material, rng: Generator) -> Mask | None:
    """A spot or a strip that touches no edge: a pin hole, or spurious copper."""
    crossing = material.crossing(rng)
    if crossing is None or crossing[2] < 9:
        return None
    point, inward, width = crossing
    offset = width * rng.uniform(0.35, 0.65)
    half_width = max(2, min(width * 0.3, log_uniform(rng, 2, 14)))
    half_length = min(70, half_width * pick(rng, [rng.uniform(1, 1.8), rng.uniform(2, 12)]))
    if width > 50:
        inward = _direction(rng)
    outline = _blob(rng, half_width, half_length) @ np.array([inward, inward[::-1] * (1, -1)])
    shape = _polygon(material.mask, point + offset * crossing[1] + outline)
    shape[material.depth < 3] = 0
    return shape if cv2.connectedComponents(shape)[0] == 2 else None


def pad_centre(pads: Material, rng: Generator) -> Mask | None:
    """A disc where a round or square pad has its hole."""
    _, labels, stats, centres = cv2.connectedComponentsWithStats(pads.mask)
    sides = stats[:, 2:4]
    drilled = np.flatnonzero((sides.min(1) >= 12) & (sides.max(1) < 1.6 * sides.min(1)) & (sides.max(1) < 140))
    if not len(drilled[drilled > 0]):
        return None
    pad = pick_row(rng, drilled[drilled > 0])
    centre, radii = centres[pad] + rng.normal(0, 0.7, 2), sides[pad] * rng.uniform(0.2, 0.36)
    shape = _polygon(pads.mask, centre + _blob(rng, radii[0], radii[1], roughness=0))
    return shape if (labels[shape > 0] == pad).mean() > 0.9 else None


def blot(like: Mask, rng: Generator, radius_px: float) -> Mask:
    """An irregular patch anywhere."""
    way = _direction(rng)
    outline = _blob(rng, radius_px, radius_px * rng.uniform(1, 2)) @ np.array([way, way[::-1] * (1, -1)])
    return _polygon(like, rng.uniform(0, like.shape[::-1]) + outline)


def strand(like: Mask, rng: Generator, curl: float) -> Mask:
    """A thin line anywhere: nearly straight for a scratch, curled for a fibre."""
    heading = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, curl, 16))
    steps = np.column_stack([np.cos(heading), np.sin(heading)]) * log_uniform(rng, 1.5, 20)
    points = rng.uniform(0, like.shape[::-1]) + np.cumsum(steps, 0)
    return cv2.polylines(np.zeros_like(like), [points.astype(np.int32)], False, 255, pick(rng, [1, 1, 2, 2, 3, 4]))


def _blob(rng: Generator, half_x: float, half_y: float, roughness: float = 0.2) -> Floats:
    """(n, 2) corners of a shape about the origin, anything from a diamond through an ellipse to a slab."""
    angle = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    unit = np.column_stack([np.cos(angle), np.sin(angle)])
    squareness = log_uniform(rng, 0.4, 1.7) if roughness else 1
    ripple = sum(np.cos(waves * angle + rng.uniform(0, 7)) for waves in (2, 3, 5)) * rng.uniform(0, roughness) / 1.5
    outline: Floats = np.sign(unit) * np.abs(unit) ** squareness * (half_x, half_y) * np.reshape(1 + ripple, (-1, 1))
    return outline


def _direction(rng: Generator) -> Floats:
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle)])


def _polygon(like: Mask, corners: Floats) -> Mask:
    return cv2.fillPoly(np.zeros_like(like), [np.rint(corners * 8).astype(np.int32)], 255, shift=3)


def _sides_touched(material: Material, shape: Mask) -> int:
    """How many separate stretches of the other material the shape reaches."""
    reach = cv2.dilate(shape, np.ones((3, 3), np.uint8))
    return int(cv2.connectedComponents(cv2.subtract(reach, material.mask))[0]) - 1
