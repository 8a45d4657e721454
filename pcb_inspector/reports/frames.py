"""A record's frame, wherever it still is."""

from pathlib import Path

from pcb_inspector.inspection.values import Image
from pcb_inspector.sources import folder
from pcb_inspector.store import evidence
from pcb_inspector.store.database import Database
from pcb_inspector.store.records import Record


def pixels_of(log: Database, record: Record) -> Image | None:
    """From the evidence; or, where there was no room for a copy, from the source file if its picture is unchanged."""
    if record.uncopied_digest is None:
        frame = evidence.read_frame(log, record)
        return frame.pixels if frame else None
    pixels = folder.read_frame(Path(record.working_folder, record.source)).pixels
    return pixels if pixels is not None and evidence.digest_of(pixels) == record.uncopied_digest else None
