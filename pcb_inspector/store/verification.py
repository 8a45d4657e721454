"""What people say about a record. Each step is added to a history; the machine's verdict is never touched."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

import numpy as np

from pcb_inspector.inspection.geometry import moved_box
from pcb_inspector.inspection.values import Box, Kind, Verdict
from pcb_inspector.store.database import Database, insert, stamp
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.records import Record, box_columns
from pcb_inspector.store.retention import worth_of
from pcb_inspector.store.search import clean, read_record, read_to_frame


class Action(StrEnum):
    REAL = "real"
    FALSE = "false"
    MISSED = "missed"
    UNDO = "undo"


@dataclass(frozen=True)
class Step:
    id: int
    time: datetime
    who: str
    action: Action
    number: int | None  # of the call
    kind: Kind | None
    undone: bool


def verify_call(
    log: Database, record_id: int, number: int, *, real: bool, who: str, kind: Kind | None = None
) -> Record:
    """Answers one call. A `kind` corrects the machine's; without one, an earlier correction stands."""
    with log.writing() as connection:
        record = read_record(log, record_id)
        if not 1 <= number <= len(record.calls):
            raise RecordError(f"record {record_id} has no call {number}")
        step = {"action": Action.REAL if real else Action.FALSE, "number": number, "kind": kind and Kind(kind)}
        return _add(log, connection, record, who, step)


def mark_missed(log: Database, record_id: int, golden_box: Box, kind: Kind, *, who: str) -> Record:
    """Marks a defect that the machine did not call."""
    with log.writing() as connection:
        record = read_record(log, record_id)
        if not record.golden_size:
            raise RecordError(f"record {record_id} has no aligned picture to mark a defect on")
        golden_box = _within(golden_box, record.golden_size)
        if golden_box[0] >= golden_box[2] or golden_box[1] >= golden_box[3]:
            raise RecordError("the marked area is empty, or lies outside the picture")
        box = moved_box(golden_box, read_to_frame(log, record_id))
        boxes = box_columns(_within(box, record.frame_size) if record.frame_size else box, golden_box)
        return _add(log, connection, record, who, {"action": Action.MISSED, "kind": Kind(kind), **boxes})


def undo(log: Database, record_id: int, *, who: str) -> Record:
    """Takes back the latest step that stands."""
    with log.writing() as connection:
        record, steps = read_record(log, record_id), _standing(log, record_id)
        if not steps:
            raise RecordError(f"record {record_id} has nothing to undo")
        step = {"action": Action.UNDO, "number": steps[-1].number, "undoes": steps[-1].id}
        return _add(log, connection, record, who, step)


def history(log: Database, record_id: int) -> list[Step]:
    """Oldest first."""
    rows = log.read("SELECT * FROM verifications WHERE inspection_id = ? ORDER BY id", [record_id])
    undone = {row["undoes"] for row in rows}
    return [
        Step(
            id=row["id"],
            time=datetime.fromisoformat(row["time_utc"]),
            who=row["who"],
            action=Action(row["action"]),
            number=row["number"],
            kind=row["kind"] and Kind(row["kind"]),
            undone=row["id"] in undone,
        )
        for row in rows
    ]


def _standing(log: Database, record_id: int) -> list[Step]:
    return [step for step in history(log, record_id) if step.action is not Action.UNDO and not step.undone]


def _add(log: Database, connection: sqlite3.Connection, record: Record, who: str, step: Mapping[str, object]) -> Record:
    """Adds a step, and sums the history up in the columns beside the machine's."""
    insert(
        connection, "verifications", {"inspection_id": record.id, "time_utc": stamp(), "who": clean(who) or "", **step}
    )
    steps = _standing(log, record.id)
    answers = {step.number: step.action is Action.REAL for step in steps if step.number}
    kinds = {step.number: step.kind for step in steps if step.number and step.kind}
    connection.executemany(
        "UPDATE calls SET is_real = ?, corrected_kind = nullif(?, kind) WHERE inspection_id = ? AND number = ?",
        [(answers.get(call.number), kinds.get(call.number), record.id, call.number) for call in record.calls],
    )
    verdict = None
    if steps and len(answers) == len(record.calls):
        faulty = any(answers.values()) or any(step.action is Action.MISSED for step in steps)
        verdict = Verdict.NG if faulty else Verdict.OK
    signed = (steps[-1].who, stamp(steps[-1].time)) if steps else (None, None)
    connection.execute(
        "UPDATE inspections SET human_verdict = ?, verified_by = ?, verified_utc = ? WHERE id = ?",
        [verdict, *signed, record.id],
    )
    worth = worth_of(record.verdict, verdict)
    connection.execute("UPDATE evidence SET worth = ? WHERE inspection_id = ?", [worth, record.id])
    return read_record(log, record.id)


def _within(box: Box, size: tuple[int, int]) -> Box:
    x0, y0, x1, y1 = (int(edge) for edge in np.clip(box, 0, size * 2))
    return x0, y0, x1, y1
