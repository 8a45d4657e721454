"""A record's pictures, as one ZIP file: the frame bit for bit, and enough of the rest to show it again."""

import hashlib
import io
import json
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field, TypeAdapter

from pcb_inspector.inspection.defect_map import cells_of
from pcb_inspector.inspection.late_pictures import LatePictures
from pcb_inspector.inspection.lighting import Light
from pcb_inspector.inspection.placed import Backdrop, Placed
from pcb_inspector.inspection.values import Frame, Image, Pictures
from pcb_inspector.inspection.warp import Warp
from pcb_inspector.reading.arrays import array_in, arrays_in
from pcb_inspector.reading.files import open_file
from pcb_inspector.reading.pictures import LONGEST_SIDE_PX, picture_in
from pcb_inspector.reading.zips import LARGEST_ZIP_BYTES, read_members
from pcb_inspector.store.database import Database, insert
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.files import make_folder, sync_folder, synced_file
from pcb_inspector.store.png import encode_png
from pcb_inspector.store.records import Mode, Record

_MAP_STEPS = 1000  # for a score of 1
_RESTORED_FROM = 100  # steps; below, the restoration is as good as the board, and is not kept
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 92, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)
_AS_STORED = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION  # so that every reader sees a kept frame upright
_FILES_A_FOLDER = 1000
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


def identity_of(log: Database) -> str:
    """A random name, given to the log when it was made."""
    return str(log.read("SELECT identity FROM about")[0][0])


def evidence_folder(log: Database) -> Path:
    return log.path.parent / "evidence"


def evidence_path(log: Database, record_id: int) -> Path:
    """Under the log's identity, so that a log started anew leaves the old one's evidence alone.

    And under the mode, so that a user can delete what reviews left and nothing else.
    """
    mode: str = log.read("SELECT mode FROM inspections WHERE id = ?", [record_id])[0][0]
    return _path(log, record_id, mode)


def _path(log: Database, record_id: int, mode: str) -> Path:
    return evidence_folder(log) / identity_of(log) / mode / f"{record_id // _FILES_A_FOLDER:05}" / f"{record_id}.zip"


def remove_leftovers(log: Database, record_id: int) -> None:
    """Call it inside the record's transaction. One that failed or was killed had the same id, in whatever mode."""
    for mode in Mode:
        with suppress(OSError):
            _path(log, record_id, mode.value).unlink()


def digest_of(pixels: Image) -> str:
    return hashlib.sha256(np.ascontiguousarray(pixels).data).hexdigest()


def save_evidence(
    log: Database, connection: sqlite3.Connection, record_id: int, packed: Packed, mode: Mode, worth: int
) -> None:
    """Call it inside the record's transaction, so that the file is on the disk before the record is."""
    path = _path(log, record_id, mode.value)
    make_folder(path.parent)
    try:
        with synced_file(path) as file, zipfile.ZipFile(file, "w") as archive:
            for name, content in packed.files.items():
                archive.writestr(name, content)
    except OSError:
        remove_leftovers(log, record_id)  # or half a file would hold the disk's last room
        raise
    sync_folder(path.parent)
    golden = packed.golden
    if golden and not log.read("SELECT 1 FROM goldens WHERE digest = ?", [golden.digest]):
        insert(connection, "goldens", {"digest": golden.digest, "jpeg": golden.jpeg})
    row = {"inspection_id": record_id, "bytes": path.stat().st_size, "worth": worth, "golden": golden and golden.digest}
    insert(connection, "evidence", row | {"production": mode is Mode.PRODUCTION})


def read_frame(log: Database, record: Record) -> Frame | None:
    """The very pixels that were inspected; None when they are not kept."""
    with _explained(log, record):
        if not (file := read_frame_file(log, record)):
            return None
        masked = _BOXES.validate_json(_unpack(log, record, "masked")["masked.json"])
        return Frame(record.source, picture_in(file[1], _AS_STORED), serial=record.serial, masked=masked)


def read_frame_file(log: Database, record: Record) -> tuple[str, bytes] | None:
    """The frame as an image file: its name's ending, and its content."""
    with _explained(log, record):
        files = _unpack(log, record, "frame")
    return next(((ending, files[f"frame{ending}"]) for ending in (".jpg", ".png") if f"frame{ending}" in files), None)


def read_pictures(log: Database, record: Record) -> Pictures | None:
    """Good for showing, not for judging again. None for a board that was not inspected, or when they are not kept."""
    with _explained(log, record):
        files, golden = _unpack(log, record, "board", "placing", "map", "restored"), read_golden(log, record)
        if not files or golden is None:
            return None
        if "board.jpg" in files:
            board = picture_in(files["board.jpg"], _AS_STORED)
        elif frame := read_frame_file(log, record):
            board = _placed(picture_in(frame[1], _AS_STORED), files["placing.npz"], golden).whole()
        else:
            return None
        steps, restored = picture_in(files["map.png"], cv2.IMREAD_ANYDEPTH), board.copy()
        if board.shape != golden.shape or steps.shape != cells_of(golden).shape[:2]:
            raise ValueError("its pictures differ in size")
        cells_of(restored)[steps >= _RESTORED_FROM] = array_in(files["restored.npy"])
        to_frame = json.loads(log.read("SELECT to_frame FROM inspections WHERE id = ?", [record.id])[0][0])
        return Pictures(board, golden, restored, steps.astype(np.float32) / _MAP_STEPS, np.array(to_frame))


def read_golden(log: Database, record: Record) -> Image | None:
    """It outlasts the recipe, but not the evidence."""
    rows = log.read("SELECT jpeg FROM evidence JOIN goldens ON golden = digest WHERE inspection_id = ?", [record.id])
    with _explained(log, record):
        return picture_in(rows[0]["jpeg"], _AS_STORED) if rows else None


def _unpack(log: Database, record: Record, *stems: str) -> dict[str, bytes]:
    if record.has_evidence:
        with suppress(FileNotFoundError), open_file(evidence_path(log, record.id), LARGEST_ZIP_BYTES) as file:
            return dict(read_members(file, lambda name: Path(name).stem in stems))
    return {}


@contextmanager
def _explained(log: Database, record: Record) -> Iterator[None]:
    """Arrays that do not fit one another fail in numpy and OpenCV, with any of these types."""
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, cv2.error) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        path = evidence_path(log, record.id)
        raise RecordError(f"the evidence of record {record.id} in {path} cannot be read: {cause}") from error


def _placing_of(placed: Placed) -> bytes:
    file = io.BytesIO()
    np.savez(file, landings=placed.warp.landings, **vars(placed.light))
    return file.getvalue()


def _placed(frame: Image, placing: bytes, golden: Image) -> Placed:
    arrays = arrays_in(placing)
    return Placed(frame, Warp(arrays.pop("landings")), Light(**arrays), Backdrop(golden, None))


def _lossless(pixels: Image) -> bytes:
    if np.ptp(pixels[::_SAMPLED_PX, ::_SAMPLED_PX], axis=2).any():  # so a colour frame is spared the slow split
        return encode_png(pixels)
    blue, green, red = cv2.split(pixels)
    return encode_png(green if _same(blue, green) and _same(green, red) else pixels)


def _same(first: Image, second: Image) -> bool:
    return first.shape == second.shape and cv2.norm(first, second, cv2.NORM_INF) == 0


def _encoded(suffix: str, pixels: Image, options: tuple[int, ...] = ()) -> bytes:
    return cv2.imencode(suffix, pixels, options)[1].tobytes()
