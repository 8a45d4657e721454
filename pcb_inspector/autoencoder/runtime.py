"""Runs the networks with ONNX Runtime. It imports no torch."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from pcb_inspector.autoencoder.close_ups import close_ups
from pcb_inspector.autoencoder.guided import Autoencoder
from pcb_inspector.autoencoder.screen import Screen
from pcb_inspector.autoencoder.sessions import Device, run, session
from pcb_inspector.autoencoder.trained import TrainedModel, card_in, read_model, try_guided
from pcb_inspector.autoencoder.unguided import UnguidedAutoencoder
from pcb_inspector.inspection.calls import Mark
from pcb_inspector.inspection.chain import Inspector
from pcb_inspector.inspection.checks import SMALLEST_SIDE_PX
from pcb_inspector.inspection.defect_map import Restorer
from pcb_inspector.inspection.unguided import UnguidedInspector
from pcb_inspector.inspection.values import Floats, Image, Kind, Reference
from pcb_inspector.inspection.workers import on_all_cores
from pcb_inspector.paths import MODELS

__all__ = [
    "BASE_LIMIT",
    "Autoencoder",
    "Device",
    "Namer",
    "check_networks",
    "is_worth_screening",
    "open_inspector",
    "open_model_inspector",
    "open_restorer",
    "shipped_model",
]

# The evidence at which the base model falsely calls once in three megapixels of drawn boards that vary harshly:
# see benchmarks/drawn.py.
BASE_LIMIT = 4.5
_SCREENED_FROM_PX = 1_200_000  # a smaller board gains too little
_NAMING_BATCH = 32


def open_inspector(
    reference: Reference, *, mm_per_px: float | None = None, device: Device = "auto", screened: bool = True
) -> Inspector:
    """Without `screened`, the autoencoder sees all of every board: the yardstick for the screen."""
    check_networks(reference, device)
    model, screen = reference.model or shipped_model("base"), None
    # The shipped screen knows what the base model finds. One that was trained on a product finds fainter defects.
    network = reference.screen or (shipped_model("screen") if model == shipped_model("base") else None)
    if screened and network and is_worth_screening(reference):
        screen = Screen(network, model, device)
    return Inspector(reference, open_restorer(model, device), Namer(device).name, mm_per_px, screen)


def check_networks(reference: Reference, device: Device = "cpu") -> None:
    """Raises ModelError for one that does not run, or that would pass every board."""
    if reference.model:
        card_in(reference.model, device)
    if reference.screen:
        try_guided(reference.screen, device, "screen", 1)


def is_worth_screening(reference: Reference) -> bool:
    """Where parts move, a screen would doubt them all, and the coarse view needs the whole board anyway."""
    shape = reference.mask.shape
    return not reference.exemplars and reference.mask.size >= _SCREENED_FROM_PX and min(shape) >= SMALLEST_SIDE_PX


def open_restorer(model: bytes, device: Device = "auto") -> Restorer:
    """For a golden-guided model, or one made by `train`. With either, BASE_LIMIT is the evidence worth a call."""
    card = card_in(model, device)
    if card is None:
        return Autoencoder(model, device).restore
    network = UnguidedAutoencoder(model, card.architecture, device)
    return lambda board, _golden: network.restore(board, card.board_limit / BASE_LIMIT)


def open_model_inspector(
    model: TrainedModel | Path, *, mm_per_px: float | None = None, device: Device = "auto"
) -> UnguidedInspector:
    """Judges with no golden image and no alignment."""
    model = model if isinstance(model, TrainedModel) else read_model(model)
    card = model.card
    network = UnguidedAutoencoder(model.onnx, card.architecture, device)
    return UnguidedInspector(
        lambda board: network.restore(board, card.board_limit), card.looks, Namer(device).name, mm_per_px
    )


@cache
def shipped_model(name: Literal["base", "namer", "screen"]) -> bytes:
    return (MODELS / f"{name}.onnx").read_bytes()


class Namer:
    def __init__(self, device: Device = "auto") -> None:
        self._session = session(shipped_model("namer"), device)

    def name(self, board: Image, golden: Image, marks: Sequence[Mark]) -> list[Kind]:
        def best_kinds(start: int) -> Floats:
            batch = close_ups(board, golden, [mark.pixels for mark in marks[start : start + _NAMING_BATCH]])
            best: Floats = run(self._session, batch).argmax(1)
            return best

        kinds = list(Kind)
        batches = on_all_cores(best_kinds, range(0, len(marks), _NAMING_BATCH))
        return [kinds[index] for batch in batches for index in batch]
