"""A record's pictures, as one ZIP file: the frame bit for bit, and enough of the rest to show it again."""

import hashlib
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import numpy as np

from pcb_inspector.inspection.values import Frame, Image, Pictures
from pcb_inspector.reading.files import open_file
from pcb_inspector.reading.zips import LARGEST_ZIP_BYTES, read_members
from pcb_inspector.store.database import Database, insert
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.files import make_folder, sync_folder, synced_file
from pcb_inspector.store.packing import Packed, unpack_masked, unpack_picture, unpack_pictures, unpack_placed
from pcb_inspector.store.records import Mode, Record
from pcb_inspector.store.search import read_to_frame

_FILES_A_FOLDER = 1000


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
        masked = unpack_masked(_members(log, record, "masked"))
        return Frame(record.source, unpack_picture(file[1]), serial=record.serial, masked=masked)


def read_frame_file(log: Database, record: Record) -> tuple[str, bytes] | None:
    """The frame as an image file: its name's ending, and its content."""
    with _explained(log, record):
        files = _members(log, record, "frame")
    return next(((ending, files[f"frame{ending}"]) for ending in (".jpg", ".png") if f"frame{ending}" in files), None)


def read_pictures(log: Database, record: Record) -> Pictures | None:
    """Good for showing, not for judging again. None for a board that was not inspected, or when they are not kept."""
    with _explained(log, record):
        files, golden = _members(log, record, "board", "placing", "map", "restored"), read_golden(log, record)
        if not files or golden is None:
            return None
        if "board.jpg" in files:
            board = unpack_picture(files["board.jpg"])
        elif frame := read_frame_file(log, record):
            board = unpack_placed(files, frame[1], golden)
        else:
            return None
        return unpack_pictures(files, board, golden, read_to_frame(log, record.id))


def read_golden(log: Database, record: Record) -> Image | None:
    """It outlasts the recipe, but not the evidence."""
    rows = log.read("SELECT jpeg FROM evidence JOIN goldens ON golden = digest WHERE inspection_id = ?", [record.id])
    with _explained(log, record):
        return unpack_picture(rows[0]["jpeg"]) if rows else None


def _members(log: Database, record: Record, *stems: str) -> dict[str, bytes]:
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
