"""Training batches: crops of the pairs, turned, flipped and noisy, in the paper's preprocessing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import IO, NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.autoencoder.fitting import Batch
from pcb_inspector.inspection.equalise import preprocessed
from pcb_inspector.inspection.geometry import overlap, shifted_box, strongest_channel, window_of
from pcb_inspector.inspection.values import Box, Floats, Image
from pcb_inspector.synthetic.noise import log_uniform, pick
from pcb_inspector.training.marring import marred
from pcb_inspector.training.pairs import Pair

_MOST_NOISE = 6.0  # grey levels
_PAINTED_PX = 192
_PAINTED_POOL = 600
_PLAIN_CHANGE = 30  # grey levels after equalising; saving a JPEG again changes less


@dataclass(frozen=True, eq=False)
class Scene:
    """A picture to cut crops from. Its clean twin is the same picture with the repairs pasted in."""

    board: Image
    repairs: tuple[tuple[Box, Image], ...]
    defects: tuple[Box, ...]
    table: Floats


class Spot(NamedTuple):
    scene: Scene
    box: Box


@dataclass(frozen=True)
class Mix:
    """What a batch is made of. The rest of its crops lie anywhere on a board."""

    real: float  # the share round the dataset's defects
    painted: float = 0  # and round defects painted on its boards
    doubted: float = 0  # and round sound places that the network takes for defects
    varied: bool = False  # in size, focus and colour too


def scenes_of(pairs: Iterable[Pair], scratch: IO[bytes]) -> list[Scene]:
    """The boards go to the scratch file, since a whole dataset need not fit in memory."""
    scenes, places = [], []
    for pair in pairs:
        defects = tuple(label.box for label in pair.defects)
        repairs = tuple((box, pair.reference[window_of(box)].copy()) for box in (*defects, *pair.strays))
        scenes.append(Scene(np.empty(0), repairs, defects, pair.table))
        places.append((scratch.tell(), pair.board.shape))
        scratch.write(np.ascontiguousarray(pair.board).data)
    scratch.flush()
    stored = np.memmap(scratch, np.uint8, "r")
    boards = (np.ndarray(shape, np.uint8, stored, offset) for offset, shape in places)
    return [replace(scene, board=board) for scene, board in zip(scenes, boards, strict=True)]


class Cropper:
    """Use it from one thread at a time."""

    def __init__(self, scenes: list[Scene], mix: Mix, rng: Generator, crop_px: int) -> None:
        self._mix, self._rng, self._crop_px = mix, rng, crop_px
        self._designs = _by_size(scenes)
        self._real = [Spot(scene, box) for scene in scenes for box in scene.defects]
        self._painted: list[Spot] = []
        self._grain = rng.standard_normal((2 * crop_px, 2 * crop_px, 3), np.float32)

    def batch(self, size: int, doubted: Sequence[Spot] = ()) -> Batch:
        """Input and target, (size, 3, crop_px, crop_px) from 0 to 1, and the `need` that `gated_loss` takes."""
        mix, rng = self._mix, self._rng
        if mix.painted:
            scene = _painted(self.any_scene(rng), rng)
            self._painted = [*self._painted[-_PAINTED_POOL:], *(Spot(scene, box) for box in scene.defects)]
        pools, crops = (self._real, self._painted, doubted, ()), []
        for choice in np.searchsorted(np.cumsum([mix.real, mix.painted, mix.doubted]), rng.random(size)):
            if pools[choice]:
                scene, box = pick(rng, pools[choice])
                centre = np.reshape(box, (2, 2)).mean(0) + rng.uniform(-0.4, 0.4, 2) * self._crop_px
            else:
                scene = self.any_scene(rng)
                centre = rng.uniform(0, scene.board.shape[1::-1])
            crops.append(_crop(scene, centre, self._crop_px, mix.varied, self._grain, rng))
        seen, clean, need = map(np.stack, zip(*crops, strict=True))
        return as_planes(seen), as_planes(clean), need

    def any_scene(self, rng: Generator) -> Scene:
        return pick(rng, pick(rng, self._designs))


def _by_size(scenes: list[Scene]) -> list[list[Scene]]:
    """One design's pictures share a size. A design with many pictures has no more sound board to show for that."""
    return [[s for s in scenes if s.board.shape == shape] for shape in sorted({s.board.shape for s in scenes})]


def as_planes(images: Image) -> Floats:
    """The channels stay last in memory, which is how torch convolves fastest."""
    return (images * np.float32(1 / 255)).transpose(0, 3, 1, 2)


def cut(scene: Scene, centre: Floats, side_px: int) -> tuple[Image, Image, Floats]:
    """The board and its clean twin round the centre, moved to lie within the picture, and their corner."""
    size = np.array(scene.board.shape[1::-1])
    near = np.clip(np.rint(centre - side_px / 2).astype(int), 0, np.maximum(size - side_px, 0))
    left, top = near.tolist()
    part = left, top, left + side_px, top + side_px
    board = scene.board[window_of(part)]
    clean = board.copy()
    for box, pixels in scene.repairs:
        if shared := overlap(box, part):
            repair = pixels[window_of(shifted_box(shared, -box[0], -box[1]))]
            clean[window_of(shifted_box(shared, -left, -top))] = repair
    return board, clean, near


def _painted(scene: Scene, rng: Generator) -> Scene:
    _, clean, _ = cut(scene, rng.uniform(0, scene.board.shape[1::-1]), _PAINTED_PX)
    board, boxes = marred(clean, scene.table, rng)
    return Scene(board, (((0, 0, clean.shape[1], clean.shape[0]), clean),), tuple(boxes), scene.table)


def _crop(
    scene: Scene, centre: Floats, crop_px: int, varied: bool, grain: Floats, rng: Generator
) -> tuple[Image, Image, Floats]:
    # Half of the crops turn by right angles alone, which leaves their grain as a camera gives it.
    free = rng.random() < 0.5
    angle_deg = rng.uniform(0, 360) if free else 90 * int(rng.integers(4))
    zoom = log_uniform(rng, 0.7, 1.7) if varied and free else 1.0
    *pictures, _ = cut(scene, centre, int(crop_px * 1.42 / zoom) // 2 * 2 + 2 if free else crop_px)
    middle = (np.array(pictures[0].shape[1::-1]) - 1) / 2
    turn = cv2.getRotationMatrix2D((0, 0), angle_deg, zoom)[:, :2] * (pick(rng, [1, -1]), 1)
    warp = np.column_stack([turn, (crop_px - 1) / 2 - turn @ middle])
    flags = cv2.INTER_LINEAR if free else cv2.INTER_NEAREST
    pictures = [cv2.warpAffine(p, warp, (crop_px, crop_px), None, flags, cv2.BORDER_REFLECT) for p in pictures]
    table = scene.table
    if varied:
        pictures, table = _varied(pictures, table, rng)
    board, clean = (preprocessed(picture, table) for picture in pictures)
    y, x = rng.integers(0, crop_px, 2)
    noise = grain[y : y + crop_px, x : x + crop_px]
    noisy = cv2.addWeighted(board, 1, noise, _MOST_NOISE * rng.random() ** 2, 0, dtype=cv2.CV_8U)
    return noisy, clean, _need(board, clean)


def _varied(pictures: list[Image], table: Floats, rng: Generator) -> tuple[list[Image], Floats]:
    """Another share of copper on the board moves the equalised tones; another lens softens; another lamp tints."""
    if rng.random() < 0.15:
        softness = rng.uniform(0.5, 1.2)
        pictures = [cv2.GaussianBlur(picture, (5, 5), softness) for picture in pictures]
    if rng.random() < 0.5:
        table = np.rint(255 * (table / 255) ** log_uniform(rng, 0.6, 1.6)).astype(np.uint8)
        tint = (*rng.normal(1, 0.03, 3), 0)
        pictures = [cv2.multiply(picture, tint) for picture in pictures]
    return pictures, table


def _need(board: Image, clean: Image) -> Floats:
    change = strongest_channel(cv2.absdiff(cv2.blur(board, (3, 3)), cv2.blur(clean, (3, 3))))
    defective = cv2.morphologyEx((change >= _PLAIN_CHANGE).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    need = np.zeros(change.shape, np.float32)
    need[(cv2.dilate(defective, np.ones((3, 3), np.uint8)) > 0) | (change >= _PLAIN_CHANGE // 2)] = 0.5
    need[(defective > 0) & (strongest_channel(cv2.absdiff(board, clean)) >= _PLAIN_CHANGE)] = 1
    return need
