"""Whether the log, its evidence and the review file are sound."""

import os
import sqlite3
from collections.abc import Generator, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pcb_inspector.care.findings import Finding, fault, sound, warning
from pcb_inspector.care.onlooker import Onlooker
from pcb_inspector.reading.zips import read_members
from pcb_inspector.store import review_schema, reviews, schema
from pcb_inspector.store.database import Database, side_files, stamp
from pcb_inspector.store.errors import LogError
from pcb_inspector.store.evidence import evidence_path
from pcb_inspector.store.log import log_path

_OPENED_FILES = 20  # the newest evidence; of the rest, only the size is compared
_LATE = timedelta(minutes=10)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_REPLACE = (
    "Close the program. Restore a backup, or move this file away with its -wal and -shm files to start a new one."
)
_UNLOCK = "Close the program that holds it, such as a database browser with unsaved changes."
_MEND_RIGHTS = "Give this account the right to read and write the file and its folder, and check the disk."


def check_log(_: str) -> Iterator[Finding]:
    if (yield from _database(log_path(), "log", schema.MIGRATIONS)):
        with Onlooker(log_path(), "log") as log:
            yield from _evidence(log)
            yield from _outbox(log)
    if reviews.reviews_path().exists():
        yield from _database(reviews.reviews_path(), "review file", review_schema.MIGRATIONS)


def _database(path: Path, noun: str, migrations: Sequence[Sequence[str]]) -> Generator[Finding, None, bool]:
    """Returns whether it is sound, and has today's schema."""
    if not os.path.lexists(path):
        yield sound(f"there is no {noun} yet")
        return False
    try:
        with Onlooker(path, noun) as found:
            version = found.version
            if version > len(migrations):
                newer = f"the {noun} {path} has schema {version}, newer than this program's {len(migrations)}"
                yield fault(newer, "Update PCB Inspector.")
                return False
            if damage := found.damage() or _lack(found, migrations[:version]):
                yield fault(f"the {noun} {path} is damaged: {damage}", _REPLACE)
                return False
            if not all(os.access(each, os.W_OK) for each in (path, path.parent, *side_files(path)) if each.exists()):
                yield fault(f"the {noun} {path} is read-only", _MEND_RIGHTS)
                return False
            found.try_lock()
    except LogError as error:
        code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
        yield fault(error, _UNLOCK if code == sqlite3.SQLITE_BUSY else _REPLACE if code in _DAMAGE else _MEND_RIGHTS)
        return False
    older = "; the next start brings it up to date" * (version < len(migrations))
    yield sound(f"the {noun} passes its integrity check, is not locked, and has schema {version}{older}")
    return not older


def _lack(found: Onlooker, migrations: Sequence[Sequence[str]]) -> str | None:
    model = sqlite3.connect(":memory:")
    for statements in migrations:
        model.executescript(";".join(statements))
    missing = {name for (name,) in model.execute("SELECT name FROM sqlite_master")} - found.parts()
    model.close()
    return f"it lacks {', '.join(sorted(missing))}" if missing else None


def _evidence(log: Database) -> Iterator[Finding]:
    listed = log.read("SELECT inspection_id, bytes FROM evidence ORDER BY inspection_id DESC")
    missing, damaged = [], []
    for place, (record_id, size) in enumerate(listed):
        path = evidence_path(log, record_id)
        try:
            if path.stat().st_size != size or (place < _OPENED_FILES and not _is_whole(path)):
                damaged.append(path)
        except FileNotFoundError:
            missing.append((record_id, path))
        except OSError:
            damaged.append(path)
    kept = {record_id for (record_id,) in log.read("SELECT inspection_id FROM evidence")}  # a run prunes meanwhile
    if lost := [path for record_id, path in missing if record_id in kept]:
        advice = "If nobody deleted them, connect their disk or copy them from a backup. The records open without them."
        yield warning(f"evidence files that are missing: {len(lost)} of {len(listed)}, such as {lost[0]}", advice)
    if damaged:
        advice = "Check the disk and the files' rights. Then copy them from a backup, or delete them."
        yield fault(f"evidence files that are damaged or unreadable: {len(damaged)}, such as {damaged[0]}", advice)
    if not lost and not damaged:
        yield sound(f"evidence files in place: {len(listed)}, with {sum(size for _, size in listed) / 1e9:.1f} GB")


def _is_whole(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return bool(dict(read_members(file)))  # reading checks each member's checksum
    except ValueError:
        return False


def _outbox(log: Database) -> Iterator[Finding]:
    query = "SELECT count(*) FROM outbox CROSS JOIN inspections ON id = inspection_id WHERE time_utc < ?"
    if late := log.read(query, [stamp(datetime.now(UTC) - _LATE)])[0][0]:
        advice = "Run `pcb-inspector send`. It sends them, or says why the broker does not take them."
        yield warning(f"records that have long waited for the MES: {late}", advice)
