"""What resolution, mask colour, focus and exposure cost, on drawn boards:  python -m benchmarks.optics"""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from benchmarks.table import Table
from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.inspection.geometry import moved_box, overlap
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Frame, Image, Verdict
from pcb_inspector.synthetic.capture import to_bytes
from pcb_inspector.synthetic.render import MASK_COLOURS
from pcb_inspector.synthetic.samples import Sample, sample_boards
from pcb_inspector.teaching.teach import teach

SEEDS = (8101, 8102, 8103)  # a design each; no model was trained on them
TAUGHT, GOOD, BAD, DEFECTS = 5, 4, 8, 8
LENGTHS_PX = ((0, 5), (6, 8), (9, 12), (13, 20), (21, 999))

_noise = np.random.default_rng(0)
VIEWS: dict[str, Callable[[Image], Image]] = {
    "Half the resolution": lambda image: cv2.resize(image, None, fx=1 / 2, fy=1 / 2, interpolation=cv2.INTER_AREA),
    "A third of the resolution": lambda image: cv2.resize(
        image, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA
    ),
    "Out of focus (sigma 2 px)": lambda image: cv2.GaussianBlur(image, (0, 0), 2),
    "A quarter of the light": lambda image: to_bytes(image / 4 + _noise.normal(0, 1.5, image.shape)),
    "Twice the light": lambda image: cv2.add(image, image),
}


@dataclass
class Outcome:
    defects: list[tuple[int, bool]] = field(default_factory=list)  # each one's length in pixels, and if it was found
    good_rejected: int = 0

    def add(self, samples: list[Sample], view: Callable[[Image], Image] = np.copy) -> None:
        """The recipe is taught through the same `view`, as a station's would be."""
        frames = [Frame(str(number), view(sample.pixels)) for number, sample in enumerate(samples)]
        inspector = open_inspector(teach(frames[:TAUGHT], quick=True).reference)
        scale = len(view(samples[0].pixels)) / len(samples[0].pixels)
        for sample, frame in zip(samples[TAUGHT:], frames[TAUGHT:], strict=True):
            inspection = inspector.inspect(frame, DEFAULT_THRESHOLD)
            self.good_rejected += not sample.defects and inspection.verdict is not Verdict.OK
            for defect in sample.defects:
                x0, y0, x1, y1 = defect.box
                box = moved_box(defect.box, np.diag([scale, scale, 1]))
                found = any(overlap(box, call.box) for call in inspection.calls)
                self.defects.append((round(max(x1 - x0, y1 - y0) * scale), found))

    def found(self, shortest_px: int = 0, longest_px: int = 999) -> str:
        hits = [found for length, found in self.defects if shortest_px <= length <= longest_px]
        return f"{sum(hits)} of {len(hits)} ({np.mean(hits):.0%})"


def main() -> None:
    outcomes = {name: Outcome() for name in (*MASK_COLOURS, *VIEWS)}
    for seed in SEEDS:
        for colour in MASK_COLOURS:
            samples = sample_boards(seed, good=TAUGHT + GOOD, bad=BAD, mask_colour=colour, defects=DEFECTS)
            outcomes[colour].add(samples)
            for name, view in VIEWS.items() if colour == "green" else ():
                outcomes[name].add(samples, view)
    table = Table("By picture", "The views are of the green boards.", ["Picture", "Defects found", "Good rejected"])
    for name, outcome in outcomes.items():
        table.add(name, outcome.found(), f"{outcome.good_rejected} of {GOOD * len(SEEDS)}")
    pooled = Outcome(
        [d for name in outcomes if name == "green" or "resolution" in name for d in outcomes[name].defects]
    )
    by_length = Table("By length", "The green boards at all three resolutions.", ["Pixels", "Defects found"])
    for shortest, longest in LENGTHS_PX:
        by_length.add(f"{shortest} to {longest}", pooled.found(shortest, longest))
    print(table, by_length, sep="\n")


if __name__ == "__main__":
    main()
