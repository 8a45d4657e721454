"""Draws one product at an exact frame size. Every board is made, placed and lit differently."""

import json
import math
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.inspection.geometry import moved_box
from pcb_inspector.inspection.values import Box, Floats, Kind
from pcb_inspector.synthetic.capture import photograph, place
from pcb_inspector.synthetic.defects import Geometry, paint_defects
from pcb_inspector.synthetic.layout import draw_layout
from pcb_inspector.synthetic.noise import pick
from pcb_inspector.synthetic.pairs import geometry_of
from pcb_inspector.synthetic.render import choose_finish, render

SEED = 2718  # no model was trained on it, and no test uses it
# Each folder's boards, by their number of defects.
FOLDERS = {"teach": (0,) * 5, "good": (0,) * 4, "bad": (3,), "riddled": (500,)}
_PLOT_PX = 80  # each defect is painted in a square of its own, which is far quicker than on the whole board
_ETCHING_FAULTS = [kind for kind in Kind if kind is not Kind.OTHER]
_FIXTURE = 150.0


def draw_product(folder: Path, frame: tuple[int, int], pitch_px: float) -> None:
    """Writes JPEG files, and beside each its defects' boxes as JSON."""
    width = math.ceil((frame[0] - 16) / 1.1)  # `place` adds a margin
    size = width, math.ceil(frame[1] - 16 - 0.1 * width)
    rng = np.random.default_rng(SEED)
    layout = draw_layout(rng, size, pitch_px)
    finish, geometry = choose_finish(rng, "green"), geometry_of(layout)
    for name, defect_counts in FOLDERS.items():
        (folder / name).mkdir(parents=True)
        for number, defects in enumerate(defect_counts):
            board = render(layout, finish, rng, 0.6)
            boxes = _paint(board, geometry, rng, defects)
            scene, pose = place(board, rng, _FIXTURE, 0)
            pixels = photograph(scene, rng, blur_px=rng.uniform(0.5, 0.8), noise=1.5, light=0.05)
            path = folder / name / f"{number}.jpg"
            cv2.imwrite(str(path), pixels[: frame[1], : frame[0]], (cv2.IMWRITE_JPEG_QUALITY, 95))
            in_frame = [moved_box(box, np.vstack([pose, (0, 0, 1)])) for box in boxes]
            path.with_suffix(".json").write_text(json.dumps(in_frame))


def defects_of(path: Path) -> list[Box]:
    return [tuple(box) for box in json.loads(path.with_suffix(".json").read_text())]


def _paint(board: Floats, geometry: Geometry, rng: Generator, count: int) -> list[Box]:
    """Fewer than `count` if the board has no room for them."""
    boxes: list[Box] = []
    plots = np.argwhere(np.ones(np.array(board.shape[:2]) // _PLOT_PX)) * _PLOT_PX
    for top, left in rng.permutation(plots).tolist():
        if len(boxes) == count:
            break
        plot = np.s_[top + 4 : top + _PLOT_PX - 4, left + 4 : left + _PLOT_PX - 4]
        local = Geometry.of(geometry.copper.mask[plot], geometry.pads.mask[plot], geometry.covered[plot])
        for _ in range(8):
            painted = paint_defects(board[plot], local, rng, [pick(rng, _ETCHING_FAULTS)])
            if painted.defects:
                board[plot] = painted.image
                x0, y0, x1, y1 = painted.defects[0].box
                boxes.append((left + 4 + x0, top + 4 + y0, left + 4 + x1, top + 4 + y1))
                break
    return boxes
