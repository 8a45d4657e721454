"""What must hold of a data folder, whatever happened to it."""

import sqlite3
import zipfile
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from harness.waiting import PATIENCE_S
from pcb_inspector.store.evidence import evidence_path
from pcb_inspector.store.log import Log, log_path

Verdict = dict[str, Any]  # as in a JSON line

# Each must find no row.
_INCONSISTENCIES = {
    "fails its integrity check": "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'",
    "has a row that refers to nothing": "PRAGMA foreign_key_check",
    "has an NG without calls": """SELECT id FROM inspections
        WHERE verdict = 'NG' AND id NOT IN (SELECT inspection_id FROM calls)""",
    "has tallies that differ from its records": """SELECT 1
        WHERE (SELECT total(boards) FROM tallies) != (SELECT count(*) FROM inspections)""",
    "miscounts its evidence": """SELECT evidence_bytes FROM about WHERE evidence_bytes !=
        (SELECT total(bytes) FROM evidence) + (SELECT total(length(jpeg)) FROM goldens)""",
}


class Breach(Exception):
    pass


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Breach(otherwise)


def query(sql: str, *values: object) -> list[Any]:
    """As another program would read the log."""
    with closing(sqlite3.connect(log_path(), timeout=PATIENCE_S)) as log:
        return log.execute(sql, values).fetchall()


def newest_record() -> int:
    return int(query("SELECT ifnull(max(id), 0) FROM inspections")[0][0])


def check_log(told: Iterable[Verdict], *, after: int = 0, pruned: bool = False) -> None:
    """The log opens and is sound, and each verdict that was `told` has a record of its own after that one.

    Each of the records has whole evidence; with `pruned`, each unverified NG of production does.
    """
    with Log() as log:
        for fault, sql in _INCONSISTENCIES.items():
            require(not (rows := query(sql)), f"the log {fault}: {rows[:3]}")
        recorded = Counter(query("SELECT source, verdict, score FROM inspections WHERE id > ?", after))
        lost = Counter((each["image"], each["verdict"], each.get("score")) for each in told) - recorded
        require(not lost, f"verdicts that are not in the log: {list(lost)[:3]}")
        sql = """SELECT id, verdict = 'NG' AND mode = 'production', bytes
            FROM inspections LEFT JOIN evidence ON id = inspection_id WHERE id > ?"""
        for record, never_pruned, size in query(sql, after):
            if size or never_pruned or not pruned:
                require(_is_whole(evidence_path(log, record), size), f"record {record} has no whole evidence")


def stray_evidence() -> list[Path]:
    """Files that no record refers to."""
    with Log() as log:
        known = {evidence_path(log, record) for (record,) in query("SELECT inspection_id FROM evidence")}
    return [path for path in (log_path().parent / "evidence").rglob("*") if path.is_file() and path not in known]


def _is_whole(path: Path, size: int | None) -> bool:
    if not path.exists() or path.stat().st_size != size:
        return False
    with zipfile.ZipFile(path) as archive:
        return archive.testzip() is None
