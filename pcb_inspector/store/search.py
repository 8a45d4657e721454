"""Finding records."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import Literal

import numpy as np

from pcb_inspector.inspection.values import Floats, Verdict
from pcb_inspector.paths import as_text
from pcb_inspector.store.database import Database, stamp
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.records import MissedDefect, Mode, Record, RecordedCall

PAGE = 200
_OF_NOTE = "(verdict = 'NG' OR human_verdict IS NOT NULL)"  # word for word as in the index of that name


class Review(StrEnum):
    UNVERIFIED = "unverified"
    VERIFIED = "verified"
    FALSE_ALARM = "false-alarm"
    ESCAPE = "escape"


_REVIEWS = {
    Review.UNVERIFIED: "verdict = 'NG' AND human_verdict IS NULL",
    Review.VERIFIED: "human_verdict IS NOT NULL",
    Review.FALSE_ALARM: "verdict = 'NG' AND human_verdict = 'OK'",
    Review.ESCAPE: "verdict = 'OK' AND human_verdict = 'NG'",
}


@dataclass(frozen=True)
class RecordFilter:
    """None or an empty text allows any. Texts match whole, whatever the case of A to Z."""

    serial: str | None = None  # a * stands for any text
    lot: str | None = None
    recipe: str | None = None
    operator: str | None = None
    verdict: Verdict | None = None
    mode: Mode | None = None
    since: datetime | None = None  # a time with no zone is local
    until: datetime | None = None  # exclusive
    review: Review | None = None

    def describe(self) -> str:
        given = ((field.name, getattr(self, field.name)) for field in fields(self))
        parts = [
            f"{name} {local_text(value) if isinstance(value, datetime) else value}" for name, value in given if value
        ]
        return as_text(", ".join(parts)) or "all records"

    def where(self) -> tuple[str, list[object]]:
        """An SQL condition, and its values."""
        terms: dict[str, object] = {}
        if serial := clean(self.serial):
            if "*" in serial:
                terms[r"serial LIKE ? ESCAPE '\'"] = re.sub(r"[\\%_]", r"\\\g<0>", serial).replace("*", "%")
            else:
                terms["serial = ?"] = serial
        for name in ("lot", "recipe", "operator", "verdict", "mode"):
            if text := clean(getattr(self, name)):
                terms[f"{name} = ? COLLATE NOCASE"] = text
        if self.since:
            terms["time_utc >= ?"] = stamp(self.since)
        if self.until:
            terms["time_utc < ?"] = stamp(self.until)
        return " AND ".join([*terms, _REVIEWS[self.review] if self.review else "1"]), list(terms.values())

    def rows(self, *, of_note: bool = False) -> tuple[str, list[object]]:
        """The FROM and WHERE clauses for these inspections; or for those among them with calls or a human verdict.

        They name the index, since SQLite has no statistics to choose by.
        """
        where, values = self.where()
        if (serial := clean(self.serial)) and "*" not in serial:
            index = "inspections_by_serial"
        elif of_note or self.review or self.verdict == Verdict.NG:
            index, where = "inspections_of_note", f"{_OF_NOTE} AND {where}"
        else:
            index = "inspections_by_time"
        return f"FROM inspections INDEXED BY {index} WHERE {where}", values


def clean(text: str | None) -> str | None:
    """A serial or a name as it is stored and looked for: scanners and people add blanks."""
    return as_text(text or "").strip() or None


def local_text(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}"


def search(
    log: Database, wanted: RecordFilter, *, after: Record | None = None, limit: int = PAGE, oldest_first: bool = False
) -> list[Record]:
    """One page. Give its last record as `after` for the next, which new records cannot shift."""
    rows, values = wanted.rows()
    beyond, order = (">", "ASC") if oldest_first else ("<", "DESC")
    if after:
        # First, as SQLite starts its walk along the index at the first bound that it meets.
        rows = rows.replace("WHERE", f"WHERE (time_utc, id) {beyond} (?, ?) AND", 1)
        values = [stamp(after.time), after.id, *values]
    found = log.read(f"SELECT id {rows} ORDER BY time_utc {order}, id {order} LIMIT ?", [*values, limit])
    return _read_records(log, [row["id"] for row in found])


def each_record(log: Database, wanted: RecordFilter, *, oldest_first: bool = True) -> Iterator[Record]:
    """Page by page, so that neither memory nor a long transaction is needed."""
    last = None
    while page := search(log, wanted, after=last, oldest_first=oldest_first):
        yield from page
        last = page[-1]


def read_record(log: Database, record_id: int) -> Record:
    for record in _read_records(log, [record_id]):
        return record
    raise RecordError(f"the log has no record {record_id}")


def read_to_frame(log: Database, record_id: int) -> Floats:
    """The mapping from the golden image to the frame, of a record whose board was aligned."""
    return np.array(json.loads(log.read("SELECT to_frame FROM inspections WHERE id = ?", [record_id])[0][0]))


def known(log: Database, column: Literal["lot", "recipe", "operator"]) -> list[str]:
    """The names in the log, those used last first."""
    query = f"SELECT {column} FROM tallies WHERE {column} != '' GROUP BY 1 ORDER BY max(time_utc) DESC, 1"
    return [row[0] for row in log.read(query)]


def _read_records(log: Database, ids: list[int]) -> list[Record]:
    among = f"IN ({', '.join(f'{number:d}' for number in ids)})"

    def by_record(table: str, order: str) -> dict[int, list[sqlite3.Row]]:
        groups = defaultdict(list)
        for row in log.read(f"SELECT * FROM {table} WHERE inspection_id {among} ORDER BY inspection_id, {order}"):
            groups[row["inspection_id"]].append(row)
        return groups

    calls, missed = by_record("calls", "number"), by_record("missed_defects", "id")
    query = f"SELECT *, id IN (SELECT inspection_id FROM evidence) AS has_evidence FROM inspections WHERE id {among}"
    rows = {row["id"]: row for row in log.read(query)}
    return [
        Record.from_row(
            rows[number],
            tuple(map(RecordedCall.from_row, calls[number])),
            tuple(map(MissedDefect.from_row, missed[number])),
        )
        for number in ids
        if number in rows
    ]
