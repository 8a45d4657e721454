"""Times anomalib's PatchCore and prints JSON:  python -m benchmarks.patchcore BOARD GOOD_BOARD...

It runs in a Python of its own, since anomalib's torch need not be the product's. The backbone comes from the model hub.
"""

import json
import os
import sys
from statistics import median
from time import perf_counter

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}  # read when the libraries load

import anomalib
import cv2
import torch
from anomalib.models import Patchcore

TILE_PX = 256  # anomalib's default size
RUNS = 5


def main(board: str, *good: str) -> None:
    method = Patchcore()
    model, prepare = method.model, method.pre_processor.transform

    def read(path: str) -> torch.Tensor:
        return torch.from_numpy(cv2.imread(path, cv2.IMREAD_COLOR_RGB)).permute(2, 0, 1)[None]

    def median_s(pixels: torch.Tensor) -> float:
        spent = []
        for _ in range(RUNS):
            started = perf_counter()
            model(prepare(pixels / 255))
            spent.append(perf_counter() - started)
        return median(spent)

    model.train()
    for path in good:
        model(prepare(read(path) / 255))
    model.subsample_embedding(method.coreset_sampling_ratio)
    model.eval()
    frame = read(board)
    described = (
        f"PatchCore is anomalib {anomalib.__version__}'s, under torch with {torch.get_num_threads()} threads, on "
        f"{model.backbone}. Its memory bank is {len(model.memory_bank)} vectors, a coreset of {len(good)} boards "
        f"shrunk to {TILE_PX} x {TILE_PX}. Tiled, it is the median of {RUNS} such tiles, times as many as hold the "
        "frame: a lower bound, since a bank made at full size would be far larger."
    )
    tile_s = median_s(frame[..., :TILE_PX, :TILE_PX])
    print(json.dumps({"method": described, "shrunk_s": median_s(frame), "pixel_s": tile_s / TILE_PX**2}))


if __name__ == "__main__":
    with torch.no_grad():
        main(*sys.argv[1:])
