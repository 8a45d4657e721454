"""What the screen drops of the base model's finds on drawn pairs:  python benchmarks/screen.py [PAIRS]"""

import sys
from itertools import islice

import cv2
import numpy as np

from pcb_inspector.autoencoder.runtime import BASE_LIMIT, Autoencoder, shipped_model
from pcb_inspector.autoencoder.screen import Screen
from pcb_inspector.inspection.bow import BowModes
from pcb_inspector.inspection.calls import find_marks
from pcb_inspector.inspection.defect_map import evidence_map
from pcb_inspector.inspection.geometry import overlap
from pcb_inspector.inspection.lighting import Light
from pcb_inspector.inspection.placed import Backdrop, Placed
from pcb_inspector.inspection.pose import Pose
from pcb_inspector.synthetic.pairs import PAIR_PX, Pair, drawn_pairs

SEED = 4968  # neither trained on, nor used to choose the screen's limits
TINY_PX, FAINT_LEVELS = 30, 20


def placed(pair: Pair, shift: tuple[int, int]) -> Placed:
    """The pair's board, shifted by whole pixels so that halving it blurs as it would in a frame."""
    frame = cv2.copyMakeBorder(pair.board, shift[1], 2, shift[0], 2, cv2.BORDER_REPLICATE)
    modes = BowModes(frame.shape)
    pose = Pose((PAIR_PX, PAIR_PX), modes, np.zeros((len(modes.cost), 2)), np.eye(2), np.array(shift, float))
    curves = np.arange(256, dtype=np.uint8).repeat(3).reshape(256, 1, 3)
    as_it_is = Light(curves, np.full((1, 1), 128, np.uint8), np.full(2, PAIR_PX), clips=False, grey=False)
    return Placed(frame, pose.warp, as_it_is, Backdrop(pair.golden, None))


def main(pairs: int) -> None:
    base = Autoencoder(shipped_model("base"))
    screen = Screen(Autoencoder(shipped_model("screen")), base, most_glanced=np.inf)
    finds = []
    for number, pair in enumerate(islice(drawn_pairs(np.random.default_rng(SEED)), pairs)):
        restoration = base.restore(pair.board, pair.golden)
        doubts = screen.doubts(placed(pair, (number % 2, number // 2 % 2))) or []
        change = cv2.absdiff(pair.board, pair.clean).max(2)
        for mark in find_marks(evidence_map(pair.board, restoration) / BASE_LIMIT, pair.board, restoration.image):
            if label := pair.labels[mark.pixels[:, 1], mark.pixels[:, 0]].max():
                painted = change[pair.labels == label]
                dropped = not any(overlap(doubt, mark.box) for doubt in doubts)
                finds.append((mark.score, len(painted), painted.mean(), dropped))
    score, area_px, contrast, was_dropped = np.transpose(finds)
    groups = {
        "calls (score 1 or more)": score >= 1,
        f"  of those, under {TINY_PX} pixels in area": (score >= 1) & (area_px < TINY_PX),
        f"  of those, under {FAINT_LEVELS} grey levels": (score >= 1) & (contrast < FAINT_LEVELS),
        "marks that score 0.5 to 1": (score >= 0.5) & (score < 1),
        "marks that score 0.2 to 0.5": score < 0.5,
    }
    for name, chosen in groups.items():
        print(f"{name}: {was_dropped[chosen].sum():.0f} dropped of {chosen.sum()}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1500)
