"""A recipe's pictures, tolerance and model, as files named after their content, which revisions share."""

import hashlib
import io
import re
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import BaseModel, StringConstraints

from pcb_inspector.inspection.values import CELL_PX, Floats, Image, Reference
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
    coarse_tolerance: AssetName | None


def write_assets(folder: Path, reference: Reference) -> Assets:
    def write(role: str, suffix: str, content: bytes) -> str:
        name = f"{role}-{_digest(content)}{suffix}"
        replace_file(folder / name, content)
        return name

    def write_picture(role: str, pixels: Image) -> str:
        return write(role, ".png", cv2.imencode(".png", pixels)[1].tobytes())

    def write_tolerance(tolerance: Floats) -> str:
        file = io.BytesIO()
        np.save(file, tolerance.astype(np.float32), allow_pickle=False)
        return write("tolerance", ".npy", file.getvalue())

    _check_layout(reference)
    return Assets(
        golden=write_picture("golden", reference.golden),
        mask=write_picture("mask", reference.mask),
        tolerance=write_tolerance(reference.tolerance),
        model=None if reference.model is None else write("model", ".onnx", reference.model),
        exemplars=tuple(write_picture("exemplar", exemplar) for exemplar in reference.exemplars),
        coarse_tolerance=None if reference.coarse_tolerance is None else write_tolerance(reference.coarse_tolerance),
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

    def read_tolerance(name: str) -> Floats:
        return np.lib.format.read_array(io.BytesIO(read(name)), allow_pickle=False)

    reference = Reference(
        golden=read_picture(assets.golden),
        mask=read_picture(assets.mask, cv2.IMREAD_GRAYSCALE),
        tolerance=read_tolerance(assets.tolerance),
        model=None if assets.model is None else read(assets.model),
        exemplars=tuple(map(read_picture, assets.exemplars)),
        coarse_tolerance=None if assets.coarse_tolerance is None else read_tolerance(assets.coarse_tolerance),
    )
    _check_layout(reference)
    return reference


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _check_layout(reference: Reference) -> None:
    height, width = reference.golden.shape[:2]
    if reference.mask.shape != (height, width) or reference.tolerance.shape != (height / CELL_PX, width / CELL_PX):
        raise ValueError("its golden image, mask and tolerance differ in size")
    coarse = [] if reference.coarse_tolerance is None else [reference.coarse_tolerance]
    if {exemplar.shape[:2] for exemplar in reference.exemplars} != {tolerance.shape for tolerance in coarse}:
        raise ValueError("its exemplars and their tolerance differ in size")
    # Either of these would let every board pass.
    if not reference.mask.any():
        raise ValueError("its mask covers no board")
    for tolerance in (reference.tolerance, *coarse):
        if tolerance.dtype.kind != "f" or not (np.isfinite(tolerance) & (tolerance > 0)).all():
            raise ValueError("its tolerance is not a number above zero everywhere")
