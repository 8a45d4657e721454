"""Runs the networks with ONNX Runtime. It imports no torch."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from pcb_inspector.autoencoder.encoding import CORRECTION_LEVELS, close_up, encode
from pcb_inspector.autoencoder.sessions import Device, run, session
from pcb_inspector.autoencoder.tiles import Window, fill_in_tiles, padded
from pcb_inspector.autoencoder.trained import TrainedModel, card_in, read_model
from pcb_inspector.autoencoder.unguided import UnguidedAutoencoder
from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.calls import Mark
from pcb_inspector.inspection.chain import Inspector
from pcb_inspector.inspection.defect_map import Restoration, Restorer, cells_of, where_set
from pcb_inspector.inspection.unguided import UnguidedInspector
from pcb_inspector.inspection.values import CELL_PX, Floats, Image, Kind, Reference
from pcb_inspector.inspection.workers import on_all_cores
from pcb_inspector.paths import MODELS

__all__ = [
    "BASE_LIMIT",
    "Autoencoder",
    "Device",
    "Namer",
    "open_inspector",
    "open_model_inspector",
    "open_restorer",
    "shipped_model",
]

# The evidence at which the base model falsely calls once in three megapixels of drawn boards that vary harshly:
# see benchmarks/drawn.py.
BASE_LIMIT = 4.5
TILE_PX = 1280
_HALO_PX = (64, 48)  # how far the autoencoder sees before and after a cell, so tiles meet without a seam
_SOUND_LOG_ODDS = -4.0  # below this the gate is as good as shut, and the cell is left alone
_NAMING_BATCH = 32


def open_inspector(reference: Reference, *, mm_per_px: float | None = None, device: Device = "auto") -> Inspector:
    restore = open_restorer(reference.model or shipped_model("base"), device)
    return Inspector(reference, restore, Namer(device).name, mm_per_px)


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
def shipped_model(name: Literal["base", "namer"]) -> bytes:
    return (MODELS / f"{name}.onnx").read_bytes()


class Autoencoder:
    def __init__(self, model: bytes, device: Device = "auto", tile_px: int = TILE_PX) -> None:
        self._session, self._tile_px = session(model, device), tile_px

    def restore(self, board: Image, golden: Image) -> Restoration:
        """restored = board + gate x (golden + correction - board), worked out only where the gate is open."""
        cells = self._cells(board, golden)
        if not np.isfinite(cells).all():
            raise FrameError("the network's output is not a number in places: the recipe's model is damaged")
        touched = where_set(cells[0] > _SOUND_LOG_ODDS)
        log_odds, *correction = cells[:, touched[0], touched[1]]
        confidence = np.zeros_like(cells[0])
        confidence[touched] = np.logaddexp(0, log_odds)
        gate = -np.expm1(-confidence[touched])[:, None, None, None]
        clean = cells_of(golden)[touched] + np.transpose(correction)[:, None, None] * CORRECTION_LEVELS
        seen, restored = cells_of(board)[touched], board.copy()
        cells_of(restored)[touched] = np.rint(seen + gate * (clean - seen)).clip(0, 255)
        return Restoration(restored, confidence)

    def _cells(self, board: Image, golden: Image) -> Floats:
        """The network's (4, rows, columns) output at the board's full resolution."""
        height, width = board.shape[:2]
        cells = np.empty((4, height // CELL_PX, width // CELL_PX), np.float32)

        def work(window: Window) -> Floats:
            encoded = encode(padded(board[window]), padded(golden[window]))
            return run(self._session, encoded[None])[0].transpose(1, 2, 0)

        fill_in_tiles(cells.transpose(1, 2, 0), work, self._tile_px, _HALO_PX, CELL_PX)
        return cells


class Namer:
    def __init__(self, device: Device = "auto") -> None:
        self._session = session(shipped_model("namer"), device)

    def name(self, board: Image, golden: Image, marks: Sequence[Mark]) -> list[Kind]:
        def best_kinds(start: int) -> Floats:
            batch = [close_up(board, golden, mark.pixels) for mark in marks[start : start + _NAMING_BATCH]]
            best: Floats = run(self._session, np.stack(batch)).argmax(1)
            return best

        kinds = list(Kind)
        batches = on_all_cores(best_kinds, range(0, len(marks), _NAMING_BATCH))
        return [kinds[index] for batch in batches for index in batch]
