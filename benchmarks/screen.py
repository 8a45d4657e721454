"""What the screen drops of the autoencoder's finds:  python -m benchmarks.screen [pairs] [COLOUR...]"""

import sys
from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from pcb_inspector.autoencoder.runtime import BASE_LIMIT, open_restorer, shipped_model
from pcb_inspector.autoencoder.screen import Screen
from pcb_inspector.inspection.bow import BowModes
from pcb_inspector.inspection.calls import find_marks
from pcb_inspector.inspection.defect_map import score_board
from pcb_inspector.inspection.geometry import grown, overlap
from pcb_inspector.inspection.lighting import Light
from pcb_inspector.inspection.placed import Backdrop, Placed
from pcb_inspector.inspection.pose import Pose
from pcb_inspector.inspection.prepare import Preparer
from pcb_inspector.inspection.values import CELL_PX, Box, Frame, Reference
from pcb_inspector.inspection.warp import halved_frame
from pcb_inspector.synthetic.pairs import PAIR_PX, Pair, drawn_pairs
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching.teach import teach

SEED = 5113  # neither trained on, nor used to choose the screen's rules
PAIRS, BOARDS = 1500, 16
COLOURS = ("green", "black", "blue", "red", "white")
TINY_PX, FAINT_LEVELS = 30, 20

Find = tuple[float, int, float, bool]  # score, area, contrast with the golden image, and whether it was dropped


def finds_on(placed: Placed, reference: Reference, painted: list[Box]) -> Iterator[Find]:
    assert reference.model and reference.screen
    screen = Screen(reference.screen, reference.model, most_glanced=np.inf)
    board, doubts = placed.whole(), screen.doubts(placed, halved_frame(placed.frame))
    restored, scores = score_board(board, reference, open_restorer(reference.model))
    for mark in find_marks(scores, board, restored):
        if any(overlap(grown(box, 2), mark.box) for box in painted):
            x, y = mark.pixels.T
            contrast = np.abs(board[y, x].astype(int) - reference.golden[y, x]).max(1).mean()
            yield mark.score, len(x), contrast, not any(overlap(doubt, mark.box) for doubt in doubts or ())


def on_pairs() -> Iterator[Find]:
    """The base model and the shipped screen, on ever new designs that vary harshly."""
    tolerance = np.full((PAIR_PX // CELL_PX,) * 2, BASE_LIMIT, np.float32)
    for number, pair in enumerate(islice(drawn_pairs(np.random.default_rng(SEED)), PAIRS)):
        mask = np.full_like(pair.labels, 255)
        reference = Reference(pair.golden, mask, tolerance, shipped_model("base"), screen=shipped_model("screen"))
        painted = [defect.box for defect in pair.defects]
        yield from finds_on(_as_it_lies(pair, (number % 2, number // 2 % 2)), reference, painted)


def on_product(colour: str) -> Iterator[Find]:
    """A fine-tuned recipe with its own screen, on whole frames."""
    seed, pitch_px = SEED + COLOURS.index(colour), 12 + 4 * COLOURS.index(colour)
    samples = sample_boards(
        seed, good=5, bad=BOARDS, size=(1500, 1000), mask_colour=colour, pitch_px=pitch_px, defects=90
    )
    reference = teach(Frame(str(number), sample.pixels) for number, sample in enumerate(samples[:5])).reference
    preparer = Preparer(reference.golden, reference.mask)
    for sample in samples[5:] if reference.screen else ():
        placed, pose = preparer.place(sample.pixels)
        yield from finds_on(placed, reference, [pose.box_in_golden(defect.box) for defect in sample.defects])


def _as_it_lies(pair: Pair, shift: tuple[int, int]) -> Placed:
    """The pair's board, shifted by whole pixels so that halving it blurs as it would in a frame."""
    frame = cv2.copyMakeBorder(pair.board, shift[1], 2, shift[0], 2, cv2.BORDER_REPLICATE)
    modes = BowModes(frame.shape)
    pose = Pose((PAIR_PX, PAIR_PX), modes, np.zeros((len(modes.cost), 2)), np.eye(2), np.array(shift, float))
    curves = np.arange(256, dtype=np.uint8).repeat(3).reshape(256, 1, 3)
    as_it_is = Light(curves, np.full((1, 1), 128, np.uint8), np.full(2, PAIR_PX), clips=False, grey=False)
    return Placed(frame, pose.warp, as_it_is, Backdrop(pair.golden, None))


def report(name: str, finds: list[Find]) -> None:
    score, area_px, contrast, was_dropped = np.reshape(finds, (-1, 4)).T
    groups = {
        "calls": score >= 1,
        f"calls under {TINY_PX} pixels in area": (score >= 1) & (area_px < TINY_PX),
        f"calls under {FAINT_LEVELS} grey levels": (score >= 1) & (contrast < FAINT_LEVELS),
        "marks that score 0.5 to 1": (score >= 0.5) & (score < 1),
        "marks that score 0.2 to 0.5": score < 0.5,
    }
    counts = (f"{group}: {was_dropped[chosen].sum():.0f} of {chosen.sum()}" for group, chosen in groups.items())
    print(f"{name}, dropped: {'; '.join(counts)}", flush=True)


if __name__ == "__main__":
    for subject in sys.argv[1:] or ("pairs", *COLOURS):
        report(subject, list(on_pairs() if subject == "pairs" else on_product(subject)))
