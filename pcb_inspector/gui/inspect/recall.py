"""The pictures of a board that has left the shelf."""

import math
from pathlib import Path

from pcb_inspector.autoencoder.runtime import Device, open_inspector
from pcb_inspector.gui.widgets.exhibit import Exhibit
from pcb_inspector.inspection.values import Pictures
from pcb_inspector.line.identity import with_taught_codes
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.store.evidence import read_pictures
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import load_recipe
from pcb_inspector.store.records import Record
from pcb_inspector.store.search import read_record


def recalled_pictures(record_id: int, device: Device) -> Exhibit | None:
    """From its evidence, or else from its file. Slow, and makes no record."""
    with Log() as log:
        record = read_record(log, record_id)
        pictures = read_pictures(log, record) or _made_again(record, device)
    return Exhibit.of(pictures) if pictures else None


def _made_again(record: Record, device: Device) -> Pictures | None:
    """None if the file has gone or scores differently, for it may then show another board."""
    frame = read_frame(Path(record.working_folder, record.source))
    if frame.fault or record.recipe_folder is None or record.score is None:
        return None
    recipe = load_recipe(Path(record.recipe_folder), record.revision)
    frame = with_taught_codes(frame, recipe.reference)
    again = open_inspector(recipe.reference, mm_per_px=recipe.mm_per_px, device=device).inspect(frame, record.threshold)
    same = math.isclose(again.score or 0, record.score, rel_tol=1e-6)
    return again.pictures if same else None
