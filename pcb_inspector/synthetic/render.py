"""Turns artwork into the look of one manufactured board. No two boards of a design come out alike."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.inspection.values import Floats
from pcb_inspector.synthetic.layout import Layout
from pcb_inspector.synthetic.noise import blend, displaced, log_uniform, pick, shaded, smooth_noise

# BGR of the mask over bare laminate, and over copper.
MASK_COLOURS = {
    "green": ((25, 72, 12), (42, 122, 22)),
    "red": ((24, 22, 112), (36, 40, 178)),
    "blue": ((98, 42, 10), (160, 80, 18)),
    "black": ((20, 20, 20), (44, 43, 44)),
    "white": ((212, 216, 216), (182, 194, 204)),
    "bare": ((70, 105, 108), (92, 142, 210)),
}
_METALS = [(178, 178, 182), (135, 135, 145), (85, 170, 210), (100, 145, 205)]  # tin, dull tin, gold, copper


@dataclass(frozen=True)
class Finish:
    """What all boards of one product share under one lamp. Colours are (3,) BGR."""

    substrate: Floats
    copper: Floats
    metal: Floats
    silk: Floats
    hole: Floats
    lamp: tuple[float, float]  # how much copper's edges stand out, along x and along y
    glint: float  # how brightly those edges sparkle
    roughness: float  # of solder
    filled_holes: bool  # solder has closed them
    seed: int  # of the textures that the boards share


def choose_finish(rng: Generator, mask_colour: str) -> Finish:
    substrate, copper = np.array(MASK_COLOURS[mask_colour]) * rng.uniform(0.6, 1.15) * rng.uniform(0.9, 1.1, 3)
    if mask_colour in ("green", "red", "blue"):
        saturation = rng.uniform(0.8, 1.4)
        substrate, copper = (np.maximum(c.max() + (c - c.max()) * saturation, 1) for c in (substrate, copper))
    copper = substrate + (copper - substrate) * rng.uniform(0.45 if mask_colour != "black" else 0.7, 1.25)
    angle, relief = rng.uniform(0, 2 * np.pi), log_uniform(rng, 0.1, 1.2)
    return Finish(
        substrate=substrate,
        copper=copper,
        metal=copper if mask_colour == "bare" else np.multiply(pick(rng, _METALS), rng.uniform(0.65, 1.1)),
        silk=np.full(3, 30.0 if mask_colour == "white" else rng.uniform(150, 235)),
        hole=np.full(3, pick(rng, [rng.uniform(5, 50), rng.uniform(60, 220)])),
        lamp=(relief * np.cos(angle), relief * np.sin(angle)),
        glint=pick(rng, [0, 0, rng.uniform(15, 90)]),
        roughness=rng.uniform(0.04, 0.24),
        filled_holes=rng.random() < 0.3,
        seed=int(rng.integers(2**31)),
    )


def render(layout: Layout, finish: Finish, rng: Generator, variation: float = 1.0, play_px: float = 0.7) -> Floats:
    """One board as float32 BGR. `variation` scales how far it strays from nominal; parts move by about `play_px`."""
    shape = layout.copper.shape
    shared = np.random.default_rng(finish.seed)

    def texture(grain_px: float, own_share: float) -> Floats:
        own = min(1.0, own_share * variation)
        common = smooth_noise(shared, shape, grain_px) * (1 - own**2) ** 0.5
        return common + smooth_noise(rng, shape, grain_px) * own

    copper = etched(layout.copper, rng, variation)
    image = blend(cv2.add(np.zeros((*shape, 3), np.float32), tuple(finish.substrate)), finish.copper, copper)
    slope = _slope(copper, 1.1, finish.lamp)
    image = shaded(image, 1 + slope * 0.9 + 0.018 * texture(2.5, 1) + 0.02 * texture(70, 1))
    if finish.glint:
        sparkle = np.maximum(slope, 0) / np.hypot(*finish.lamp) * np.maximum(texture(25, 0.2), 0)
        image += (finish.glint * 2 * sparkle)[..., None]

    ink = displaced(layout.silk, rng, 0.8 * variation, 400) / np.float32(255)
    image = blend(image, finish.silk, ink * np.clip(0.88 + 0.07 * texture(4, 1), 0, 1))

    pads, holes = (
        etched(layout.pads, rng, variation),
        displaced(layout.holes, rng, 0.5 * variation, 60) / np.float32(255),
    )
    dome = _slope(pads - holes * 0.6, 3.0, finish.lamp) / np.hypot(*finish.lamp)
    shine = 1 + dome * 2 + finish.roughness * (0.5 * texture(3, 0.7) + texture(10, 0.7) + 0.7 * texture(45, 0.9))
    image = blend(image, shaded(blend(image, finish.metal, np.ones_like(pads)), np.maximum(shine, 0.35)), pads)
    image = blend(image, finish.hole, holes * (1 - pads * 0.85 * finish.filled_holes))

    if layout.parts.any():
        parts = displaced(layout.parts, rng, play_px * variation, 150).astype(np.float32)
        opacity = parts[..., 3] / 255
        image = shaded(image, 1 - 0.5 * cv2.GaussianBlur(opacity, (0, 0), 4))
        image = blend(image, shaded(parts[..., :3].copy(), 1 + 0.05 * texture(6, 1)), opacity)
    return image


def etched(layer: Floats, rng: Generator, variation: float) -> Floats:
    """A layer's coverage from 0 to 1, with its edges grown or shrunk by up to about a pixel."""
    soft = cv2.GaussianBlur(layer.astype(np.float32) / 255, (0, 0), 1.2)
    bias = rng.uniform(-0.14, 0.14) + 0.04 * smooth_noise(rng, layer.shape, 80)
    bias += 0.025 * smooth_noise(rng, layer.shape, 4)
    return np.clip((soft - 0.5 + np.clip(bias * variation, -0.28, 0.28)) * 2.6 + 0.5, 0, 1)


def _slope(height: Floats, softness_px: float, toward: tuple[float, float]) -> Floats:
    soft = cv2.GaussianBlur(height, (0, 0), softness_px)
    along_x, along_y = cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)
    return cv2.addWeighted(along_x, toward[0] / 8, along_y, toward[1] / 8, 0)
