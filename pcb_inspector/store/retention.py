"""How long evidence is kept. Records stay for ever, and so does the evidence of an NG that nobody has verified."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import IntEnum

from pcb_inspector.inspection.values import Verdict
from pcb_inspector.store.database import Database, stamp
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.evidence import evidence_path

_BATCH = 20  # files removed under one lock, so that no board waits long
_MOST_DAYS = 36500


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
        if not 0 < self.budget_gb < float("inf"):
            raise RecordError(f"the evidence budget must be above 0 GB, not {self.budget_gb}")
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
    protected_bytes: int  # of unverified NG boards, which alone can take the evidence past its budget


def worth_of(verdict: Verdict, human_verdict: Verdict | None = None) -> Worth:
    if human_verdict:
        return Worth.VERIFIED
    return Worth.UNVERIFIED_NG if verdict is Verdict.NG else Worth.ROUTINE


def disk_use(log: Database) -> DiskUse:
    query = """SELECT evidence_bytes, (SELECT count(*) FROM evidence),
        (SELECT ifnull(sum(bytes), 0) FROM evidence WHERE worth = ?) FROM about"""
    return DiskUse(*log.read(query, [Worth.UNVERIFIED_NG])[0])


def prune(log: Database, retention: Retention) -> int:
    """Removes all evidence that is due, and returns the number of boards."""
    total, removed = 0, _BATCH
    while removed == _BATCH:
        removed = prune_some(log, retention)
        total += removed
    return total


def prune_some(log: Database, retention: Retention) -> int:
    """A short step, for between two boards. A record that names a file which is gone simply has no evidence."""
    if _next_due(log, retention) is None:
        return 0
    removed = 0
    with log.writing() as connection:  # under the lock, no undo can make a board unverified meanwhile
        while removed < _BATCH and (record_id := _next_due(log, retention)) and _remove(log, connection, record_id):
            removed += 1
    return removed


def _next_due(log: Database, retention: Retention) -> int | None:
    over_budget = log.read("SELECT evidence_bytes FROM about")[0][0] > retention.budget_bytes
    oldest = """SELECT id, time_utc FROM evidence JOIN inspections ON id = inspection_id
        WHERE worth = ? ORDER BY inspection_id LIMIT 1"""
    for worth, days in ((Worth.ROUTINE, retention.ok_days), (Worth.VERIFIED, retention.ng_days)):
        for record_id, time_utc in log.read(oldest, [worth]):
            if over_budget or time_utc <= stamp(datetime.now(UTC) - timedelta(days=days)):
                return int(record_id)
    return None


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
