"""A recipe's pictures, tolerance and model, as files named after their content, which revisions share."""

import hashlib
import io
import re
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import BaseModel, Field, StringConstraints

from pcb_inspector.inspection.values import CELL_PX, Box, Floats, Image, Learned, Reference, Variant
from pcb_inspector.reading.arrays import array_in
from pcb_inspector.reading.files import named, read_file
from pcb_inspector.reading.networks import LARGEST_MODEL_BYTES, check_network
from pcb_inspector.reading.pictures import LARGEST_PICTURE_BYTES, PADDED_PIXELS, picture_in
from pcb_inspector.store.asset_checks import check_learned, check_taught
from pcb_inspector.store.files import replace_file

# Also keeps a revision from naming a file outside its folder.
ASSET_NAME = re.compile(r"^[a-z]+-[0-9a-f]{16}\.(png|npy|onnx)$")
AssetName = Annotated[str, StringConstraints(pattern=ASSET_NAME.pattern)]

MOST_VARIANTS = 100  # each may cost a small run of the network on every board
LARGEST_VARIANT_PX = 512
_MOST_EXEMPLARS = 64
_MOST_BYTES = {".png": LARGEST_PICTURE_BYTES, ".npy": PADDED_PIXELS, ".onnx": LARGEST_MODEL_BYTES}


class Assets(BaseModel, frozen=True):
    """The files that hold what teaching made."""

    golden: AssetName
    mask: AssetName
    tolerance: AssetName
    model: AssetName | None
    exemplars: Annotated[tuple[AssetName, ...], Field(max_length=_MOST_EXEMPLARS)]
    coarse_tolerance: AssetName | None
    screen: AssetName | None = None  # from format 3


class VariantAsset(BaseModel, frozen=True):
    box: Box
    picture: AssetName


class LearnedAssets(BaseModel, frozen=True):
    """The files that hold what was learned from verified calls."""

    ceiling: AssetName
    variants: Annotated[tuple[VariantAsset, ...], Field(max_length=MOST_VARIANTS)]


def write_assets(folder: Path, reference: Reference) -> Assets:
    check_taught(reference)
    coarse = reference.coarse_tolerance
    return Assets(
        golden=_write_picture(folder, "golden", reference.golden),
        mask=_write_picture(folder, "mask", reference.mask),
        tolerance=_write_array(folder, "tolerance", reference.tolerance),
        model=None if reference.model is None else _write(folder, "model", ".onnx", reference.model),
        exemplars=tuple(_write_picture(folder, "exemplar", exemplar) for exemplar in reference.exemplars),
        coarse_tolerance=None if coarse is None else _write_array(folder, "tolerance", coarse),
        screen=None if reference.screen is None else _write(folder, "screen", ".onnx", reference.screen),
    )


def read_assets(folder: Path, assets: Assets) -> Reference:
    """Raises ValueError, with the cause, when the files are not what was saved."""
    golden = _read_picture(folder, assets.golden, PADDED_PIXELS)
    pixels = golden.size // 3
    reference = Reference(
        golden=golden,
        mask=_read_picture(folder, assets.mask, pixels, cv2.IMREAD_GRAYSCALE),
        tolerance=_read_array(folder, assets.tolerance),
        model=None if assets.model is None else read_network(folder, assets.model),
        exemplars=tuple(_read_picture(folder, name, pixels // CELL_PX**2) for name in assets.exemplars),
        coarse_tolerance=None if assets.coarse_tolerance is None else _read_array(folder, assets.coarse_tolerance),
        screen=None if assets.screen is None else read_network(folder, assets.screen),
    )
    check_taught(reference)
    return reference


def write_learned(folder: Path, learned: Learned, reference: Reference) -> LearnedAssets:
    check_learned(learned, reference)
    variants = (VariantAsset(box=v.box, picture=_write_picture(folder, "variant", v.pixels)) for v in learned.variants)
    return LearnedAssets(ceiling=_write_array(folder, "ceiling", learned.ceiling), variants=tuple(variants))


def read_learned(folder: Path, assets: LearnedAssets, reference: Reference) -> Learned:
    variants = (Variant(v.box, _read_picture(folder, v.picture, LARGEST_VARIANT_PX**2)) for v in assets.variants)
    learned = Learned(_read_array(folder, assets.ceiling), tuple(variants))
    check_learned(learned, reference)
    return learned


def read_asset(folder: Path, name: str) -> bytes:
    try:
        with named(name):
            content = read_file(folder / name, _MOST_BYTES[Path(name).suffix])
    except FileNotFoundError:
        raise ValueError(f"{name} is missing") from None
    if not content or _digest(content) not in name:
        raise ValueError(f"{name} has changed since it was saved")
    return content


def read_network(folder: Path, name: str) -> bytes:
    content = read_asset(folder, name)
    with named(name):
        check_network(content)
    return content


def _read_picture(folder: Path, name: str, most_pixels: int, flags: int = cv2.IMREAD_COLOR) -> Image:
    content = read_asset(folder, name)
    with named(name):
        return picture_in(content, flags, most_pixels)


def _read_array(folder: Path, name: str) -> Floats:
    content = read_asset(folder, name)
    with named(name):
        array = array_in(content)
        if array.dtype != np.float32 or array.ndim != 2:
            raise ValueError("it is not a table of 32-bit floats")
    return np.ascontiguousarray(array)


def _write(folder: Path, role: str, suffix: str, content: bytes) -> str:
    path = folder / f"{role}-{_digest(content)}{suffix}"
    if not path.is_file() or path.stat().st_size != len(content) or path.read_bytes() != content:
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
