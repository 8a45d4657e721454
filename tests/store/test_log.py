import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from pcb_inspector.inspection.values import Inspection
from pcb_inspector.store import database
from pcb_inspector.store.errors import LogError
from pcb_inspector.store.log import SCHEMA_VERSION, Log, Mode, log_path
from pcb_inspector.store.recipes import save_taught


def query(sql):
    with closing(sqlite3.connect(log_path(), isolation_level=None)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql)]


@pytest.fixture
def log():
    with closing(Log()) as log:
        yield log


def test_a_record_is_visible_to_others_at_once_with_its_calls(log, ng, make_taught):
    log.record(ng, Mode.DEMO, recipe=save_taught("board", make_taught()))
    (row,) = query("SELECT * FROM inspections")
    assert datetime.fromisoformat(row["time_utc"]).utcoffset() == timedelta(0)
    expected = {"mode": "demo", "source": "lot/1.png", "recipe": "board", "revision": 1, "verdict": "NG"}
    assert row.items() >= (expected | {"threshold": 1.0, "score": 2.5, "elapsed_ms": 12.5, "reason": None}).items()
    (call,) = query("SELECT * FROM calls")
    expected = {"inspection_id": row["id"], "number": 1, "kind": "short", "score": 2.5, "x0": 200, "y1": 136}
    assert call.items() >= (expected | {"golden_x0": 100, "width_px": 8.0, "area_mm2": 0.25}).items()


def test_an_error_is_recorded_and_its_text_stays_text(log):
    source = "'); DROP TABLE inspections; -- 板 \udce9"
    log.record(Inspection(source, 1.0, 0.0, reason="the file is empty"), Mode.OFFLINE)
    assert query("SELECT source, verdict, score, reason FROM inspections") == [
        {"source": source[:-1] + "\\udce9", "verdict": "ERROR", "score": None, "reason": "the file is empty"}
    ]


def test_a_record_is_whole_or_absent(log, ng):
    query("CREATE TRIGGER full BEFORE INSERT ON calls BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    with pytest.raises(LogError, match="disk is full"):
        log.record(ng, Mode.OFFLINE)
    log.record(replace(ng, threshold=3.0), Mode.OFFLINE)
    assert query("SELECT verdict FROM inspections") == [{"verdict": "OK"}]


def test_a_locked_log_is_an_error_but_a_reader_is_no_hindrance(monkeypatch, ng):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_S", 0.05)
    with closing(Log()) as log, closing(sqlite3.connect(log_path(), isolation_level=None)) as other:
        other.executescript("BEGIN; SELECT * FROM inspections")
        log.record(ng, Mode.OFFLINE)
        other.executescript("BEGIN IMMEDIATE")
        with pytest.raises(LogError, match="locked"):
            log.record(ng, Mode.OFFLINE)


def test_a_newer_or_damaged_log_is_refused_and_left_alone():
    Log().close()
    query(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    for content, cause in [(log_path().read_bytes(), "newer"), (b"lot 17\n" * 99, "not a database")]:
        log_path().write_bytes(content)
        with pytest.raises(LogError, match=cause):
            Log()
        assert log_path().read_bytes() == content


def test_processes_that_start_together_and_die_unclosed_lose_nothing():
    script = """
import os, sys
from pcb_inspector.inspection.values import Inspection
from pcb_inspector.store.log import Log, Mode
print(flush=True)
sys.stdin.read()
log = Log()
for number in range(20):
    log.record(Inspection(f"{os.getpid()}/{number}", 1.0, 1.0, 0.5), Mode.OFFLINE)
os._exit(0)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", script], **pipes) as first,
        subprocess.Popen([sys.executable, "-c", script], **pipes) as second,
    ):
        for writer in (first, second):
            writer.stdout.readline()
        for writer in (first, second):
            writer.stdin.close()
    assert (first.returncode, second.returncode) == (0, 0)
    assert query("SELECT count(DISTINCT source) AS boards FROM inspections") == [{"boards": 40}]
