"""A model file made by `train`: one ONNX network that restores a board unaided, with its card inside."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from pcb_inspector.autoencoder.encoding import encode
from pcb_inspector.autoencoder.sessions import Device, run, session
from pcb_inspector.errors import DeviceError, InspectorError
from pcb_inspector.inspection.unguided import Look
from pcb_inspector.inspection.values import CELL_PX, Floats
from pcb_inspector.reading.files import read_file
from pcb_inspector.reading.networks import LARGEST_MODEL_BYTES, check_network

FORMAT_VERSION = 1
CARD_KEY = "pcb_inspector"
_SEAL_KEY, _SEAL_BYTES = "sha256", 64  # a damaged weight would load, and might pass every board

Architecture = Literal["paper", "paper-plain", "compact"]
PLANES: dict[Architecture, int] = {"paper": 3, "paper-plain": 3, "compact": 4}  # of the network's output
_Limit = Annotated[float, Field(ge=1, le=255)]
_TRIAL_PX = 64


class ModelError(InspectorError):
    """A model file cannot be read or written."""


class Split(BaseModel, frozen=True):
    """Each part's source images: their names in the dataset, and a digest of each."""

    seed: int = Field(ge=0)
    training: dict[str, str]
    calibration: dict[str, str]
    test: dict[str, str]
    left_out_designs: tuple[str, ...]


class Effort(BaseModel, frozen=True):
    """The data and compute that the model had."""

    steps: int
    crops: int
    crop_px: int
    defects: int
    minutes: float
    cpu_minutes: float
    device: str


class Card(BaseModel, frozen=True):
    format: int = FORMAT_VERSION
    architecture: Architecture
    board_limit: _Limit  # the evidence that scores 1 on a whole board
    patch_limit: _Limit  # and that makes a patch NG: a board has many more chances of a false call
    looks: tuple[Look, Look]  # the least and the most among the training pictures
    split: Split
    effort: Effort

    @model_validator(mode="after")
    def _plausible_looks(self) -> Self:
        """Others would let a dark or blurred picture through, and that has no defects."""
        least, most = self.looks
        if not (1 <= least.brightness <= most.brightness <= 256 and 0 <= least.crispness <= most.crispness < np.inf):
            raise ValueError("no pictures have these looks")
        return self


@dataclass(frozen=True)
class TrainedModel:
    onnx: bytes = field(repr=False)
    card: Card


def with_card(network: bytes, card: Card) -> bytes:
    """The file's last bytes are the digest of all before them."""
    import onnx  # not at the top: inspecting should start quickly

    model = onnx.load_model_from_string(network)
    onnx.helper.set_model_props(model, {CARD_KEY: card.model_dump_json(), _SEAL_KEY: "0" * _SEAL_BYTES})
    content = bytes(model.SerializeToString())
    return content[:-_SEAL_BYTES] + _seal(content).encode()


def read_model(path: str | Path) -> TrainedModel:
    path = Path(path)
    try:
        onnx = read_file(path, LARGEST_MODEL_BYTES)
        check_network(onnx)
        if (card := _read_card(onnx, "auto")) is None:
            raise ModelError("it was not made by `pcb-inspector train`")
        _try_trained(onnx, "auto", card.architecture)
    except (OSError, ValueError, ModelError, DeviceError) as error:
        raise ModelError(f"cannot use the model {path}: {getattr(error, 'strerror', error)}") from error
    return TrainedModel(onnx, card)


def card_in(onnx: bytes, device: Device = "auto") -> Card | None:
    """None for a golden-guided model, which has no card. Raises ModelError unless the network does what it should."""
    card = _read_card(onnx, device)
    if card is None:
        try_guided(onnx, device, "model", 4)
    else:
        _try_trained(onnx, device, card.architecture)
    return card


def _read_card(onnx: bytes, device: Device) -> Card | None:
    network = session(onnx, device)
    try:
        notes = network.get_modelmeta().custom_metadata_map
        if CARD_KEY not in notes:
            return None
        if (version := json.loads(notes[CARD_KEY])["format"]) > FORMAT_VERSION:
            raise ModelError(f"the model has format {version}, newer than this program's: update PCB Inspector")
        card = Card.model_validate_json(notes[CARD_KEY])
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ModelError("the model's card is damaged") from error
    if _SEAL_KEY in notes and notes[_SEAL_KEY] != _seal(onnx):
        raise ModelError("the model was damaged or changed after training")
    return card


def _seal(content: bytes) -> str:
    return hashlib.sha256(content[:-_SEAL_BYTES]).hexdigest()


def _try_trained(onnx: bytes, device: Device, architecture: Architecture) -> None:
    planes = _tried(onnx, device, np.zeros((1, 3, _TRIAL_PX, _TRIAL_PX), np.float32))
    if planes.shape != (1, PLANES[architecture], _TRIAL_PX, _TRIAL_PX):
        raise ModelError(f"the model's network is not the {architecture} one that its card names")


def try_guided(onnx: bytes, device: Device, role: str, values: int) -> None:
    """For a network that gives `values` for each cell.

    One that doubts neither a black nor a white blot, on any ground, would pass every board.
    """
    golden = np.empty((_TRIAL_PX, _TRIAL_PX, 3), np.uint8)
    golden[:20], golden[20:44], golden[44:] = 0, 128, 255
    board = golden.copy()
    for top in (5, 27, 49):
        board[top : top + 10, 12:22], board[top : top + 10, 42:52] = 0, 255
    cells = _tried(onnx, device, encode(board, golden)[None])
    if cells.shape != (1, values, _TRIAL_PX // CELL_PX, _TRIAL_PX // CELL_PX):
        raise ModelError(f"the {role} is not a network of this program")
    if cells[0, 0].max() <= 0:
        raise ModelError(f"the {role} is blind: it does not find even the boldest defect")


def _tried(onnx: bytes, device: Device, batch: Floats) -> Floats:
    try:
        return run(session(onnx, device), batch)
    except Exception as error:  # the library's errors share no narrower base
        raise ModelError(f"the model does not run: {error}") from error
