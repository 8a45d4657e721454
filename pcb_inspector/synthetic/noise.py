"""Random numbers and textures in the shapes that the drawing code needs."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.inspection.values import Floats

T = TypeVar("T")


def pick(rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def pick_row(rng: Generator, rows: Floats) -> Floats:
    return rows[int(rng.integers(len(rows)))]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def smooth_noise(rng: Generator, shape: tuple[int, ...], grain_px: float) -> Floats:
    """A (height, width) texture of about unit deviation, whose blotches are `grain_px` across."""
    height, width = shape[:2]
    coarse: Floats = rng.standard_normal((int(height / grain_px) + 2, int(width / grain_px) + 2), np.float32)
    if grain_px > 8:  # rounds off the kinks that the quick linear step would leave
        coarse = cv2.resize(coarse, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
    return cv2.resize(coarse, (width, height))


def displaced(image: Floats, rng: Generator, reach_px: float, grain_px: float) -> Floats:
    """The image with each region pushed its own way, by about `reach_px`."""
    grid: Floats = np.indices(image.shape[:2], np.float32)
    y, x = grid[0], grid[1]
    x += reach_px * smooth_noise(rng, image.shape, grain_px)
    y += reach_px * smooth_noise(rng, image.shape, grain_px)
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def blend(under: Floats, over: Floats, opacity: Floats) -> Floats:
    """`over`, a colour or a picture, laid on the picture `under` with a (height, width) opacity from 0 to 1."""
    if over.shape != under.shape:
        over = cv2.add(np.zeros_like(under), tuple(map(float, over)))
    opacity = opacity.astype(np.float32, copy=False)
    return cv2.blendLinear(under, over, 1 - opacity, opacity)


def shaded(image: Floats, gain: Floats) -> Floats:
    """A float32 colour picture times a (height, width) gain."""
    return cv2.multiply(image, cv2.cvtColor(gain.astype(np.float32, copy=False), cv2.COLOR_GRAY2BGR))
