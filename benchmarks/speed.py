"""Times a whole inspection beside the paper's network alone:  python benchmarks/speed.py [MEGAPIXELS...]"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from os import environ
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np

from pcb_inspector.autoencoder.networks import PaperAutoencoder
from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.autoencoder.weights import to_onnx
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Frame, Image
from pcb_inspector.inspection.workers import CORES
from pcb_inspector.store.recipes import save_taught
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching.teach import teach

PATCH_PX = 400
FILES = 12


def seconds(work: Callable[[], object], runs: int) -> float:
    """The median of `runs` runs."""
    times = []
    for _ in range(runs):
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return statistics.median(times)


def paper_seconds(frame: Image) -> float:
    """The paper's network, with random weights, on as many of its patches as hold the frame's pixels."""
    import onnxruntime  # after the product's runtime, which turns its telemetry off

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    session = onnxruntime.InferenceSession(to_onnx(PaperAutoencoder()), options, ["CPUExecutionProvider"])
    patch = np.random.default_rng(0).random((1, 3, PATCH_PX, PATCH_PX), np.float32)
    patches = frame.size / patch.size
    return seconds(lambda: session.run(None, {"input": patch}), max(5, round(patches))) * patches


def command_line_seconds(folder: Path, *paths: Path) -> float:
    command = [sys.executable, "-m", "pcb_inspector", "inspect", *paths, "--recipe", folder / "recipe", "--json"]
    environment = environ | {"PCB_INSPECTOR_HOME": str(folder / "home")}
    return seconds(partial(subprocess.run, command, env=environment, capture_output=True), 3)


def measure(megapixels: float, folder: Path) -> dict[str, float]:
    width = round((megapixels * 1e6 / 0.85) ** 0.5)  # the fixture makes up the rest of the frame
    samples = sample_boards(77, good=3, bad=1, size=(width, width * 2 // 3), pitch_px=max(14, width / 110))
    frames = [Frame(str(number), sample.pixels) for number, sample in enumerate(samples)]
    started = perf_counter()
    taught = teach(frames[:3], quick=True)
    teach_s = perf_counter() - started
    inspector, pixels = open_inspector(taught.reference, device="cpu"), samples[-1].pixels
    inspect_s = seconds(lambda: inspector.inspect(frames[-1], DEFAULT_THRESHOLD), 15)
    unscreened = open_inspector(taught.reference, device="cpu", screened=False)  # as a fine-tuned recipe runs
    unscreened_s = seconds(lambda: unscreened.inspect(frames[-1], DEFAULT_THRESHOLD), 15)
    paper_s = paper_seconds(pixels)

    save_taught(folder / "recipe", taught)
    files = [folder / f"{number}.jpg" for number in range(FILES + 1)]
    for file in files:
        cv2.imwrite(str(file), pixels)
    first_s = command_line_seconds(folder, files[0])
    return {
        "megapixels": round(pixels.size / 3e6, 1),
        "inspection_ms": round(inspect_s * 1000),
        "unscreened_ms": round(unscreened_s * 1000),
        "paper_network_ms": round(paper_s * 1000),
        "times_faster": round(paper_s / inspect_s, 1),
        "unscreened_times_faster": round(paper_s / unscreened_s, 1),
        "command_line_first_verdict_s": round(first_s, 2),
        "command_line_ms_a_board": round((command_line_seconds(folder, *files) - first_s) / FILES * 1000),
        "quick_teach_s": round(teach_s, 1),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megapixels", nargs="*", type=float, default=[0.4, 6, 16])
    for size in parser.parse_args().megapixels:
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps(measure(size, Path(scratch))), flush=True)
