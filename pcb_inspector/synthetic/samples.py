"""Whole frames of one drawn product, good and defective, for the demo, the tests and the benchmarks."""

from dataclasses import dataclass

import numpy as np

from pcb_inspector.inspection.geometry import moved_box
from pcb_inspector.inspection.values import Image, Kind
from pcb_inspector.synthetic.capture import photograph, place
from pcb_inspector.synthetic.defects import Defect, paint_defects
from pcb_inspector.synthetic.layout import draw_layout
from pcb_inspector.synthetic.noise import pick
from pcb_inspector.synthetic.pairs import geometry_of
from pcb_inspector.synthetic.render import choose_finish, render


@dataclass(frozen=True)
class Sample:
    pixels: Image
    defects: tuple[Defect, ...]  # boxes in `pixels`


def sample_boards(
    seed: int,
    *,
    good: int,
    bad: int,
    size: tuple[int, int] = (640, 480),
    mask_colour: str = "green",
    pitch_px: float = 16,
    play_px: float | None = None,
    turn_deg: float = 0,
    defects: int = 3,
) -> list[Sample]:
    """Frames of the design `seed`, good ones first. `size` is the board's; the fixture adds a margin.

    With `play_px` the board carries parts, which move by about that much from board to board.
    """
    rng = np.random.default_rng(seed)
    layout = draw_layout(rng, size, pitch_px, assembled=play_px is not None)
    finish, geometry = choose_finish(rng, mask_colour), geometry_of(layout)
    fixture = 40.0 if mask_colour == "white" else 150.0
    samples = []
    for number in range(good + bad):
        rng = np.random.default_rng([seed, number])
        board = render(layout, finish, rng, 0.6, play_px or 0)
        painted = paint_defects(board, geometry, rng, [])
        while number >= good and not painted.defects:
            painted = paint_defects(board, geometry, rng, [pick(rng, list(Kind)) for _ in range(defects)])
        scene, pose = place(painted.image, rng, fixture, turn_deg)
        pixels = photograph(scene, rng, blur_px=rng.uniform(0.5, 0.8), noise=1.5, light=0.05)
        to_frame = np.vstack([pose, (0, 0, 1)])
        samples.append(Sample(pixels, tuple(Defect(d.kind, moved_box(d.box, to_frame)) for d in painted.defects)))
    return samples
