"""Records as CSV, JSON Lines or VOC boxes, one page of them in memory at a time."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from pcb_inspector.reports.output import Progress, no_progress, output_file
from pcb_inspector.reports.spreadsheet import write_csv
from pcb_inspector.reports.voc import write_voc
from pcb_inspector.store.database import Database
from pcb_inspector.store.errors import ExportError
from pcb_inspector.store.records import Record
from pcb_inspector.store.search import RecordFilter, each_record
from pcb_inspector.store.statistics import counts

FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".zip": "voc"}

_FIELDS = (
    *("id", "time", "serial", "attempt", "verdict", "human_verdict", "score", "threshold", "lot", "operator"),
    *("recipe", "revision", "mode", "source", "reason", "elapsed_ms", "verified_by", "verified_at"),
)
_HEADER = (*_FIELDS, "time_utc", "calls", "real_calls", "false_calls", "missed_defects", "kinds")


def export(
    log: Database,
    wanted: RecordFilter,
    out: Path,
    *,
    format: str | None = None,
    separator: str = ",",
    progress: Progress = no_progress,
) -> int:
    """Oldest first. Returns the number of records written. With no `format`, the file's ending decides."""
    format = format or FORMATS.get(out.suffix.lower())
    if format not in FORMATS.values():
        raise ExportError(f"cannot tell the format of {out}: let its name end in .csv, .jsonl or, for VOC boxes, .zip")
    total, done = counts(log, wanted).total, 0

    def records() -> Iterator[Record]:
        nonlocal done
        for record in each_record(log, wanted):
            if done % 100 == 0 or format == "voc":
                progress("Exporting", done / max(total, done + 1))
            done += 1
            yield record

    with output_file(log, out) as file:
        if format == "voc":
            return write_voc(file, log, records())
        if format == "csv":
            write_csv(file, chain([_HEADER], map(_csv_row, records())), separator)
        else:
            file.writelines(_json_lines(records()))
    return done


def _csv_row(record: Record) -> tuple[object, ...]:
    answers = [call.real for call in record.calls]
    kinds = [call.kind for call in record.calls if call.real is not False] + [miss.kind for miss in record.missed]
    values = {name: getattr(record, name) for name in _FIELDS} | {"elapsed_ms": round(record.elapsed_ms, 1)}
    calls = (len(answers), answers.count(True), answers.count(False), len(record.missed))
    return *values.values(), record.time.isoformat(timespec="milliseconds"), *calls, " ".join(dict.fromkeys(kinds))


def _json_lines(records: Iterable[Record]) -> Iterator[bytes]:
    for record in records:
        line = json.dumps(record.as_json(), ensure_ascii=False)
        # Some readers take these for the end of a line.
        yield line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").encode() + b"\n"
