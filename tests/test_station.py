import shutil
import sqlite3
from contextlib import closing

import pytest

from pcb_inspector import station as station_module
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
