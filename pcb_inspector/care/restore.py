"""Makes a data folder from a backup, which is trusted in nothing. No file that exists is touched."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pcb_inspector.care.copying import Copier, check_room
from pcb_inspector.care.manifest import BackupError, Manifest, read_manifest
from pcb_inspector.paths import as_text
from pcb_inspector.store.database import Database
from pcb_inspector.store.errors import explained
from pcb_inspector.store.files import create_folder
from pcb_inspector.store.log import Log, log_path
from pcb_inspector.store.outbox import count_waiting
from pcb_inspector.store.review_schema import MIGRATIONS
from pcb_inspector.store.reviews import reviews_path
from pcb_inspector.teaching.report import Progress

# The lost log went on after the backup, and the MES drops a record whose number it has seen. So the numbers leap over
# more than that log can have used, and further with each restore. They must still fit the PLC's 32 bits.
_LEAST_LEAP, _LEAP_A_SECOND, _LONGEST_LEAP = 1_000_000, 5, 500_000_000


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    records: int
    waiting: int  # for the MES, when the backup was made
    next_record_id: int


def verify(backup: Path, progress: Progress = lambda *_: None) -> Manifest:
    with explained(f"cannot use the backup {backup}", BackupError):
        manifest = read_manifest(backup)
        _copy_checked(backup, manifest, Copier(None, manifest.bytes, progress))
    return manifest


def restore(backup: Path, home: Path, progress: Progress = lambda *_: None) -> Restored:
    """`home` appears only once all of it is verified and on the disk."""
    with explained(f"cannot restore {backup} to {home}", BackupError):
        manifest, home = read_manifest(backup), home.resolve()
        if home.exists() and any(home.iterdir()):
            raise BackupError(
                f"{home} is not empty, and a restore overwrites nothing: close the program and rename that folder, "
                "or give a new one with --to"
            )
        if os.path.ismount(home):
            raise BackupError(f"{home} is a whole disk: give a folder on it with --to")
        check_room(home, manifest.bytes)
        with create_folder(home) as draft:
            _copy_checked(backup, manifest, Copier(draft, manifest.bytes, progress))
            with Log(draft / log_path().name) as log:
                _point_at(home, log, manifest)
                records = log.read("SELECT count(*) FROM inspections")[0][0]
                restored = Restored(manifest, records, count_waiting(log), _leap(log, manifest.created))
            if home.exists():
                home.rmdir()  # Windows renames onto no folder; this fails if a run has begun there meanwhile
    return restored


def _copy_checked(backup: Path, manifest: Manifest, copier: Copier) -> None:
    for name, content in manifest.files.items():
        path = backup / name
        if not path.is_file():
            raise ValueError(f"{name} is missing")
        if path.stat().st_size != content.bytes or copier.copy(path, name) != content:
            raise ValueError(f"{name} has changed since the backup was made")
    copier.finish()


def _point_at(home: Path, log: Log, manifest: Manifest) -> None:
    """Or the window would take up the recipes of the old data folder. Records keep the path that they were given."""

    def moved(folder: str) -> Path:
        old = Path(folder)
        return home / old.relative_to(manifest.data_folder) if old.is_relative_to(manifest.data_folder) else old

    with log.writing() as connection:
        for name, folder in log.read("SELECT name, recipe_folder FROM lots WHERE recipe_folder IS NOT NULL"):
            connection.execute("UPDATE lots SET recipe_folder = ? WHERE name = ?", [as_text(moved(folder)), name])
    if (path := log.path.with_name(reviews_path().name)).exists():
        with Database(path, MIGRATIONS, "review file") as reviews, reviews.writing() as connection:
            for (folder,) in reviews.read("SELECT recipe FROM last_choice WHERE recipe IS NOT NULL"):
                connection.execute("UPDATE last_choice SET recipe = ?", [os.fsencode(moved(os.fsdecode(folder)))])


def _leap(log: Log, backed_up: datetime) -> int:
    """Returns the next record's number."""
    age_s = max(0, int((datetime.now(UTC) - backed_up).total_seconds()))
    with log.writing() as connection:
        last: int = log.read("SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'inspections'")[0][0]
        last += min(_LEAST_LEAP + _LEAP_A_SECOND * age_s, _LONGEST_LEAP)
        connection.execute("DELETE FROM sqlite_sequence WHERE name = 'inspections'")
        connection.execute("INSERT INTO sqlite_sequence VALUES ('inspections', ?)", [last])
    return last + 1
