"""The log of every inspection. The modules beside this one search, verify and count its records."""

import json
from pathlib import Path

from pcb_inspector.inspection.values import Call, Frame, Inspection, Pictures
from pcb_inspector.paths import as_text, data_folder
from pcb_inspector.store.database import Database, insert, stamp
from pcb_inspector.store.errors import LogError
from pcb_inspector.store.evidence import digest_of, identity_of, remove_leftovers, save_evidence
from pcb_inspector.store.lots import Lot
from pcb_inspector.store.packing import Packer
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.store.records import SIZE_COLUMNS, Mode, box_columns
from pcb_inspector.store.retention import Retention, Worth, forget_deleted, offline_is_full, prune_some, worth_of
from pcb_inspector.store.schema import MIGRATIONS, SCHEMA_VERSION
from pcb_inspector.store.search import clean

__all__ = ["SCHEMA_VERSION", "Log", "Mode", "log_path"]


def log_path() -> Path:
    return data_folder() / "log.sqlite"


class Log(Database):
    """Open, use and close it on one thread. With no `retention`, it removes no evidence."""

    def __init__(self, path: Path | None = None, *, retention: Retention | None = None) -> None:
        try:
            self._working_folder = as_text(Path.cwd())  # what a relative source is relative to
        except OSError as error:
            raise LogError(f"cannot open the log, as the working folder is gone: {error}") from error
        super().__init__(path or log_path(), MIGRATIONS, "log")
        self.identity = identity_of(self)
        self.retention = retention
        self._packer = Packer()
        self._has_recorded = False

    def record(
        self,
        inspection: Inspection,
        mode: Mode,
        *,
        recipe: Recipe | None = None,
        golden: Path | None = None,
        model: Path | None = None,
        frame: Frame | None = None,
        lot: Lot | None = None,
        publish: bool = False,
    ) -> int:
        """The record's id, once all of it is on the disk. Raises LogError otherwise, and then none of it is.

        A `frame` is kept as evidence, if the retention allows. With `publish`, the record also joins the outbox.
        """
        serial = clean(inspection.serial or (frame.serial if frame else None))
        row = {
            "mode": mode.value,
            "source": as_text(inspection.source),
            "working_folder": self._working_folder,
            "serial": serial,
            "lot": lot and clean(lot.name),
            "operator": lot and clean(lot.operator),
            "recipe": recipe and recipe.name,
            "recipe_folder": recipe and as_text(recipe.folder),
            "revision": recipe and recipe.revision,
            "golden": golden and as_text(golden),
            "model": model and as_text(model),
            "threshold": float(inspection.threshold),
            "score": _plain(inspection.score),
            "verdict": inspection.verdict.value,
            "reason": inspection.reason and as_text(inspection.reason),
            "elapsed_ms": float(inspection.elapsed_ms),
            **_frame_columns(frame),
            **_picture_columns(inspection.pictures),
        }
        worth, packed = worth_of(inspection.verdict), None
        unwanted = worth is Worth.ROUTINE and self.retention is not None and self.retention.ok_days == 0
        self._make_room()
        if frame and frame.pixels is not None and not unwanted:
            if mode is not Mode.PRODUCTION and self.retention and offline_is_full(self, self.retention):
                row["uncopied_digest"] = digest_of(frame.pixels)
            else:
                packed = self._packer.pack(frame, inspection.pictures)
        with self.writing() as connection:
            # The time is taken under the lock, so that times and ids run in the same order.
            row |= {"time_utc": stamp(), **self._attempt_columns(serial, recipe, mode)}
            record_id = insert(connection, "inspections", row)
            for number, call in enumerate(inspection.calls, start=1):
                insert(connection, "calls", {"inspection_id": record_id, "number": number, **_call_columns(call)})
            if publish:
                insert(connection, "outbox", {"inspection_id": record_id})
            remove_leftovers(self, record_id)
            if packed:
                save_evidence(self, connection, record_id, packed, mode, worth)
        return record_id

    def has_seen(self, key: str) -> bool:
        """Whether a frame with this key has a record."""
        return bool(self.read("SELECT 1 FROM inspections WHERE file_key = ? LIMIT 1", [as_text(key)]))

    def _make_room(self) -> None:
        if self.retention:
            if not self._has_recorded:
                forget_deleted(self, self.retention)
            prune_some(self, self.retention)
        self._has_recorded = True

    def _attempt_columns(self, serial: str | None, recipe: Recipe | None, mode: Mode) -> dict[str, int]:
        """A board's other side has the same serial but another recipe, and is no second attempt."""
        query = """SELECT count(*), ifnull(max(verdict != 'ERROR'), 0) FROM inspections INDEXED BY inspections_by_serial
            WHERE serial = ? AND recipe IS ? AND mode = ?"""
        earlier, judged = self.read(query, [serial, recipe and recipe.name, mode.value])[0]
        return {"attempt": earlier + 1, "judged_before": judged}


def _frame_columns(frame: Frame | None) -> dict[str, object]:
    if frame is None:
        return {}
    height, width = (None, None) if frame.pixels is None else frame.pixels.shape[:2]
    return {"file_key": frame.key and as_text(frame.key), "frame_width": width, "frame_height": height}


def _picture_columns(pictures: Pictures | None) -> dict[str, object]:
    if pictures is None:
        return {}
    height, width = pictures.golden.shape[:2]
    to_frame = [[float(f"{number:.7g}") for number in line] for line in pictures.to_frame]
    return {"golden_width": width, "golden_height": height, "to_frame": json.dumps(to_frame, separators=(",", ":"))}


def _call_columns(call: Call) -> dict[str, object]:
    sizes = {name: _plain(getattr(call, name)) for name in SIZE_COLUMNS}
    return {"kind": call.kind.value, "score": float(call.score), **box_columns(call.box, call.golden_box), **sizes}


def _plain(number: float | None) -> float | None:
    """SQLite would keep a numpy scalar as a blob."""
    return None if number is None else float(number)
