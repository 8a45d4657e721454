"""A recipe's pictures, tolerance and model, as files named after their content, which revisions share."""

import hashlib
import io
import re
import struct
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import BaseModel, Field, StringConstraints

from pcb_inspector.inspection.geometry import window_of
from pcb_inspector.inspection.values import CELL_PX, Box, Floats, Image, Learned, Reference, Variant
from pcb_inspector.store.files import replace_file

# Also keeps a revision from naming a file outside its folder.
ASSET_NAME = re.compile(r"^[a-z]+-[0-9a-f]{16}\.(png|npy|onnx)$")
AssetName = Annotated[str, StringConstraints(pattern=ASSET_NAME.pattern)]

MOST_VARIANTS = 100  # each may cost a small run of the network on every board
LARGEST_VARIANT_PX = 512
_MOST_EXEMPLARS = 64
_MOST_PIXELS = 170_000_000  # the largest image, with its padding
_PNG_START = struct.Struct(">16sII")  # the signature with the first chunk's length and name; width; height
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


class Assets(BaseModel, frozen=True):
    """The files that hold what teaching made."""

    golden: AssetName
    mask: AssetName
    tolerance: AssetName
    model: AssetName | None
    exemplars: Annotated[tuple[AssetName, ...], Field(max_length=_MOST_EXEMPLARS)]
    coarse_tolerance: AssetName | None


class VariantAsset(BaseModel, frozen=True):
    box: Box
    picture: AssetName


class LearnedAssets(BaseModel, frozen=True):
    """The files that hold what was learned from verified calls."""

    ceiling: AssetName
    variants: Annotated[tuple[VariantAsset, ...], Field(max_length=MOST_VARIANTS)]


def write_assets(folder: Path, reference: Reference) -> Assets:
    _check_layout(reference)
    coarse = reference.coarse_tolerance
    return Assets(
        golden=_write_picture(folder, "golden", reference.golden),
        mask=_write_picture(folder, "mask", reference.mask),
        tolerance=_write_array(folder, "tolerance", reference.tolerance),
        model=None if reference.model is None else _write(folder, "model", ".onnx", reference.model),
        exemplars=tuple(_write_picture(folder, "exemplar", exemplar) for exemplar in reference.exemplars),
        coarse_tolerance=None if coarse is None else _write_array(folder, "tolerance", coarse),
    )


def read_assets(folder: Path, assets: Assets) -> Reference:
    """Raises ValueError, with the cause, when the files are not what was saved."""
    golden = _read_picture(folder, assets.golden, _MOST_PIXELS)
    pixels = golden.size // 3
    reference = Reference(
        golden=golden,
        mask=_read_picture(folder, assets.mask, pixels, cv2.IMREAD_GRAYSCALE),
        tolerance=_read_array(folder, assets.tolerance),
        model=None if assets.model is None else read_asset(folder, assets.model),
        exemplars=tuple(_read_picture(folder, name, pixels // CELL_PX**2) for name in assets.exemplars),
        coarse_tolerance=None if assets.coarse_tolerance is None else _read_array(folder, assets.coarse_tolerance),
    )
    _check_layout(reference)
    return reference


def write_learned(folder: Path, learned: Learned, reference: Reference) -> LearnedAssets:
    _check_learned(learned, reference)
    variants = (VariantAsset(box=v.box, picture=_write_picture(folder, "variant", v.pixels)) for v in learned.variants)
    return LearnedAssets(ceiling=_write_array(folder, "ceiling", learned.ceiling), variants=tuple(variants))


def read_learned(folder: Path, assets: LearnedAssets, reference: Reference) -> Learned:
    variants = (Variant(v.box, _read_picture(folder, v.picture, LARGEST_VARIANT_PX**2)) for v in assets.variants)
    learned = Learned(_read_array(folder, assets.ceiling), tuple(variants))
    _check_learned(learned, reference)
    return learned


def read_asset(folder: Path, name: str) -> bytes:
    try:
        content = (folder / name).read_bytes()
    except FileNotFoundError:
        raise ValueError(f"{name} is missing") from None
    if not content or _digest(content) not in name:
        raise ValueError(f"{name} has changed since it was saved")
    return content


def _read_picture(folder: Path, name: str, most_pixels: int, flags: int = cv2.IMREAD_COLOR) -> Image:
    content = read_asset(folder, name)
    signature, width, height = _PNG_START.unpack_from(content.ljust(_PNG_START.size))
    is_png = signature == _PNG_SIGNATURE
    if is_png and width * height > most_pixels:  # a small file can claim any size
        raise ValueError(f"{name} is too large: {width} x {height} pixels")
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags) if is_png else None
    if pixels is None:
        raise ValueError(f"{name} is not a picture")
    return pixels


def _read_array(folder: Path, name: str) -> Floats:
    try:
        return np.lib.format.read_array(io.BytesIO(read_asset(folder, name)), allow_pickle=False)
    except MemoryError:
        raise ValueError(f"{name} claims a size that it does not have") from None


def _write(folder: Path, role: str, suffix: str, content: bytes) -> str:
    path = folder / f"{role}-{_digest(content)}{suffix}"
    if not path.exists() or path.read_bytes() != content:
        replace_file(path, content)
    return path.name


def _write_picture(folder: Path, role: str, pixels: Image) -> str:
    return _write(folder, role, ".png", cv2.imencode(".png", pixels)[1].tobytes())


def _write_array(folder: Path, role: str, array: Floats) -> str:
    file = io.BytesIO()
    np.save(file, array.astype(np.float32), allow_pickle=False)
    return _write(folder, role, ".npy", file.getvalue())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _check_layout(reference: Reference) -> None:
    height, width = reference.golden.shape[:2]
    if reference.mask.shape != (height, width) or reference.tolerance.shape != (height / CELL_PX, width / CELL_PX):
        raise ValueError("its golden image, mask and tolerance differ in size")
    coarse = [] if reference.coarse_tolerance is None else [reference.coarse_tolerance]
    if {exemplar.shape[:2] for exemplar in reference.exemplars} != {tolerance.shape for tolerance in coarse}:
        raise ValueError("its exemplars and their tolerance differ in size")
    if any(each.shape not in [(height / side, width / side) for side in (CELL_PX, 2 * CELL_PX)] for each in coarse):
        raise ValueError("its exemplars do not fit its golden image")
    # Either of these would let every board pass.
    if not reference.mask.any():
        raise ValueError("its mask covers no board")
    for tolerance in (reference.tolerance, *coarse):
        if tolerance.dtype.kind != "f" or not (np.isfinite(tolerance) & (tolerance > 0)).all():
            raise ValueError("its tolerance is not a number above zero everywhere")


def _check_learned(learned: Learned, reference: Reference) -> None:
    ceiling = learned.ceiling
    if ceiling.shape != reference.tolerance.shape or ceiling.dtype.kind != "f" or not np.isfinite(ceiling).all():
        raise ValueError("its learned ceiling is not a number for each cell")
    for variant in learned.variants:
        on_cells = all(edge >= 0 and edge % CELL_PX == 0 for edge in variant.box)
        if not on_cells or reference.golden[window_of(variant.box)].shape != variant.pixels.shape:
            raise ValueError(f"its learned variant at {variant.box} does not fit the golden image")
