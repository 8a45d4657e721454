import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from pcb_inspector import station as station_module
from pcb_inspector.errors import DeviceError
from pcb_inspector.inspection.chain import Inspector
from pcb_inspector.inspection.values import Frame, Verdict
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.station import Mode, Station
from pcb_inspector.store.errors import LogError
from pcb_inspector.store.log import log_path
from pcb_inspector.store.recipes import load_recipe, revise


def query(sql):
    with closing(sqlite3.connect(log_path())) as log:
        return log.execute(sql).fetchall()


@pytest.fixture
def recipe(product, tmp_path):
    return load_recipe(shutil.copytree(product.recipe, tmp_path / "recipe"))


@pytest.fixture
def good(product):
    return read_frame(min(product.good.iterdir()))


def test_each_inspection_is_in_the_log_before_it_is_yielded(recipe, good):
    frames = [good, Frame("lost.png", None, "the file is empty"), good]
    with Station(recipe, mode=Mode.DEMO) as station:
        seen = [(each.verdict, len(query("SELECT * FROM inspections"))) for each in station.run(frames)]
    assert seen == [(Verdict.OK, 1), (Verdict.ERROR, 2), (Verdict.OK, 3)]
    assert query("SELECT DISTINCT mode, recipe, revision FROM inspections") == [("demo", "recipe", 1)]


def test_a_new_revision_judges_from_the_next_board_without_a_new_inspector(recipe, good, monkeypatch):
    with Station(recipe) as station:
        monkeypatch.setattr(station_module, "open_inspector", None)
        inspections = station.run([good, good])
        next(inspections)
        station.use(revise(recipe, threshold=3))
        assert next(inspections).threshold == 3
    assert query("SELECT revision, threshold FROM inspections") == [(1, 1.0), (2, 3.0)]


def test_an_unexpected_failure_is_an_error_for_that_board_alone(recipe, good, monkeypatch):
    with Station(recipe) as station:
        inspections = station.run([good, good])
        with monkeypatch.context() as patch:
            patch.setattr(Inspector, "inspect", lambda *_: 1 / 0)
            failed = next(inspections)
        assert (failed.verdict, next(inspections).verdict) == (Verdict.ERROR, Verdict.OK)
    assert "ZeroDivisionError" in failed.reason


def test_no_verdict_is_given_when_the_log_cannot_be_written(recipe, good):
    with Station(recipe) as station:
        query("CREATE TRIGGER full BEFORE INSERT ON inspections BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
        with pytest.raises(LogError, match="disk is full"):
            next(station.run([good]))


@pytest.fixture
def files(product):
    return [*sorted(product.good.iterdir()), *sorted(product.bad.iterdir())]


@pytest.fixture
def judged(monkeypatch):
    """Is released once for each inspection that has ended."""
    ended, inspect = threading.Semaphore(0), Inspector.inspect
    monkeypatch.setattr(Inspector, "inspect", lambda *arguments: (inspect(*arguments), ended.release())[0])
    return ended


def test_files_are_judged_ahead_but_recorded_only_when_asked_for(recipe, files, judged):
    with Station(recipe) as station, closing(station.run_files(files)) as boards:
        frame, inspection = next(boards)
        assert judged.acquire(timeout=120) and judged.acquire(timeout=120)
    assert query("SELECT id, source FROM inspections") == [(inspection.record_id, frame.source)] == [(1, str(files[0]))]
    assert not [thread for thread in threading.enumerate() if thread.name.startswith(("judge", "decode"))]


def test_files_get_the_verdicts_that_frames_get_one_by_one(recipe, files, tmp_path):
    files.insert(2, tmp_path / "gone.png")
    with Station(recipe) as station:
        runs = [inspection for _, inspection in station.run_files(files)], list(station.run(map(read_frame, files)))
    overlapped, plain = ([(each.source, each.score, each.calls, each.reason) for each in run] for run in runs)
    assert overlapped == plain and len(plain) == 7


def test_a_revision_or_a_scan_reaches_a_board_that_was_judged_ahead(recipe, files, judged):
    with Station(recipe) as station:
        boards = station.run_files(files[:4], iter([None, None, "SN-3", None]).__next__)
        next(boards)
        assert judged.acquire(timeout=120) and judged.acquire(timeout=120)
        station.use(revise(recipe, threshold=3))
        list(boards)
    records = query("SELECT revision, threshold, serial FROM inspections")
    assert records == [(1, 1, None), (2, 3, None), (2, 3, "SN-3"), (2, 3, None)]


def test_a_fault_ends_a_run_of_files_at_its_own_board(recipe, files, monkeypatch):
    inspect = Inspector.inspect

    def fail_on_the_third(inspector, frame, threshold):
        if frame.source == str(files[2]):
            raise DeviceError("the GPU has gone")
        return inspect(inspector, frame, threshold)

    monkeypatch.setattr(Inspector, "inspect", fail_on_the_third)
    with Station(recipe) as station, pytest.raises(DeviceError):
        list(station.run_files(files))
    assert query("SELECT source FROM inspections") == [(str(file),) for file in files[:2]]


def test_a_run_of_files_reads_one_ahead_and_records_all_before_a_failed_read(recipe, files, monkeypatch):
    asked = []

    def fail_on_the_third(file):
        asked.append(file)
        if file == files[2]:
            raise MemoryError
        return read_frame(file)

    monkeypatch.setattr(station_module, "read_frame", fail_on_the_third)
    with Station(recipe) as station:
        with closing(station.run_files(files)) as boards:
            next(boards)
        assert asked == files[:2]
        with pytest.raises(MemoryError):
            list(station.run_files(files))
    assert query("SELECT source FROM inspections") == [(str(files[n]),) for n in (0, 0, 1)]
