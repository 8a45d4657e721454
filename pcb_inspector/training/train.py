"""From a dataset of pairs to a calibrated model file."""

import logging
import math
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from pcb_inspector.autoencoder.encoding import STRIDE_PX
from pcb_inspector.autoencoder.fitting import torch_device
from pcb_inspector.autoencoder.sessions import Device
from pcb_inspector.autoencoder.trained import (
    Architecture,
    Card,
    Effort,
    ModelError,
    TrainedModel,
    read_model,
    with_card,
)
from pcb_inspector.autoencoder.unguided import UnguidedAutoencoder
from pcb_inspector.autoencoder.weights import to_onnx
from pcb_inspector.errors import DeviceError
from pcb_inspector.inspection.unguided import Look
from pcb_inspector.store.files import replace_file
from pcb_inspector.teaching.report import Progress
from pcb_inspector.training.checkpoints import Order
from pcb_inspector.training.crops import scenes_of
from pcb_inspector.training.datasets import find_pairs
from pcb_inspector.training.labels import DatasetError
from pcb_inspector.training.limits import board_limit, patch_limit
from pcb_inspector.training.loop import fit_pairs
from pcb_inspector.training.pairs import Pair, load_pair
from pcb_inspector.training.patches import PATCH_PX, Outline, choose_patches
from pcb_inspector.training.plans import EPOCHS, PATCHES_PER_DEFECT, PLANS
from pcb_inspector.training.plots import loss_plot
from pcb_inspector.training.split import split

_logger = logging.getLogger(__name__)


def train(
    dataset: str | Path,
    out: str | Path,
    *,
    architecture: Architecture = "compact",
    minutes: float | None = None,
    epochs: int | None = None,
    crop_px: int | None = None,
    leave_out: Sequence[str] = (),
    seed: int = 0,
    device: Device = "auto",
    progress: Progress = lambda stage, share: None,
) -> TrainedModel:
    """Saves the model as `out`, with its loss plot beside it. The same call again resumes a run that was stopped.

    `progress` hears the share of each stage in turn.
    """
    out, processor = Path(out), torch_device(device)
    _check_options(architecture, minutes, epochs, crop_px, seed)
    if device == "cuda" != processor:
        raise DeviceError("CUDA is not available: it needs an NVIDIA GPU, and a CUDA build of torch")
    if out.exists():
        try:
            read_model(out)
        except ModelError as error:
            raise ModelError(f"{out} exists and is not a model, so it is not replaced: choose another name") from error
    plan, samples = PLANS[architecture], find_pairs(Path(dataset))
    dealt = split(samples, seed, [leave_out] if isinstance(leave_out, str) else leave_out)
    calibration: list[Outline] = []
    looks: list[Look] = []

    def training_pairs() -> Iterator[Pair]:
        """Reads every pair, so that a fault in any of them shows before training starts."""
        for done, sample in enumerate(samples):
            progress("Checking the pairs", done / len(samples))
            pair = load_pair(sample)
            if sample.labels is None and not pair.defects:
                _logger.warning("%r shows no difference from its clean picture, so it is taken as sound", sample.name)
            if sample.name in dealt.calibration:
                calibration.append(Outline.of(pair))
            elif sample.name in dealt.training:
                looks.append(Look.of(pair.board))
                yield pair

    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=out.parent) as scratch:
            scenes = scenes_of(training_pairs(), scratch)
            defects = sum(len(scene.defects) for scene in scenes)
            if not defects:
                raise DatasetError(f"the training pairs of {dataset} show no defect")
            choose_patches(calibration, seed, 1)  # refuses now what could not be calibrated later
            minutes = minutes or (None if epochs else plan.minutes)
            order = Order(
                architecture=architecture,
                split=dealt,
                crop_px=crop_px or (plan.hurried_crop_px if minutes and processor == "cpu" else plan.crop_px),
                minutes=minutes,
                steps=None if minutes else math.ceil((epochs or EPOCHS) * PATCHES_PER_DEFECT * defects / plan.batch),
            )
            network, run = fit_pairs(scenes, order, checkpoint_path(out), processor, progress)
        bare = to_onnx(network)
        restorer = UnguidedAutoencoder(bare, architecture, "cpu" if device == "cpu" else "auto")
        card = Card(
            architecture=architecture,
            patch_limit=patch_limit(calibration, restorer, seed, progress),
            board_limit=board_limit(calibration, restorer, progress),
            looks=(Look(*np.min(looks, 0).tolist()), Look(*np.max(looks, 0).tolist())),
            split=dealt,
            effort=Effort(
                steps=run.steps,
                crops=run.steps * plan.batch,
                crop_px=order.crop_px,
                defects=defects,
                minutes=run.seconds / 60,
                cpu_minutes=run.cpu_seconds / 60,
                device=processor,
            ),
        )
        model = TrainedModel(with_card(bare, card), card)
        replace_file(out, model.onnx)
        replace_file(loss_plot_path(out), loss_plot(run.losses, run.steps, architecture))
        checkpoint_path(out).unlink()
    except OSError as error:
        raise ModelError(f"cannot write beside {out}: {error.strerror}") from error
    return model


def checkpoint_path(model: Path) -> Path:
    return model.with_name(f"{model.name}.checkpoint")


def loss_plot_path(model: Path) -> Path:
    return model.with_name(f"{model.name}.loss.png")


def _check_options(
    architecture: str, minutes: float | None, epochs: int | None, crop_px: int | None, seed: int
) -> None:
    if architecture not in PLANS:
        raise ModelError(f"there is no architecture {architecture}; there are {', '.join(PLANS)}")
    if minutes is not None and epochs is not None:
        raise ModelError("give either minutes or epochs")
    for name, amount in (("minutes", minutes), ("epochs", epochs)):
        if amount is not None and not 0 < amount < math.inf:
            raise ModelError(f"the {name} must be above 0, not {amount}")
    if crop_px is not None and crop_px not in range(2 * STRIDE_PX, PATCH_PX + 1, STRIDE_PX):
        raise ModelError(
            f"the crop must be a multiple of {STRIDE_PX} from {2 * STRIDE_PX} to {PATCH_PX}, not {crop_px}"
        )
    if not 0 <= seed < 2**32:
        raise ModelError(f"the seed must be from 0 to {2**32 - 1}, not {seed}")
