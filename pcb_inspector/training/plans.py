"""How each architecture is trained, and how a time budget scales that down."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import torch
from torch import nn

from pcb_inspector.autoencoder.fitting import Loss, gated_loss, pixel_loss
from pcb_inspector.autoencoder.networks import PaperAutoencoder, UnguidedCompactAutoencoder
from pcb_inspector.autoencoder.trained import Architecture
from pcb_inspector.training.crops import Mix
from pcb_inspector.training.patches import PATCH_PX

EPOCHS = 300
PATCHES_PER_DEFECT = 33  # in an epoch: the paper made 98,730 from 2,953
_RATE_DROPS = (60, 120, 160)  # epochs


@dataclass(frozen=True)
class Plan:
    network: Callable[[], nn.Module]
    optimiser: Callable[[Iterable[nn.Parameter]], torch.optim.Optimizer]
    learning_rate: Callable[[float], float]  # from the share of the run that is done
    loss: Loss
    mix: Mix
    batch: int
    crop_px: int
    hurried_crop_px: int  # on a CPU with a time budget: many steps on small crops teach more than a few on large ones
    minutes: float | None  # the default budget; None runs all the epochs
    most_gradient: float = math.inf


def table_4_rate(share: float) -> float:
    return 0.1 / 5.0 ** sum(share >= epoch / EPOCHS for epoch in _RATE_DROPS)


def _warm_then_cool(share: float) -> float:
    return 3e-3 * min(0.05 + share / 0.03, 1, (1 - share) / 0.8 + 0.003)


def _paper(*, skips: bool) -> Plan:
    return Plan(
        network=lambda: PaperAutoencoder(skips=skips),
        optimiser=lambda weights: torch.optim.SGD(weights, 0.1, momentum=0.9, weight_decay=5e-4, nesterov=True),
        learning_rate=table_4_rate,
        loss=pixel_loss,
        mix=Mix(real=0.75),  # a full patch is nearly all sound board, and small crops round defects would show little
        batch=128,
        crop_px=PATCH_PX,
        hurried_crop_px=64,
        minutes=None,
    )


PLANS: dict[Architecture, Plan] = {
    "paper": _paper(skips=True),
    "paper-plain": _paper(skips=False),
    "compact": Plan(
        network=UnguidedCompactAutoencoder,
        optimiser=lambda weights: torch.optim.AdamW(weights, weight_decay=0.05, fused=True),
        learning_rate=_warm_then_cool,
        loss=gated_loss,
        mix=Mix(real=0.3, painted=0.35, doubted=0.25, varied=True),
        batch=16,
        crop_px=112,
        hurried_crop_px=112,
        minutes=14,
        most_gradient=2.0,
    ),
}
