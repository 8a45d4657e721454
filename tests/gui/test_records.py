import csv
import json
import shutil
import threading
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLabel, QMessageBox

from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.inspection.values import Frame, Inspection, Kind
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.station import Station
from pcb_inspector.store.database import Database
from pcb_inspector.store.evidence import evidence_path
from pcb_inspector.store.log import Log, Mode, log_path
from pcb_inspector.store.lots import Lot
from pcb_inspector.store.recipes import load_recipe
from pcb_inspector.store.retention import Retention
from pcb_inspector.store.search import PAGE
from pcb_inspector.store.settings import load_settings, save_settings
from pcb_inspector.store.verification import mark_missed, verify_call


@pytest.fixture
def shift(product, recipe):
    """Lot L1: `=1+1` fails, is confirmed, and passes after repair. L2: `<b>x` fails; a dark frame is an ERROR."""
    good, bad = (read_frame(min(folder.iterdir())) for folder in (product.good, product.bad))
    with Station(load_recipe(recipe), mode=Mode.PRODUCTION, lot=Lot("L1", "Shift A")) as station:
        failed = station.inspect(replace(bad, serial="=1+1"))
        for number in range(1, len(failed.calls) + 1):
            verify_call(station.log, failed.record_id, number, real=True, who="<i>Shift B", kind=Kind.PIN_HOLE)
        mark_missed(station.log, failed.record_id, (40, 40, 60, 60), Kind.SHORT, who="<i>Shift B")
        station.inspect(replace(good, serial="=1+1"))
        station.inspect(replace(good, serial="=1+10"))
        station.lot = Lot("L2", "Shift A")
        station.inspect(replace(bad, serial="<b>x"))
        station.inspect(Frame("camera #5", np.zeros_like(good.pixels)))
    return failed


@pytest.fixture
def save_as(user, monkeypatch, tmp_path):
    def save_as(button, name, pattern=""):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), pattern))
        user.click(button)
        settle(user)
        return tmp_path / name

    return save_as


def settle(user):
    user.wait(lambda: not any(job.busy for job in user.window.records.findChildren(Job)))


def open_records(user):
    records = user.go("records")
    settle(user)
    return records


def listed(user):
    return [(row[1], row[5]) for row in user.rows(user.window.records.page.list)]


def enter(user, field, text):
    user.type(text, field)
    user.press("Return")
    settle(user)


def fill_log(count, mode=Mode.OFFLINE):
    with Log() as log:
        log.read("PRAGMA synchronous = OFF")
        for number in range(count):
            log.record(Inspection(f"tray/{number}.png", 1.0, 5.0, 0.3), mode)


def test_a_day_with_the_records(user, shift, save_as, monkeypatch):
    readers, read = set(), Database.read
    monkeypatch.setattr(Database, "read", lambda *given: readers.add(threading.current_thread()) or read(*given))
    records = open_records(user)
    filters, page, facts = records.filters, records.page, records.page.facts
    assert listed(user) == [("camera #5", "ERROR"), ("<b>x", "NG"), ("=1+10", "OK"), ("=1+1", "OK"), ("=1+1", "NG")]
    assert records.summary.figures["boards"].text() == "2 + 2 + 1 = 5"
    assert page.evidence.frame.isVisible() and facts.reason.isVisible()  # what the camera saw, and why it was no use
    user.wait(lambda: not user.clipped())

    # A scan finds that board alone, with both attempts.
    user.type("=1+1")
    user.press("Return")
    settle(user)
    assert listed(user) == [("=1+1", "OK"), ("=1+1", "NG")]
    assert [(row[0], row[3]) for row in user.rows(facts.attempts)] == [("2", "OK"), ("1", "NG")]
    user.click_row(facts.attempts, 1)
    settle(user)
    assert (facts.word.text(), facts.name.text(), page.list.marked()) == ("NG", "=1+1", 1)
    assert facts.facts["recipe"].text() == "widget, revision 1" and facts.facts["verified"].text() == "Confirmed"
    assert facts.facts["verified_by"].text().startswith("<i>Shift B, ")
    calls = user.rows(page.evidence.calls)
    assert [row[4] for row in calls] == ["Real"] * len(shift.calls) + ["Missed"] and "Pin hole" in calls[0][1]
    assert len(user.rows(facts.steps)) == len(calls)
    viewer = page.evidence.viewer
    assert viewer.pictures.defect_map.max() == pytest.approx(shift.score, abs=0.01) and viewer.view.heat.isVisible()
    whole = viewer.view.in_view()
    user.press(".")
    assert viewer.view.in_view().width() < whole.width() and viewer.view.in_view().contains(
        *shift.calls[0].golden_box[:2]
    )

    # The export has the same filter, and no formula.
    with save_as("Export", "board.csv").open(encoding="utf-8-sig") as file:
        assert [(row["serial"], row["attempt"]) for row in csv.DictReader(file)] == [("'=1+1", "1"), ("'=1+1", "2")]
    assert "Records in it: 2" in records.notice.text()
    with zipfile.ZipFile(save_as("Export", "boxes.zip")) as boxes:
        assert [name for name in boxes.namelist() if name.endswith(".xml")] == ["Annotations/00000001.xml"]

    # A part of a serial passes for no other board's unasked, and markup stays text.
    user.press("Ctrl+F")
    user.type("<B")
    user.wait(records.message.isVisible)
    user.click("Look within serials")
    user.wait(lambda: listed(user) == [("<b>x", "NG")])
    settle(user)
    assert facts.name.text() == "<b>x" and facts.facts["verified"].text() == "Not yet"
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in records.findChildren(QLabel))
    assert "&lt;b&gt;x" in page.list.model().index(0, 1).data(Qt.ItemDataRole.ToolTipRole)
    html = save_as("Report", "board.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x" in html and "<b>x" not in html and "=1+1" not in html
    assert save_as("Report", "board", "PDF (*.pdf)").with_suffix(".pdf").read_bytes().startswith(b"%PDF")

    # Lot, recipe, verdict and date.
    user.press("Ctrl+Shift+F")
    user.type("l1", filters.lot.lineEdit())
    user.type("widget", filters.recipe.lineEdit())
    user.wait(lambda: len(listed(user)) == 3)
    QTest.keyClick(filters.verdict, Qt.Key.Key_Down)
    settle(user)
    assert listed(user) == [("=1+10", "OK"), ("=1+1", "OK")]
    lines = save_as("Export", "passed.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["serial"] for line in lines] == ["=1+1", "=1+10"]
    enter(user, filters.since, "yesterday")
    assert len(listed(user)) == 2
    enter(user, filters.since, "01/02/2026")
    assert not page.isVisible() and "could be" in records.message.text.text()
    assert not save_as("Export", "unfiltered.csv").exists()
    enter(user, filters.since, "2999-01-01")
    assert records.message.title.text() == "No record fits the filters"

    # The charts, each rate with its counts.
    user.press("Ctrl+Shift+F")
    user.click("Charts")
    settle(user)
    charts, defects = records.charts, 2 * len(shift.calls) + 1
    assert charts.yields.total.text() == "33.3 % (1 of 3)" and " of " in charts.yields.reading.text()
    assert charts.pareto.labels and all(f"of {defects})" in label for label in charts.pareto.labels)
    assert charts.places.total.text() == f"widget · defects: {defects}" and len(charts.places.dots.data)
    assert charts.drift.total.text().endswith("OK boards: 2")
    user.wait(lambda: not user.clipped())
    user.type("=1+10", filters.serial)
    user.wait(lambda: charts.yields.total.text() == "100.0 % (1 of 1)")
    assert charts.pareto.nothing.isVisible() and charts.places.nothing.isVisible()
    assert readers and threading.main_thread() not in readers


def test_a_named_person_verifies_the_ng_of_a_run_without_the_window(user, product, recipe):
    with Station(load_recipe(recipe), mode=Mode.PRODUCTION) as station:
        bad = read_frame(min(product.bad.iterdir()))
        calls = [station.inspect(replace(bad, serial=serial)).calls for serial in ("RX-1", "RX-2")][-1]
    records = open_records(user)
    page, unverified = records.page, records.summary.figures["unverified"]

    def answer(*keys):
        user.press(*keys)
        settle(user)
        return [(each["human_verdict"], each["verified_by"]) for each in user.records()]

    records.filters.verdict.setFocus()
    answer(*["Down"] * 4)
    assert (records.filters.verdict.currentText(), unverified.text()) == ("Unverified NG", "2")
    assert answer("Esc", "X") == [(None, None)] * 2  # not without a name
    user.press("F2")
    user.scan("Shift B")
    assert f"Call 1 of {len(calls)}" in page.evidence.close_up.title.text() and page.evidence.close_up.isVisible()
    user.wait(lambda: not user.clipped())
    assert answer(*"X" * len(calls)) == [(None, None), ("OK", "Shift B")]
    assert ([row[6] for row in user.rows(page.list)], unverified.text()) == (["False call", "Not yet"], "1")
    assert page.facts.facts["verified"].text() == "False call" and len(user.rows(page.facts.steps)) == len(calls)

    assert answer("U")[1][0] is None
    other = next(kind for kind in Kind if kind is not calls[-1].kind)
    assert answer("K", str(list(Kind).index(other) + 1))[1] == ("NG", "Shift B")
    user.activate(user.window)
    assert user.rows(page.evidence.calls)[-1][4] == "Real" and ", called " in user.rows(page.evidence.calls)[-1][1]

    # Neither a scan, nor a key that comes before the next record has opened or under the charts, answers a call.
    page.next_record.trigger()
    page.verifier.undo.trigger()
    answer()
    user.scan("RX-1")
    assert answer("Ctrl+H", "R", "Ctrl+Z", "Ctrl+L", "Esc") == [(None, None), ("NG", "Shift B")]
    assert listed(user) == [("RX-1", "NG")]
    assert answer(*"R" * len(calls)) == [("NG", "Shift B")] * 2


def test_operate_follows_what_is_verified_in_records(on_ng):
    count = len(on_ng.desk.run.shown.inspection.calls)
    open_records(on_ng)
    on_ng.press("F2")
    on_ng.scan("Shift B")
    on_ng.press(*"X" * count)
    settle(on_ng)
    desk = on_ng.go("inspect")
    assert (desk.run.to_verify, desk.verdict.human.text(), desk.verifier.chosen) == (0, "Verified: OK", None)


def test_an_empty_log_then_a_long_one_page_by_page(user):
    records = open_records(user)
    assert records.message.title.text() == "No records yet"
    fill_log(PAGE + 20)
    fill_log(1, Mode.PRODUCTION)
    user.press("F5")
    settle(user)
    assert len(listed(user)) == PAGE and "retention" in records.page.evidence.viewer.message.text.text()
    assert "mixed" in records.summary.captions["yield"].text()
    user.press("Esc", "Ctrl+End")
    settle(user)
    assert [name for name, _ in listed(user)[1:]] == [f"{number}.png" for number in reversed(range(PAGE + 20))]


def test_damaged_evidence_leaves_the_record_and_a_damaged_log_is_named(user, shift):
    with Log() as log:
        evidence_path(log, 4).write_bytes(b"torn")
    records = open_records(user)
    user.press("PgDown")
    settle(user)
    assert records.page.facts.name.text() == "<b>x" and user.rows(records.page.evidence.calls)
    assert "cannot be read" in records.page.evidence.viewer.message.text.text()
    log_path().write_bytes(b"damaged" * 100)
    user.press("F5")
    settle(user)
    assert "log.sqlite" in records.message.text.text() and not records.page.isVisible()


def test_a_full_budget_is_shown_and_so_is_a_board_with_no_copy(user, product, recipe, tmp_path):
    save_settings(load_settings().model_copy(update={"evidence": Retention(budget_gb=1e-6)}))
    file = shutil.copy(min(product.bad.iterdir()), tmp_path)
    with Station(load_recipe(recipe)) as station:
        _, uncopied = (station.inspect(read_frame(Path(file))) for _ in range(2))
    records = open_records(user)
    evidence = records.page.evidence
    assert "over its budget" in records.disk_warning.text() and "keep no pictures" in records.disk_warning.text()
    assert records.disk_warning.isVisible() and evidence.frame.isVisible() and evidence.uncopied.isVisible()
    user.wait(lambda: not user.clipped())
    whole = evidence.frame.in_view()
    user.press("Esc", ",")
    assert evidence.frame.in_view().width() < whole.width()
    assert evidence.frame.in_view().contains(*uncopied.calls[0].box[:2])
    shutil.copy(min(product.good.iterdir()), file)
    save_settings(load_settings().model_copy(update={"evidence": Retention()}))
    user.press("F5")
    settle(user)
    assert "source file has changed" in evidence.viewer.message.text.text() and not evidence.frame.isVisible()
    assert not records.disk_warning.isVisible()


def test_saving_can_be_cancelled_and_replaces_nothing_unasked(user, save_as, monkeypatch, tmp_path):
    fill_log(3)
    records = open_records(user)
    old = tmp_path / "lot.csv"
    old.write_text("old")
    no = QMessageBox.StandardButton.No
    user.in_dialog(lambda: save_as("Export", "lot"), lambda question: question.button(no).click())
    assert old.read_text() == "old"
    save_as("Export", "other", "CSV with semicolons (*.csv)")
    assert (tmp_path / "other.csv").read_text(encoding="utf-8-sig").startswith("id;time;")

    cancelled = threading.Event()
    monkeypatch.setattr("pcb_inspector.gui.records.saving.Log", lambda: cancelled.wait(120) and Log())
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(old), ""))
    user.press("Ctrl+E")
    try:
        assert records.saving.progress.isVisible()
        user.wait(lambda: not user.clipped())  # the row takes some rounds to make room
        user.click("Cancel")
    finally:
        cancelled.set()
    settle(user)
    assert old.read_text() == "old" and sorted(path.name for path in tmp_path.iterdir()) == ["lot.csv", "other.csv"]


def test_pointing_at_a_period_reads_its_counts(user, monkeypatch):
    for day, boards in ((1, 3), (9, 2)):
        monkeypatch.setattr("pcb_inspector.store.log.stamp", lambda day=day: f"2026-03-0{day}T12:00:00.000+00:00")
        fill_log(boards)
    chart = open_records(user).charts.yields
    user.click("Charts")
    settle(user)
    assert chart.reading.text().endswith("(2 of 2)")
    for offset_px in (1, 2):
        QTest.mouseMove(chart.plot.viewport(), QPoint(60 + offset_px, 50))
    user.wait(lambda: chart.reading.text().endswith("(3 of 3)"))
