"""A run's state on disk, so that a stopped run goes on where it was."""

import hashlib
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from pydantic import BaseModel, NonNegativeFloat, NonNegativeInt
from torch import nn

from pcb_inspector.autoencoder.trained import Architecture, ModelError, Split
from pcb_inspector.reading.files import read_file
from pcb_inspector.reading.networks import LARGEST_MODEL_BYTES
from pcb_inspector.store.files import replace_file


class Order(BaseModel, frozen=True):
    """What was asked for. A checkpoint serves the same order only."""

    architecture: Architecture
    split: Split
    crop_px: int
    minutes: float | None
    steps: int | None  # when there is no time budget


class Run(BaseModel, allow_inf_nan=False):
    order: Order
    steps: NonNegativeInt = 0
    seconds: NonNegativeFloat = 0
    cpu_seconds: NonNegativeFloat = 0
    losses: list[tuple[float, float]] = []  # the share of the run, and the mean loss since the entry before

    @property
    def share(self) -> float:
        order = self.order
        return min(1, self.seconds / 60 / order.minutes if order.minutes else self.steps / (order.steps or 1))

    @property
    def seconds_left(self) -> float | None:
        """None until the pace of a run without a time budget is known."""
        if self.order.minutes:
            return 60 * self.order.minutes - self.seconds
        return self.seconds / self.share - self.seconds if self.steps else None


def save_checkpoint(path: Path, run: Run, network: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": tensor for name, tensor in state.items()}
    tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    notes = {"run": run.model_dump_json(), "seal": _seal(run, tensors)}
    replace_file(path, safetensors.torch.save(tensors, notes))


def resume(path: Path, order: Order, network: nn.Module, optimiser: torch.optim.Optimizer) -> Run:
    """Fills the network and the optimiser from the checkpoint, if there is one."""
    if not path.exists():
        return Run(order=order)
    try:
        tensors = safetensors.torch.load(read_file(path, LARGEST_MODEL_BYTES))
        with safetensors.safe_open(path, "pt") as file:
            notes = file.metadata()
        run = Run.model_validate_json(notes["run"])
        if notes.keys() != {"run"} and notes["seal"] != _seal(run, tensors):
            raise ValueError("it has changed since it was saved")
        if run.order != order:
            raise ModelError(
                f"{path} is from a run with other data or options: repeat that command, or delete the file"
            )
        groups: dict[str, dict[str, torch.Tensor]] = {}
        for key, tensor in tensors.items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = tensor
        network.load_state_dict(groups.pop("network"))
        weights = list(network.parameters())
        state = {
            # A fused optimiser walks memory, so its state must be laid out as the weights are.
            int(number): {
                name: torch.empty_like(weights[int(number)]).copy_(t) if t.ndim else t for name, t in each.items()
            }
            for number, each in groups.items()
        }
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    except (safetensors.SafetensorError, ValueError, LookupError, TypeError, RuntimeError) as error:
        raise ModelError(f"the checkpoint {path} is damaged: delete it to start again") from error
    return run


def _seal(run: Run, tensors: dict[str, torch.Tensor]) -> str:
    """A damaged weight would load, and hours of training would build on it. Older checkpoints have no seal."""
    return hashlib.sha256(run.model_dump_json().encode() + safetensors.torch.save(tensors)).hexdigest()
