"""Fits the shipped screen to a fine-tuned autoencoder, which finds fainter defects than that has learned to suspect."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from pcb_inspector.autoencoder.fitting import fit, screening_loss, torch_device
from pcb_inspector.autoencoder.networks import ScreenNetwork
from pcb_inspector.autoencoder.runtime import Device, open_restorer, shipped_model
from pcb_inspector.autoencoder.weights import from_onnx
from pcb_inspector.inspection.values import Reference
from pcb_inspector.inspection.workers import CORES
from pcb_inspector.teaching.distil import screening_batches, screening_example
from pcb_inspector.teaching.finetune import Tuned, product_pairs
from pcb_inspector.teaching.scratch import Kept
from pcb_inspector.teaching.screen_limit import trial_of, with_limit

STEPS, TRIALS = 600, 400
_FEWEST_FINDS_A_TRIAL = 2  # with fewer, too little shows that the screen is safe


def own_screen(
    reference: Reference, tuned: Tuned, boards: Sequence[Kept], device: Device, on_share: Callable[[float], None]
) -> bytes | None:
    """It learns from the autoencoder's own pairs. Meanwhile new ones are painted, to set its limit."""
    learning, trying = np.random.default_rng(1).spawn(2)
    restore, tolerance = open_restorer(tuned.model, device), float(reference.tolerance.min())
    unseen = product_pairs(boards, reference.mask, tuned.doubts, trying, defects=10)
    network = from_onnx(ScreenNetwork(), shipped_model("screen"))
    painter = ThreadPoolExecutor(1, "trials")
    try:
        coming = [painter.submit(lambda: trial_of(next(unseen), restore, tolerance, trying)) for _ in range(TRIALS)]
        examples = [screening_example(pair, restore, learning) for pair in tuned.pairs]
        with threadpool_limits(max(1, CORES - 1)):
            fit(
                network,
                screening_batches(repeat(examples), learning, size=32),
                screening_loss,
                steps=STEPS,
                learning_rate=1e-3,
                device=torch_device(device),
                on_step=lambda step, _: on_share(step / STEPS),
            )
        trials = [trial.result() for trial in coming]
    finally:
        painter.shutdown(cancel_futures=True)
    enough = sum(len(trial.finds) for trial in trials) >= _FEWEST_FINDS_A_TRIAL * TRIALS
    return with_limit(network, trials) if enough else None
