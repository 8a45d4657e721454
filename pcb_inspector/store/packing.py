"""Pictures as the files of a record's evidence, and back. Unpacking raises ValueError and its like on damage."""

import hashlib
import io
import json
from dataclasses import dataclass
from typing import Annotated, Any

import cv2
import numpy as np
from pydantic import Field, TypeAdapter

from pcb_inspector.inspection.defect_map import cells_of
from pcb_inspector.inspection.late_pictures import LatePictures
from pcb_inspector.inspection.lighting import Light
from pcb_inspector.inspection.placed import Backdrop, Placed
from pcb_inspector.inspection.values import Box, Floats, Frame, Image, Pictures
from pcb_inspector.inspection.warp import Warp
from pcb_inspector.reading.arrays import array_in, arrays_in
from pcb_inspector.reading.pictures import LONGEST_SIDE_PX, picture_in
from pcb_inspector.store.png import encode_png

_MAP_STEPS = 1000  # for a score of 1
_RESTORED_FROM = 100  # steps; below, the restoration is as good as the board, and is not kept
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 92, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)
_AS_STORED = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION  # so that every reader sees a kept frame upright
_SAMPLED_PX = 61
_Edge = Annotated[int, Field(ge=-LONGEST_SIDE_PX, le=LONGEST_SIDE_PX)]
_BOXES = TypeAdapter(tuple[tuple[_Edge, _Edge, _Edge, _Edge], ...])


@dataclass(frozen=True)
class _Golden:
    pixels: Image
    jpeg: bytes
    digest: str


@dataclass(frozen=True)
class Packed:
    files: dict[str, bytes]
    golden: _Golden | None


class Packer:
    """Does the slow part of keeping evidence, before the log is locked. A golden image is encoded only once."""

    def __init__(self) -> None:
        self._golden: _Golden | None = None

    def pack(self, frame: Frame, pictures: Pictures | None) -> Packed:
        assert frame.pixels is not None
        suffix, content = (".jpg", frame.jpeg) if frame.jpeg else (".png", _lossless(frame.pixels))
        masked = [list(map(int, box)) for box in frame.masked]
        files = {f"frame{suffix}": content, "masked.json": json.dumps(masked).encode()}
        if pictures is None:
            return Packed(files, None)
        steps = np.clip(pictures.defect_map * _MAP_STEPS, 0, 0xFFFF).astype(np.uint16)
        if isinstance(pictures, LatePictures):  # to align all of it just for the record would double the cycle
            files["placing.npz"] = _placing_of(pictures.placed)
            cells = pictures.restored_cells[steps[pictures.defect_map > 0] >= _RESTORED_FROM]
        else:
            files["board.jpg"] = _encoded(".jpg", pictures.board, _JPEG)
            cells = cells_of(pictures.restored)[steps >= _RESTORED_FROM]
        restored = io.BytesIO()
        np.save(restored, cells, allow_pickle=False)
        files["map.png"], files["restored.npy"] = _encoded(".png", steps), restored.getvalue()
        if self._golden is None or self._golden.pixels is not pictures.golden:
            jpeg = _encoded(".jpg", pictures.golden, _JPEG)
            self._golden = _Golden(pictures.golden, jpeg, hashlib.sha256(jpeg).hexdigest()[:32])
        return Packed(files, self._golden)


def unpack_picture(content: bytes) -> Image:
    return picture_in(content, _AS_STORED)


def unpack_masked(files: dict[str, bytes]) -> tuple[Box, ...]:
    return _BOXES.validate_json(files["masked.json"])


def unpack_placed(files: dict[str, bytes], frame: bytes, golden: Image) -> Image:
    """The aligned board, where only its placing was kept."""
    arrays: dict[str, Any] = arrays_in(files["placing.npz"])
    return Placed(unpack_picture(frame), Warp(arrays.pop("landings")), Light(**arrays), Backdrop(golden, None)).whole()


def unpack_pictures(files: dict[str, bytes], board: Image, golden: Image, to_frame: Floats) -> Pictures:
    steps, restored = picture_in(files["map.png"], cv2.IMREAD_ANYDEPTH), board.copy()
    if board.shape != golden.shape or steps.shape != cells_of(golden).shape[:2]:
        raise ValueError("its pictures differ in size")
    cells_of(restored)[steps >= _RESTORED_FROM] = array_in(files["restored.npy"])
    return Pictures(board, golden, restored, steps.astype(np.float32) / _MAP_STEPS, to_frame)


def _placing_of(placed: Placed) -> bytes:
    file = io.BytesIO()
    np.savez(file, landings=placed.warp.landings, **vars(placed.light))
    return file.getvalue()


def _lossless(pixels: Image) -> bytes:
    if np.ptp(pixels[::_SAMPLED_PX, ::_SAMPLED_PX], axis=2).any():  # so a colour frame is spared the slow split
        return encode_png(pixels)
    blue, green, red = cv2.split(pixels)
    is_grey = all(cv2.norm(green, other, cv2.NORM_INF) == 0 for other in (blue, red))
    return encode_png(green if is_grey else pixels)


def _encoded(suffix: str, pixels: Image, options: tuple[int, ...] = ()) -> bytes:
    return cv2.imencode(suffix, pixels, options)[1].tobytes()
