"""What an inspection is set beside: the paper's network, PatchCore, and the least that any inspection must do."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.meters import median_s
from pcb_inspector.autoencoder.networks import PaperAutoencoder
from pcb_inspector.autoencoder.sessions import onnxruntime, run, session  # type: ignore[attr-defined]
from pcb_inspector.autoencoder.weights import to_onnx
from pcb_inspector.inspection.values import Image
from pcb_inspector.inspection.workers import CORES, on_all_cores

PATCH_PX = 400


@dataclass(frozen=True)
class PatchCore:
    method: str
    shrunk_s: float  # for a whole frame, which it shrinks to one tile
    pixel_s: float  # when each tile is a piece of the frame at full size


def paper_pixel_s(patches: int) -> float:
    """The paper's network alone, with random weights. It takes a frame patch by patch, each as long as the next.

    It gets the quicker of two ways: all cores on one patch, or a patch for each core as the product's tiles run.
    """
    model, options = to_onnx(PaperAutoencoder()), onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    patch = np.random.default_rng(0).random((1, 3, PATCH_PX, PATCH_PX), np.float32)
    apart_s = median_s(partial(on_all_cores, partial(run, session(model, "cpu")), [patch] * CORES), patches) / CORES
    together = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return min(apart_s, median_s(partial(run, together, patch), patches)) / PATCH_PX**2


def patchcore(python: Path, good: Sequence[Path], board: Path) -> PatchCore:
    command: list[str | Path] = [python.absolute(), "-m", "benchmarks.patchcore", board, *good]
    return PatchCore(**json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]).splitlines()[-1]))


def warp_s(pixels: Image) -> float:
    height, width = pixels.shape[:2]
    slightly_turned = cv2.getRotationMatrix2D((width / 2, height / 2), 1, 1)
    warped = np.empty_like(pixels)
    return median_s(lambda: cv2.warpAffine(pixels, slightly_turned, (width, height), warped))
