"""The losses, and the loop that fits any of the networks."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import torch
from torch import Tensor, nn
from torch.nn import functional

from pcb_inspector.inspection.values import Floats

Loss = Callable[..., Tensor]  # the network's output, then the rest of the batch
Batch = tuple[Floats, ...]  # the network's input first


def restoration_loss(cells: Tensor, need: Tensor, weight: Tensor, correction: Tensor) -> Tensor:
    """`need` is 1 where a cell holds a defect; `weight` is each cell's say; `correction` is clean minus golden."""
    surprise = functional.binary_cross_entropy_with_logits(cells[:, 0], need, reduction="none") * weight
    # A board's verdict hangs on its worst clean cell, so the worst of each batch count again.
    worst_clean = (surprise * (1 - need)).flatten().topk(4 * len(cells)).values
    colour_error = functional.smooth_l1_loss(cells[:, 1:], correction, reduction="none", beta=0.1).mean(1)
    return 10 * surprise.mean() + 0.5 * worst_clean.mean() + 2 * (colour_error * (need + 0.05)).mean()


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
        encoded, *targets = (torch.from_numpy(array).to(device) for array in batch)
        loss = loss_of(network(encoded.contiguous(memory_format=torch.channels_last)), *targets)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        optimiser.step()
        schedule.step()
        on_step(step, loss.item())
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


def _ahead(batches: Iterator[Batch], count: int) -> Iterator[Batch]:
    """Makes the next batch on another core while this one is learned."""
    with ThreadPoolExecutor(1, "batches") as maker:
        coming = maker.submit(next, batches)
        for _ in range(count):
            batch, coming = coming.result(), maker.submit(next, batches)
            yield batch
