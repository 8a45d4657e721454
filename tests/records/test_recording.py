import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pcb_inspector.inspection.values import Frame, Kind
from pcb_inspector.reports.export import export
from pcb_inspector.reports.report import report
from pcb_inspector.store import log as log_module
from pcb_inspector.store.errors import LogError, RecordError
from pcb_inspector.store.log import Log, Mode, log_path
from pcb_inspector.store.lots import Lot, close_lot, latest_lot, open_lot, unfinished_lot, unverified_boards
from pcb_inspector.store.search import RecordFilter, read_record, search
from pcb_inspector.store.statistics import Rate, counts
from pcb_inspector.store.verification import history, mark_missed, undo, verify_call

SCHEMA_1 = Path(__file__).parents[1] / "released" / "log-1" / "log.sqlite"


def tables():
    with closing(sqlite3.connect(log_path())) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for name in ("inspections", "calls") for row in connection.execute(f"SELECT * FROM {name}")]


def test_a_schema_1_log_opens_whole_and_works(made_up, tmp_path):
    shutil.copy(SCHEMA_1, log_path())
    before = tables()
    with Log() as log:
        assert len(before) == 10
        assert all(new.items() >= old.items() for old, new in zip(before, tables(), strict=True))
        found = counts(log, RecordFilter(recipe="Demo board"))
        assert (found.ok, found.ng, found.error, found.unverified, found.first_pass) == (3, 1, 1, 1, Rate(3, 4))
        assert verify_call(log, 2, 1, real=True, who="Shift A").calls[0].real
        with pytest.raises(RecordError, match="no aligned picture"):
            mark_missed(log, 1, (0, 0, 9, 9), Kind.SPUR, who="Shift A")
        assert export(log, RecordFilter(), tmp_path / "boxes.zip") == 1
        assert report(log, RecordFilter(), tmp_path / "old.html") == 5
        assert log.record(made_up(), Mode.OFFLINE) == 6


def test_a_migration_that_fails_leaves_the_old_log(monkeypatch):
    shutil.copy(SCHEMA_1, log_path())
    first, second = log_module.MIGRATIONS
    monkeypatch.setattr(log_module, "MIGRATIONS", (first, (*second, "SELECT * FROM nowhere")))
    with pytest.raises(LogError, match="nowhere"):
        Log()
    assert log_path().read_bytes() == SCHEMA_1.read_bytes()


def test_a_re_inspection_is_a_new_attempt_and_no_first_pass(log, add):
    ids = [add("ERROR", "a1"), add("NG", "A1"), add("OK", " a1\r\n"), add("ERROR", "b"), add("OK", "b"), add("OK")]
    assert [read_record(log, number).attempt for number in ids] == [1, 2, 3, 1, 2, 1]
    found = counts(log, RecordFilter())
    assert (found.first_pass, found.passed, found.total) == (Rate(2, 3), Rate(3, 4), 6)
    elsewhere = [add("OK", "a1", recipe="underside"), add("OK", "a1", mode=Mode.OFFLINE)]
    assert [read_record(log, number).attempt for number in elsewhere] == [1, 1]


def test_key_and_outbox_are_written_with_the_record_or_not_at_all(log, made_up):
    first = log.record(made_up("ERROR"), Mode.PRODUCTION, frame=Frame("a", None, "dark", "7", key="k1"), publish=True)
    log.record(made_up(), Mode.PRODUCTION)
    log.read("CREATE TRIGGER full BEFORE INSERT ON outbox BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    with pytest.raises(LogError, match="disk is full"):
        log.record(made_up(), Mode.PRODUCTION, frame=Frame("b", None, key="k2"), publish=True)
    assert (log.has_seen("k1"), log.has_seen("k2")) == (True, False)
    assert [row[0] for row in log.read("SELECT * FROM outbox")] == [first]
    assert [record.serial for record in search(log, RecordFilter())] == [None, "7"]


def test_an_open_lot_resumes_with_its_unverified_boards(log, add):
    lot = open_lot(log, " L1 ", "Shift A", Path("alpha"), "camera 1")
    verified, half_done, _, untouched = add(), add(kinds=[Kind.SPUR] * 2), add(lot="L2"), add()
    for number in (verified, half_done):
        verify_call(log, number, 1, real=True, who="Shift A")
    with Log() as restarted:
        assert unfinished_lot(restarted) == lot == Lot("L1", "Shift A", Path("alpha"), "camera 1")
        assert [record.id for record in unverified_boards(restarted, lot)] == [half_done, untouched]
    close_lot(log, open_lot(log, "L2", "Shift A"))
    assert (unfinished_lot(log), latest_lot(log).name) == (None, "L2")
    assert open_lot(log, "l1", "Shift B") == Lot("L1", "Shift B", Path("alpha"), "camera 1")
    with pytest.raises(RecordError, match="name"):
        open_lot(log, " ", "Shift A")


def test_people_answer_beside_the_machine_and_can_undo_every_step(log, add):
    board = add(kinds=[Kind.SHORT, Kind.SPUR], kept=True)
    states = [
        read_record(log, board),
        verify_call(log, board, 1, real=True, who="Shift A", kind=Kind.PIN_HOLE),
        verify_call(log, board, 2, real=False, who="Shift A"),
        verify_call(log, board, 1, real=False, who="Shift B"),
        mark_missed(log, board, (80, 50, 200, 60), Kind.OPEN_CIRCUIT, who="Shift B"),
    ]
    assert [state.human_verdict for state in states] == [None, None, "NG", "OK", "NG"]
    last = states[-1]
    assert (last.verdict, last.verified_by, last.inspection().calls) == ("NG", "Shift B", states[0].inspection().calls)
    assert [(call.real, call.kind) for call in last.calls] == [(False, Kind.PIN_HOLE), (False, Kind.SPUR)]
    assert [(miss.golden_box, miss.box) for miss in last.missed] == [((80, 50, 96, 60), (90, 60, 106, 70))]
    for earlier in reversed(states[:-1]):
        assert undo(log, board, who="Shift A") == earlier
    assert [step.undone for step in history(log, board)] == [True] * 4 + [False] * 4
    assert counts(log, RecordFilter()).unverified == 1


def test_a_step_that_makes_no_sense_is_refused(log, add):
    board = add()
    for step, cause in [
        (lambda: verify_call(log, board, 2, real=True, who=""), "no call 2"),
        (lambda: verify_call(log, 99, 1, real=True, who=""), "no record 99"),
        (lambda: mark_missed(log, board, (100, 0, 120, 9), Kind.SPUR, who=""), "outside"),
        (lambda: undo(log, board, who=""), "nothing to undo"),
    ]:
        with pytest.raises(RecordError, match=cause):
            step()
    assert history(log, board) == []
