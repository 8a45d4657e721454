"""What a lens, a lamp and a sensor do to a board, and what differs harmlessly between two pictures of it."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.inspection.geometry import disc
from pcb_inspector.inspection.values import Floats, Image
from pcb_inspector.synthetic.noise import blend, displaced, log_uniform, shaded, smooth_noise

_FAINT_LINE = 22  # grey levels


def place(board: Floats, rng: Generator, fixture: float, turn_deg: float) -> tuple[Floats, Floats]:
    """The board, slightly bowed, on a plain fixture. Returns the scene and the (2, 3) map from board to scene."""
    height, width = board.shape[:2]
    turn = np.radians(turn_deg)
    margin = 0.05 * max(height, width) + 8
    size = np.abs([[np.cos(turn), np.sin(turn)], [np.sin(turn), np.cos(turn)]]) @ (width, height) + 2 * margin
    angle = turn_deg + rng.uniform(-1.5, 1.5)
    pose = cv2.getRotationMatrix2D((width / 2, height / 2), angle, rng.uniform(0.995, 1.005))
    pose[:, 2] += (size - (width, height)) / 2 + rng.uniform(-0.3, 0.3, 2) * margin
    scene = cv2.warpAffine(board, pose, (round(size[0]), round(size[1])), borderValue=(fixture,) * 3)
    return displaced(scene, rng, max(size) / 1500, max(size) / 1.5), pose


def photograph(scene: Floats, rng: Generator, *, blur_px: float, noise: float, light: float) -> Image:
    """Exposes a float32 scene. `light` is the deviation of the lamp's brightness, evenness and colour."""
    gain = 1 + light * (rng.normal() + 0.6 * smooth_noise(rng, scene.shape, max(200, max(scene.shape) / 1.5)))
    lit = cv2.multiply(shaded(scene, np.maximum(gain, 0.5)), tuple(1 + 0.3 * light * rng.normal(size=3)))
    soft = cv2.GaussianBlur(lit, (0, 0), blur_px) if blur_px > 0.2 else lit
    # Two uniform draws add up to nearly normal noise, at a third of the cost.
    first, second = np.frombuffer(rng.bytes(2 * soft.size), np.uint8).reshape(2, *soft.shape)
    grain = cv2.addWeighted(first, 1 / 104.5, second, -1 / 104.5, 0, dtype=cv2.CV_32F)
    if rng.random() < 0.5:  # demosaicing spreads a pixel's noise to its neighbours
        grain = cv2.blur(grain, (2, 2)) * 1.6
    return to_bytes(cv2.scaleAdd(grain, noise, cv2.add(soft, (20 * light * rng.normal(),) * 3)))


def vary(image: Floats, rng: Generator, amount: float) -> Floats:
    """Another good board, guessed from the picture of one: other edges, other shine, a residue of misalignment."""
    move, undo = (cv2.dilate, cv2.erode) if rng.random() < 0.5 else (cv2.erode, cv2.dilate)
    square = np.ones((3, 3), np.uint8)
    edges = move(image, square)
    # Edges move, but a bold thin line does not vanish: its return would teach that scratches are harmless.
    lost = image - undo(edges, square)
    edges += lost - lost.clip(-_FAINT_LINE, _FAINT_LINE)
    share = rng.uniform(0, 1.1) + 0.2 * smooth_noise(rng, image.shape, 120)
    image = blend(image, edges, np.clip(share * amount, 0, 1))

    # Metal and ink are the places that are bright in every channel; there the shine depends on the angle.
    palest = cv2.min(cv2.min(image[..., 0], image[..., 1]), image[..., 2])
    metal = np.clip((palest - float(np.percentile(palest[::4, ::4], 40)) - 25) / 40, 0, 1)
    shine = smooth_noise(rng, image.shape, log_uniform(rng, 5, 60)) * rng.uniform(0, 0.22) + rng.normal(0, 0.06)
    image = shaded(image, 1 + cv2.GaussianBlur(metal, (0, 0), 1) * np.clip(shine * amount, -0.5, 0.7))
    return displaced(image, rng, rng.uniform(0.1, 0.9) * amount, log_uniform(rng, 50, 300))


def recapture(image: Image, rng: Generator, amount: float) -> Image:
    """An aligned picture of a good board as it might come out another time."""
    varied = vary(image.astype(np.float32), rng, amount)
    return photograph(varied, rng, blur_px=rng.uniform(0, 1), noise=rng.uniform(0.5, 2.5), light=0.02)


def etch_extremes(image: Image) -> Iterator[Image]:
    """The picture slightly out of focus, with every edge moved by a pixel and a half: one way, then the other."""
    for move in (cv2.dilate, cv2.erode):
        yield cv2.GaussianBlur(cv2.addWeighted(move(image, disc(1)), 0.5, move(image, disc(2)), 0.5, 0), (0, 0), 0.8)


def compressed(image: Image, quality: int) -> Image:
    decoded = cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_COLOR)
    assert decoded is not None
    return decoded


def to_bytes(image: Floats) -> Image:
    return cv2.convertScaleAbs(cv2.max(image, (0.0, 0.0, 0.0)))
