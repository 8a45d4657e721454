"""The losses, and the loop that fits any of the networks."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import torch
from torch import Tensor, nn
from torch.nn import functional

from pcb_inspector.autoencoder.sessions import Device
from pcb_inspector.inspection.values import Floats

Loss = Callable[..., Tensor]  # the network's output, then the rest of the batch
Batch = tuple[Floats, ...]  # the network's input first

_RIM_PX = 6


def restoration_loss(cells: Tensor, need: Tensor, weight: Tensor, correction: Tensor) -> Tensor:
    """`need` is 1 where a cell holds a defect; `weight` is each cell's say; `correction` is clean minus golden."""
    surprise = functional.binary_cross_entropy_with_logits(cells[:, 0], need, reduction="none") * weight
    # A board's verdict hangs on its worst clean cell, so the worst of each batch count again.
    worst_clean = (surprise * (1 - need)).flatten().topk(4 * len(cells)).values
    colour_error = functional.smooth_l1_loss(cells[:, 1:], correction, reduction="none", beta=0.1).mean(1)
    return 10 * surprise.mean() + 0.5 * worst_clean.mean() + 2 * (colour_error * (need + 0.05)).mean()


def screening_loss(cells: Tensor, need: Tensor, weight: Tensor) -> Tensor:
    """A place that the screen misses is never looked at, so a miss weighs far more. The next cell would do, though."""
    log_odds, nearby = cells[:, 0], functional.max_pool2d(cells, 3, 1, 1)[:, 0]
    missed = 10 * functional.softplus(-nearby) + 3 * functional.softplus(-log_odds)
    return 10 * ((missed * need + functional.softplus(log_odds) * (1 - need)) * weight).mean()


def pixel_loss(restored: Tensor, clean: Tensor, _need: Tensor) -> Tensor:
    """For the paper's networks, which name no loss: the squared error finds defects, the absolute one keeps edges."""
    return functional.mse_loss(restored, clean) + functional.l1_loss(restored, clean)


def gated_loss(output: Tensor, clean: Tensor, need: Tensor) -> Tensor:
    """For the unguided compact network. `need` is 1 on a defect's pixels, 0 on sound ones and 0.5 where either does."""
    restored, log_odds = output[:, :3], output[:, 3]
    # At the rim, too little shows to tell a defect from a trace's end; to ask for it would teach false calls.
    defective = functional.pad((need[:, _RIM_PX:-_RIM_PX, _RIM_PX:-_RIM_PX] == 1).float(), [_RIM_PX] * 4)
    sound = (need == 0).float()
    # A small defect fails a board as surely as a large one, so its few pixels weigh more.
    weight = defective / (defective.sum((1, 2), keepdim=True) * 150).clamp(min=2500).sqrt()
    missed = (functional.softplus(-log_odds) * weight).sum() / len(need)
    colour_error = ((restored - clean).square().mean(1) * weight).sum() / len(need)
    alarm = functional.softplus(log_odds) * sound
    worst_sound = functional.avg_pool2d(alarm, 4).flatten().topk(4 * len(need)).values.mean()
    return missed + 30 * alarm.mean() + 0.5 * worst_sound + 8 * colour_error


def naming_loss(logits: Tensor, kinds: Tensor) -> Tensor:
    return functional.cross_entropy(logits, kinds, label_smoothing=0.03)


def fit(
    network: nn.Module,
    batches: Iterator[Batch],
    loss_of: Loss,
    *,
    steps: int,
    learning_rate: float,
    device: str,
    on_step: Callable[[int, float], None],
) -> None:
    """Fits in place, on a one-cycle schedule. `on_step` hears the steps done and the last loss."""
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(network.parameters(), learning_rate, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, learning_rate, steps, pct_start=0.1)
    for step, batch in enumerate(_ahead(batches, steps), 1):
        loss = take_gradient(network, batch, loss_of, device)
        nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        optimiser.step()
        schedule.step()
        on_step(step, loss)
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


def take_gradient(
    network: nn.Module, batch: Batch, loss_of: Loss, device: str, *, pieces: int = 1, half: bool = False
) -> float:
    """Leaves the batch's gradient in the network, and returns its loss. One of its `pieces` is worked at a time."""
    network.zero_grad()
    total = 0.0
    for given, *targets in zip(*(torch.from_numpy(array).chunk(pieces) for array in batch), strict=True):
        with torch.autocast(device, torch.bfloat16, enabled=half):
            output = network(given.to(device, memory_format=torch.channels_last))
        loss = loss_of(output, *(target.to(device) for target in targets)) * (len(given) / len(batch[0]))
        loss.backward()  # type: ignore[no-untyped-call]
        total += loss.item()
    return total


def _ahead(batches: Iterator[Batch], count: int) -> Iterator[Batch]:
    """Makes the next batch on another core while this one is learned."""
    with ThreadPoolExecutor(1, "batches") as maker:
        coming = maker.submit(next, batches)
        for _ in range(count):
            batch, coming = coming.result(), maker.submit(next, batches)
            yield batch


def torch_device(device: Device) -> str:
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
