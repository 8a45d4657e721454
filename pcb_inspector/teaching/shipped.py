"""Trains the models in models/ on drawn boards alone:  python -m pcb_inspector.teaching.shipped base namer screen"""

import argparse
from copy import deepcopy
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch

from pcb_inspector.autoencoder.fitting import Loss, fit, naming_loss, restoration_loss, screening_loss
from pcb_inspector.autoencoder.networks import CompactAutoencoder, Namer, ScreenNetwork
from pcb_inspector.autoencoder.runtime import BASE_LIMIT, open_restorer, shipped_model
from pcb_inspector.autoencoder.weights import to_onnx
from pcb_inspector.paths import MODELS
from pcb_inspector.synthetic.pairs import drawn_pairs
from pcb_inspector.teaching.batches import naming_batches, pooled, restoration_batches
from pcb_inspector.teaching.distil import screening_batches, screening_example
from pcb_inspector.teaching.screen_limit import trial_of, with_limit

SEED = 2021
STEPS = {"base": 28000, "namer": 8000, "screen": 20000}
POOL = {"base": 2000, "namer": 20000, "screen": 8000}
LEARNING_RATE = {"base": 4e-3, "namer": 4e-3, "screen": 8e-3}
_SCREEN_TRIALS = 1000
_REPORT_STEPS = 500


def train(name: str, folder: Path, steps: int) -> None:
    """Writes `folder`/`name`.onnx. Meanwhile the model so far is kept beside it, and can be tried as it is."""
    torch.manual_seed(SEED)
    drawing, cutting = np.random.default_rng(SEED).spawn(2)
    network: torch.nn.Module
    loss_of: Loss
    if name == "base":
        network, loss_of = CompactAutoencoder(), restoration_loss
        batches = restoration_batches(drawn_pairs(drawing), cutting, size=24, pool=POOL[name])
    elif name == "screen":
        network, loss_of, restore = ScreenNetwork(), screening_loss, open_restorer(shipped_model("base"), "cpu")
        examples = (screening_example(pair, restore, drawing) for pair in drawn_pairs(drawing, defects=11))
        batches = screening_batches(pooled(examples, POOL[name], fresh=1), cutting, size=64)
    else:
        network, loss_of = Namer(), naming_loss
        batches = naming_batches(drawn_pairs(drawing, defects=14), cutting, size=64, pool=POOL[name])
    checkpoint = folder / f"{name}.checkpoint.onnx"
    losses: list[float] = []

    def report(step: int, loss: float) -> None:
        losses.append(loss)
        if step % _REPORT_STEPS == 0:
            print(f"{name}: step {step} of {steps}, loss {np.mean(losses[-_REPORT_STEPS:]):.4f}", flush=True)
            checkpoint.write_bytes(to_onnx(deepcopy(network)))

    device = "cuda" if torch.cuda.is_available() else "cpu"
    fit(network, batches, loss_of, steps=steps, learning_rate=LEARNING_RATE[name], device=device, on_step=report)
    (folder / f"{name}.onnx").write_bytes(limited(network) if isinstance(network, ScreenNetwork) else to_onnx(network))
    checkpoint.unlink(missing_ok=True)


def limited(network: ScreenNetwork) -> bytes:
    rng, restore = np.random.default_rng(SEED + 1), open_restorer(shipped_model("base"), "cpu")
    pairs = islice(drawn_pairs(rng, defects=11), _SCREEN_TRIALS)
    return with_limit(network, [trial_of(pair, restore, BASE_LIMIT, rng) for pair in pairs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", choices=list(STEPS))
    parser.add_argument("--out", type=Path, default=MODELS)
    parser.add_argument("--steps", type=int, help="a shorter or longer run than the shipped one")
    options = parser.parse_args()
    torch.set_num_threads(1)  # sums then add up in one order, whatever the number of cores
    cv2.setNumThreads(1)
    for name in options.models:
        train(name, options.out, options.steps or STEPS[name])


if __name__ == "__main__":
    main()
