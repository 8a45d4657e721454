"""A model file made by `train`: one ONNX network that restores a board unaided, with its card inside."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from pcb_inspector.autoencoder.sessions import Device, session
from pcb_inspector.errors import DeviceError, InspectorError
from pcb_inspector.inspection.unguided import Look

FORMAT_VERSION = 1
CARD_KEY = "pcb_inspector"
LARGEST_FILE_BYTES = 200_000_000

Architecture = Literal["paper", "paper-plain", "compact"]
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


def read_model(path: str | Path) -> TrainedModel:
    path = Path(path)
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_FILE_BYTES:
            raise ModelError(f"it is not a file, or is over {LARGEST_FILE_BYTES // 10**6} MB")
        onnx = path.read_bytes()
        card = card_in(onnx)
        if card is None:
            raise ModelError("it was not made by `pcb-inspector train`")
    except (OSError, ModelError, DeviceError) as error:
        raise ModelError(f"cannot use the model {path}: {getattr(error, 'strerror', error)}") from error
    return TrainedModel(onnx, card)


def card_in(onnx: bytes, device: Device = "auto") -> Card | None:
    """None for a golden-guided model, which has no card."""
    text = session(onnx, device).get_modelmeta().custom_metadata_map.get(CARD_KEY)
    if text is None:
        return None
    try:
        if (version := json.loads(text)["format"]) > FORMAT_VERSION:
            raise ModelError(f"it has format {version}, newer than this program's: update PCB Inspector")
        return Card.model_validate_json(text)
    except (ValidationError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise ModelError("its card is damaged") from error
