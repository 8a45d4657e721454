"""Runs the networks with ONNX Runtime. It imports no torch."""

import os
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import Literal

import cv2
import numpy as np

from pcb_inspector.autoencoder.encoding import CORRECTION_LEVELS, STRIDE_PX, close_up, encode
from pcb_inspector.errors import DeviceError, FrameError
from pcb_inspector.inspection.calls import Mark
from pcb_inspector.inspection.chain import Inspector
from pcb_inspector.inspection.defect_map import Restoration, cells_of, where_set
from pcb_inspector.inspection.values import CELL_PX, Floats, Image, Kind, Reference
from pcb_inspector.inspection.workers import CORES, on_all_cores
from pcb_inspector.paths import MODELS

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
import onnxruntime

Device = Literal["auto", "cpu", "cuda"]

TILE_PX = 1280
_HALO_PX = (64, 48)  # how far the autoencoder sees before and after a cell, so tiles meet without a seam
_SOUND_LOG_ODDS = -4.0  # below this the gate is as good as shut, and the cell is left alone
_NAMING_BATCH = 32


def open_inspector(reference: Reference, *, mm_per_px: float | None = None, device: Device = "auto") -> Inspector:
    restorer = Autoencoder(reference.model or shipped_model("base"), device)
    return Inspector(reference, restorer.restore, Namer(device).name, mm_per_px)


@cache
def shipped_model(name: Literal["base", "namer"]) -> bytes:
    return (MODELS / f"{name}.onnx").read_bytes()


class Autoencoder:
    def __init__(self, model: bytes, device: Device = "auto", tile_px: int = TILE_PX) -> None:
        self._session, self._tile_px = _session(model, device), tile_px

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

        def run(tile: tuple[tuple[int, int], ...]) -> None:
            (y0, y1), (x0, x1) = tile
            top, left = max(0, y0 - _HALO_PX[0]), max(0, x0 - _HALO_PX[0])
            window = np.s_[top : y1 + _HALO_PX[1], left : x1 + _HALO_PX[1]]
            output = _run(self._session, encode(_padded(board[window]), _padded(golden[window]))[None])[0]
            y0, y1, x0, x1, top, left = (edge // CELL_PX for edge in (y0, y1, x0, x1, top, left))
            cells[:, y0:y1, x0:x1] = output[:, y0 - top : y1 - top, x0 - left : x1 - left]

        # One tile on each core is quicker than every core on one tile, and the encoding is shared out too.
        on_all_cores(run, product(*_cuts(height, width, self._tile_px)))
        return cells


class Namer:
    def __init__(self, device: Device = "auto") -> None:
        self._session = _session(shipped_model("namer"), device)

    def name(self, board: Image, golden: Image, marks: Sequence[Mark]) -> list[Kind]:
        def run(start: int) -> Floats:
            batch = [close_up(board, golden, mark.pixels) for mark in marks[start : start + _NAMING_BATCH]]
            best: Floats = _run(self._session, np.stack(batch)).argmax(1)
            return best

        kinds = list(Kind)
        return [kinds[index] for batch in on_all_cores(run, range(0, len(marks), _NAMING_BATCH)) for index in batch]


def _cuts(height: int, width: int, tile_px: int) -> list[list[tuple[int, int]]]:
    """Spans down and across for even tiles, as many as keep every core busy to the end."""
    rows, columns = -(-height // tile_px), -(-width // tile_px)
    while rows * columns % CORES and width / (columns + 1) >= tile_px / 5:
        rows, columns = (rows + 1, columns) if height / rows > width / columns else (rows, columns + 1)
    return [
        list(pairwise(sorted({*(side * i // count // STRIDE_PX * STRIDE_PX for i in range(count)), side})))
        for side, count in ((height, rows), (width, columns))
    ]


def _padded(image: Image) -> Image:
    below, beside = (-side % STRIDE_PX for side in image.shape[:2])
    return cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REFLECT) if below or beside else image


def _run(session: onnxruntime.InferenceSession, batch: Floats) -> Floats:
    output: Floats = session.run(None, {"input": batch})[0]
    return output


@lru_cache(maxsize=4)
def _session(model: bytes, device: Device) -> onnxruntime.InferenceSession:
    cuda = "CUDAExecutionProvider"
    wants_cuda = device != "cpu" and cuda in onnxruntime.get_available_providers()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # failures reach the user as exceptions
    try:
        session = onnxruntime.InferenceSession(model, options, [cuda] * wants_cuda + ["CPUExecutionProvider"])
    except Exception as error:  # the library's errors share no narrower base
        raise DeviceError(f"the model cannot be loaded: {error}") from error
    if device == "cuda" and cuda not in session.get_providers():
        raise DeviceError("CUDA is not available: it needs an NVIDIA GPU, and onnxruntime-gpu in place of onnxruntime")
    return session
