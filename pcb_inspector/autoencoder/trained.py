"""A model file made by `train`: one ONNX network that restores a board unaided, with its card inside."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from pcb_inspector.autoencoder.sessions import Device, run, session
from pcb_inspector.errors import DeviceError, InspectorError
from pcb_inspector.inspection.unguided import Look

FORMAT_VERSION = 1
CARD_KEY = "pcb_inspector"
LARGEST_FILE_BYTES = 200_000_000
_SEAL_KEY, _SEAL_BYTES = "sha256", 64  # a damaged weight would load, and might pass every board

Architecture = Literal["paper", "paper-plain", "compact"]
PLANES: dict[Architecture, int] = {"paper": 3, "paper-plain": 3, "compact": 4}  # of the network's output
_Limit = Annotated[float, Field(gt=0, le=255)]


class ModelError(InspectorError):
    """A model file cannot be read or written."""


class Split(BaseModel, frozen=True):
    """Each part's source images: their names in the dataset, and a digest of each."""

    seed: int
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
        if not path.is_file() or path.stat().st_size > LARGEST_FILE_BYTES:
            raise ModelError(f"it is not a file, or is over {LARGEST_FILE_BYTES // 10**6} MB")
        onnx = path.read_bytes()
        card = card_in(onnx)
        if card is None:
            raise ModelError("it was not made by `pcb-inspector train`")
        _try_out(onnx, card.architecture)
    except (OSError, ModelError, DeviceError) as error:
        raise ModelError(f"cannot use the model {path}: {getattr(error, 'strerror', error)}") from error
    return TrainedModel(onnx, card)


def card_in(onnx: bytes, device: Device = "auto") -> Card | None:
    """None for a golden-guided model, which has no card."""
    network = session(onnx, device)
    try:
        notes = network.get_modelmeta().custom_metadata_map
        if CARD_KEY not in notes:
            return None
        if (version := json.loads(notes[CARD_KEY])["format"]) > FORMAT_VERSION:
            raise ModelError(f"it has format {version}, newer than this program's: update PCB Inspector")
        card = Card.model_validate_json(notes[CARD_KEY])
    except (ValidationError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise ModelError("its card is damaged") from error
    if _SEAL_KEY in notes and notes[_SEAL_KEY] != _seal(onnx):
        raise ModelError("it was damaged or changed after training")
    return card


def _seal(content: bytes) -> str:
    return hashlib.sha256(content[:-_SEAL_BYTES]).hexdigest()


def _try_out(onnx: bytes, architecture: Architecture) -> None:
    try:
        output = run(session(onnx, "auto"), np.zeros((1, 3, 32, 32), np.float32))
    except Exception as error:  # the library's errors share no narrower base
        raise ModelError(f"its network does not run: {error}") from error
    if output.shape != (1, PLANES[architecture], 32, 32):
        raise ModelError(f"its network is not the {architecture} one that its card names")
