"""The boards on which a person has found a defect, whether or not each of their calls has an answer."""

from pcb_inspector.inspection.values import Verdict
from pcb_inspector.store.database import Database
from pcb_inspector.store.records import Record
from pcb_inspector.store.search import RecordFilter, read_record

_HAS_A_DEFECT = """(EXISTS (SELECT 1 FROM calls WHERE inspection_id = inspections.id AND is_real)
    OR EXISTS (SELECT 1 FROM missed_defects WHERE inspection_id = inspections.id))"""


def newest_bad(log: Database, wanted: RecordFilter, most: int) -> list[Record]:
    rows, values = wanted.rows(of_note=True)
    found = log.read(f"SELECT id {rows} AND {_HAS_A_DEFECT} ORDER BY time_utc DESC, id DESC LIMIT ?", [*values, most])
    return [read_record(log, row["id"]) for row in found]


def known_verdict(record: Record) -> Verdict | None:
    """The human verdict. One real defect is enough to know it."""
    return Verdict.NG if record.missed or any(call.real for call in record.calls) else record.human_verdict
