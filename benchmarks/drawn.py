"""Scores the shipped models on drawn pairs that training never saw:  python -m benchmarks.drawn

The table of limits is the evidence behind BASE_LIMIT. No public image has a say in it.
"""

from itertools import islice

import numpy as np

from pcb_inspector.autoencoder.runtime import BASE_LIMIT, Autoencoder, Namer, shipped_model
from pcb_inspector.inspection.calls import find_marks
from pcb_inspector.inspection.defect_map import evidence_map
from pcb_inspector.inspection.values import Kind
from pcb_inspector.synthetic.pairs import PAIR_PX, drawn_pairs

PAIRS = 1000
SEED = 7


def main() -> None:
    restore, namer = Autoencoder(shipped_model("base")).restore, Namer()
    false, found, named = [], [], []
    error_before = error_after = 0.0
    for pair in islice(drawn_pairs(np.random.default_rng(SEED)), PAIRS):
        clean = restore(pair.clean, pair.golden)
        marks = find_marks(evidence_map(pair.clean, clean) / BASE_LIMIT, pair.clean, clean.image)
        false += [mark.score * BASE_LIMIT for mark in marks]

        restoration = restore(pair.board, pair.golden)
        marks = find_marks(evidence_map(pair.board, restoration) / BASE_LIMIT, pair.board, restoration.image)
        kinds = namer.name(pair.board, pair.golden, marks)
        for number, defect in enumerate(pair.defects, 1):
            hits = [i for i, mark in enumerate(marks) if (pair.labels[*mark.pixels.T[::-1]] == number).any()]
            found.append(marks[hits[0]].score * BASE_LIMIT if hits else 0)
            named += [kinds[hits[0]] is defect.kind] if hits and defect.kind is not Kind.OTHER else []
        truth = pair.clean[pair.labels > 0].astype(float)
        error_before += np.sum((pair.board[pair.labels > 0] - truth) ** 2)
        error_after += np.sum((restoration.image[pair.labels > 0] - truth) ** 2)

    megapixels = PAIRS * PAIR_PX**2 / 1e6
    print(f"{len(found)} defects; {megapixels:.0f} MP of good board; the limit in use is {BASE_LIMIT}")
    for limit in np.arange(2, 7.5, 0.5):
        recall, rate = np.mean(np.array(found) >= limit), np.sum(np.array(false) >= limit) / megapixels
        print(f"limit {limit}: recall {recall:.3f}, false calls a megapixel {rate:.2f}")
    print(f"kind right {np.mean(named):.3f}; squared error removed {1 - error_after / error_before:.3f}")


if __name__ == "__main__":
    main()
