"""Fits a network to pairs until the order's time or epochs are spent."""

import math
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import nn

from pcb_inspector.autoencoder.fitting import take_gradient
from pcb_inspector.autoencoder.trained import ModelError
from pcb_inspector.inspection.workers import CORES
from pcb_inspector.teaching.report import Progress
from pcb_inspector.training.checkpoints import Order, Run, resume, save_checkpoint
from pcb_inspector.training.crops import Cropper, Scene, Spot
from pcb_inspector.training.doubts import doubted_spots
from pcb_inspector.training.plans import PLANS

CHECKPOINT_S = 60
_LOSS_POINTS = 300
_SEARCH_STEPS, _DOUBTS_KEPT = 3, 300
_PIXELS_AT_ONCE = {"cpu": 4 * 128**2 * 4, "cuda": 8 * 400**2}  # the paper's network takes about 3 kB for each


def fit_pairs(
    scenes: list[Scene], order: Order, checkpoint: Path, device: str, progress: Progress
) -> tuple[nn.Module, Run]:
    """Leaves its last checkpoint, so that a failure afterwards costs no training."""
    plan = PLANS[order.architecture]
    with torch.random.fork_rng([]):
        torch.manual_seed(order.split.seed)
        network = plan.network()
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = plan.optimiser(network.parameters())
    run = resume(checkpoint, order, network, optimiser)
    doing = f"Training, resumed at step {run.steps}" if run.steps else "Training"
    rng, crops_rng = np.random.default_rng([order.split.seed, run.steps]).spawn(2)
    cropper, doubted = Cropper(scenes, plan.mix, crops_rng, order.crop_px), deque[Spot](maxlen=_DOUBTS_KEPT)
    pieces = math.ceil(plan.batch * order.crop_px**2 / _PIXELS_AT_ONCE[device])
    half, saved_s, losses = _has_bfloat16(device), run.seconds, []
    began_s, cpu_began_s = time.monotonic() - run.seconds, time.process_time() - run.cpu_seconds
    with (
        # Where batches are costly one core is left for making them; torch's threads would spin waiting for it.
        threadpool_limits(max(1, CORES - 1) if plan.mix.painted else CORES),
        ThreadPoolExecutor(1, "batches") as maker,
    ):
        coming = maker.submit(cropper.batch, plan.batch)
        try:
            while run.share < 1:
                progress(f"{doing}: {outlook(run)}", run.share)
                optimiser.param_groups[0]["lr"] = plan.learning_rate(run.share)
                batch, coming = coming.result(), maker.submit(cropper.batch, plan.batch, tuple(doubted))
                if plan.mix.doubted and run.steps % _SEARCH_STEPS == 0:
                    doubted += doubted_spots(network, cropper.any_scene(rng), rng, device, half=half)
                losses.append(take_gradient(network, batch, plan.loss, device, pieces=pieces, half=half))
                if not nn.utils.clip_grad_norm_(network.parameters(), plan.most_gradient, foreach=True).isfinite():
                    raise ModelError(f"training diverged at step {run.steps + 1}: try another --seed")
                optimiser.step()
                run.steps += 1
                run.seconds, run.cpu_seconds = time.monotonic() - began_s, time.process_time() - cpu_began_s
                if run.share * _LOSS_POINTS >= len(run.losses) + 1:
                    run.losses.append((run.share, fmean(losses)))
                    losses = []
                if run.seconds - saved_s >= CHECKPOINT_S or run.share == 1:
                    save_checkpoint(checkpoint, run, network, optimiser)
                    saved_s = run.seconds
        except KeyboardInterrupt:
            if run.steps:  # one with nothing in it would only stand in the way of other options
                save_checkpoint(checkpoint, run, network, optimiser)
            raise
    return network.to("cpu", memory_format=torch.contiguous_format).eval(), run  # type: ignore[call-overload]


def outlook(run: Run) -> str:
    """Coarse, since a log gets a line each time it changes. One step of the paper's schedule takes a CPU minutes."""
    if (left_s := run.seconds_left) is None:
        return f"timing the first of {run.order.steps:,} steps (--minutes N sets a budget)"
    for unit, unit_s in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if left_s >= 2 * unit_s:
            return f"about {left_s / unit_s:,.0f} {unit} left"
    return "under 2 minutes left"


def _has_bfloat16(device: str) -> bool:
    """In hardware it is about three times as fast as float32; emulated, it is far slower."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
