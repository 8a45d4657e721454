"""How long evidence is kept. Records stay for ever, and so does the evidence of an NG that nobody has verified.

"Offline" here is all that is not production: folders, reviews and the demo. It gets the room that production leaves.
"""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from pathlib import Path

from pcb_inspector.inspection.values import Verdict
from pcb_inspector.store.database import Database, stamp
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.evidence import evidence_folder, evidence_path

_BATCH = 20  # files removed under one lock, so that no board waits long
_MOST_DAYS = 36500
_MOST_GB = 1_000_000
_OFFLINE_SHARE = 0.25  # of the budget, for unverified NG boards
_WORTH_A_WARNING = 1.01  # times the budget; a demo's few boards on top of a full one are not


class Worth(IntEnum):
    """The least goes first."""

    ROUTINE = 0  # OK and ERROR
    VERIFIED = 1
    UNVERIFIED_NG = 2  # never goes


@dataclass(frozen=True)
class Retention:
    budget_gb: float = 20.0
    ok_days: float = 7  # for OK and ERROR; with 0 their pictures are not even saved
    ng_days: float = 365  # for boards with a human verdict

    def __post_init__(self) -> None:
        if not 0 < self.budget_gb <= _MOST_GB:
            raise RecordError(f"the evidence budget must be above 0 and at most {_MOST_GB} GB, not {self.budget_gb}")
        for days in (self.ok_days, self.ng_days):
            if not 0 <= days <= _MOST_DAYS:
                raise RecordError(f"evidence can be kept for 0 to {_MOST_DAYS} days, not {days}")

    @property
    def budget_bytes(self) -> int:
        return round(self.budget_gb * 1e9)


@dataclass(frozen=True)
class DiskUse:
    bytes: int
    boards: int
    unverified_bytes: int  # of NG boards, which alone can hold the evidence above its budget
    over_budget: bool
    offline_is_full: bool
    folder: Path


def worth_of(verdict: Verdict, human_verdict: Verdict | None = None) -> Worth:
    if human_verdict:
        return Worth.VERIFIED
    return Worth.UNVERIFIED_NG if verdict is Verdict.NG else Worth.ROUTINE


def disk_use(log: Database, retention: Retention) -> DiskUse:
    query = """SELECT count(*), ifnull(sum(iif(worth = ?, bytes, 0)), 0),
        ifnull((SELECT bytes FROM evidence ORDER BY inspection_id DESC LIMIT 1), 0) FROM evidence"""
    total, (boards, unverified, newest) = _total_bytes(log), log.read(query, [Worth.UNVERIFIED_NG])[0]
    over_budget = total - newest > _WORTH_A_WARNING * retention.budget_bytes  # the next board makes room for the newest
    return DiskUse(total, boards, unverified, over_budget, offline_is_full(log, retention), evidence_folder(log))


def offline_is_full(log: Database, retention: Retention) -> bool:
    """Whether what can never be removed has used up its share, so that no more may be added."""
    return _offline_unverified_bytes(log) >= _OFFLINE_SHARE * retention.budget_bytes


def forget_deleted(log: Database, retention: Retention) -> None:
    """Gives back the room of unverified NG boards whose files a user has deleted."""
    if _total_bytes(log) <= retention.budget_bytes and not offline_is_full(log, retention):
        return
    if evidence_folder(log).is_symlink() and _is_deleted(evidence_folder(log)):  # its disk may only be unplugged
        return
    unverified = log.read("SELECT inspection_id FROM evidence WHERE worth = ?", [Worth.UNVERIFIED_NG])
    if deleted := [tuple(row) for row in unverified if _is_deleted(evidence_path(log, row[0]))]:
        with log.writing() as connection:
            connection.executemany("DELETE FROM evidence WHERE inspection_id = ?", deleted)


def prune_some(log: Database, retention: Retention) -> int:
    """A short step, for between two boards. Returns the number of boards whose evidence it removed."""
    if _next_due(log, retention) is None:
        return 0
    removed = 0
    with log.writing() as connection:  # under the lock, no undo can make a board unverified meanwhile
        while removed < _BATCH and (record_id := _next_due(log, retention)) and _remove(log, connection, record_id):
            removed += 1
    return removed


def _next_due(log: Database, retention: Retention) -> int | None:
    oldest = """SELECT id, time_utc FROM evidence JOIN inspections ON id = inspection_id
        WHERE production = ? AND worth = ? ORDER BY inspection_id LIMIT 1"""
    excess = _total_bytes(log) - retention.budget_bytes
    for production in (False, True):
        if production and excess > 0:
            excess -= _offline_unverified_bytes(log)  # all that is left of offline, and not production's to pay for
        for worth, days in ((Worth.ROUTINE, retention.ok_days), (Worth.VERIFIED, retention.ng_days)):
            for record_id, time_utc in log.read(oldest, [production, worth]):
                if excess > 0 or time_utc <= stamp(datetime.now(UTC) - timedelta(days=days)):
                    return int(record_id)
    return None


def _total_bytes(log: Database) -> int:
    return int(log.read("SELECT evidence_bytes FROM about")[0][0])


def _offline_unverified_bytes(log: Database) -> int:
    """With the golden images that they need and production does not."""
    query = """SELECT (SELECT total(bytes) FROM evidence WHERE production = 0 AND worth = ?) + total(length(jpeg))
        FROM goldens WHERE EXISTS (SELECT 1 FROM evidence WHERE golden = digest AND production = 0 AND worth = ?)
        AND NOT EXISTS (SELECT 1 FROM evidence WHERE golden = digest AND production = 1)"""
    return int(log.read(query, [Worth.UNVERIFIED_NG] * 2)[0][0])


def _is_deleted(path: Path) -> bool:
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def _remove(log: Database, connection: sqlite3.Connection, record_id: int) -> bool:
    path = evidence_path(log, record_id)
    try:
        path.unlink(missing_ok=True)
    except PermissionError:  # Windows, while somebody looks at it: no reason to stop the line
        return False
    with suppress(OSError):
        path.parent.rmdir()  # only once it is empty
    connection.execute("DELETE FROM evidence WHERE inspection_id = ?", [record_id])
    return True
