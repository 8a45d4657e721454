"""A recipe's pictures, tolerance and model, as files named after their content, which revisions share."""

import hashlib
import io
import re
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import BaseModel, StringConstraints

from pcb_inspector.inspection.values import CELL_PX, Image, Reference
from pcb_inspector.store.files import replace_file

# Also keeps a revision from naming a file outside its folder.
ASSET_NAME = re.compile(r"^[a-z]+-[0-9a-f]{16}\.(png|npy|onnx)$")
AssetName = Annotated[str, StringConstraints(pattern=ASSET_NAME.pattern)]


class Assets(BaseModel, frozen=True):
    """The files that hold one Reference."""

    golden: AssetName
    mask: AssetName
    tolerance: AssetName
    model: AssetName | None
    exemplars: tuple[AssetName, ...]


def write_assets(folder: Path, reference: Reference) -> Assets:
    def write(role: str, suffix: str, content: bytes) -> str:
        name = f"{role}-{_digest(content)}{suffix}"
        replace_file(folder / name, content)
        return name

    def write_picture(role: str, pixels: Image) -> str:
        return write(role, ".png", cv2.imencode(".png", pixels)[1].tobytes())

    _check_layout(reference)
    tolerance = io.BytesIO()
    np.save(tolerance, reference.tolerance.astype(np.float32), allow_pickle=False)
    return Assets(
        golden=write_picture("golden", reference.golden),
        mask=write_picture("mask", reference.mask),
        tolerance=write("tolerance", ".npy", tolerance.getvalue()),
        model=None if reference.model is None else write("model", ".onnx", reference.model),
        exemplars=tuple(write_picture("exemplar", exemplar) for exemplar in reference.exemplars),
    )


def read_assets(folder: Path, assets: Assets) -> Reference:
    """Raises ValueError, with the cause, when the files are not what was saved."""

    def read(name: str) -> bytes:
        try:
            content = (folder / name).read_bytes()
        except FileNotFoundError:
            raise ValueError(f"{name} is missing") from None
        if not content or _digest(content) not in name:
            raise ValueError(f"{name} has changed since it was saved")
        return content

    def read_picture(name: str, flags: int = cv2.IMREAD_COLOR) -> Image:
        pixels = cv2.imdecode(np.frombuffer(read(name), np.uint8), flags)
        if pixels is None:
            raise ValueError(f"{name} is not a picture")
        return pixels

    reference = Reference(
        golden=read_picture(assets.golden),
        mask=read_picture(assets.mask, cv2.IMREAD_GRAYSCALE),
        tolerance=np.lib.format.read_array(io.BytesIO(read(assets.tolerance)), allow_pickle=False),
        model=None if assets.model is None else read(assets.model),
        exemplars=tuple(map(read_picture, assets.exemplars)),
    )
    _check_layout(reference)
    return reference


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _check_layout(reference: Reference) -> None:
    height, width = reference.golden.shape[:2]
    if reference.mask.shape != (height, width) or reference.tolerance.shape != (height / CELL_PX, width / CELL_PX):
        raise ValueError("its golden image, mask and tolerance differ in size")
    # Either of these would let every board pass.
    if not reference.mask.any():
        raise ValueError("its mask covers no board")
    if reference.tolerance.dtype.kind != "f" or not (reference.tolerance > 0).all():
        raise ValueError("its tolerance is not above zero everywhere")
