"""Bad input and failures show plainly, and never as an OK."""

import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel

from pcb_inspector.gui import theme
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.store.log import Log, log_path


def change_log(statement):
    with closing(sqlite3.connect(log_path())) as log:
        log.execute(statement)


def test_an_error_shows_its_reason_and_not_the_previous_board(user, recipe, lot):
    user.set_up(recipe, lot("NG", "ERROR", "OK"))
    user.step()
    user.step()
    assert user.verdict() == "ERROR"
    assert user.desk.viewer.message.text.text() == "The file is empty"
    user.press("2", "]", ".")
    assert not user.desk.viewer.view.isVisible()
    assert not user.desk.verdict.preview.isVisible()
    assert user.rows(user.desk.verdict.calls) == []
    user.step()
    assert user.desk.viewer.view.isVisible()


def test_a_board_that_cannot_be_recorded_stops_the_run_and_is_taken_up_again(user, recipe, lot):
    user.set_up(recipe, lot("OK", "NG", "OK"))
    user.step()
    change_log("CREATE TRIGGER full BEFORE INSERT ON inspections BEGIN SELECT RAISE(ABORT, 'disk is full'); END")
    user.press("F5")
    user.wait(user.desk.fault.isVisible)
    assert "disk is full" in user.desk.fault.text()
    assert not user.desk.status.running
    assert user.counts() == {"OK": 1, "NG": 0, "ERROR": 0}
    assert user.desk.verdict.banner.grab().toImage().pixelColor(12, 12).name() != theme.VERDICT_COLOURS[Verdict.OK]
    change_log("DROP TRIGGER full")
    user.run_to_the_end()
    assert not user.desk.fault.isVisible()
    assert [record["verdict"] for record in user.records()] == ["OK", "NG", "OK"]


def test_a_log_that_cannot_be_opened_stops_the_run(user, recipe, lot):
    log_path().mkdir(parents=True)
    user.set_up(recipe, lot("OK"))
    user.press("F5")
    user.wait(user.desk.fault.isVisible)
    assert "cannot open the log" in user.desk.fault.text()
    assert user.verdict() == "No verdict"


def test_an_unexpected_failure_stops_the_run(user, recipe, lot, monkeypatch):
    monkeypatch.setattr(Log, "record", lambda *_, **__: 1 / 0)
    user.set_up(recipe, lot("OK"))
    user.press("F5")
    user.wait(user.desk.fault.isVisible)
    assert "ZeroDivisionError" in user.desk.fault.text()
    assert user.desk.controls.start.isEnabled()


def test_a_damaged_recipe_does_not_leave_the_old_one_running(on_ng, recipe, tmp_path):
    damaged = shutil.copytree(recipe, tmp_path / "damaged")
    next(damaged.glob("golden*")).write_bytes(b"")
    on_ng.choose("Ctrl+Shift+O", damaged)
    on_ng.wait(on_ng.desk.fault.isVisible)
    assert "cannot read the recipe" in on_ng.desk.fault.text()
    assert on_ng.verdict() == "No verdict"
    assert on_ng.desk.setup.recipes.currentText() == ""
    assert not on_ng.desk.controls.start.isEnabled()


def test_opening_the_folder_does_not_hide_why_the_recipe_failed(user, lot):
    user.desk.open("no such product", lot("OK"), demo=False)
    user.wait(lambda: user.desk.status.origin)
    assert "there is no recipe" in user.desk.fault.text()


def test_a_folder_without_images_is_refused(on_ng, lot):
    on_ng.choose("Ctrl+O", lot(name="empty"))
    on_ng.wait(on_ng.desk.fault.isVisible)
    assert "no JPEG, PNG, BMP or TIFF images" in on_ng.desk.fault.text()
    assert not on_ng.desk.controls.start.isEnabled()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids these names")
def test_names_stay_plain_text_and_do_not_widen_the_window(user, recipe, lot):
    name = "<b>基板 & {0} " + "w" * 150
    folder = lot("NG", name=name)
    (folder / "1.png").rename(folder / f"{name}.png")
    user.set_up(recipe.rename(recipe.with_name("<i>recipe")), folder)
    user.step()
    showing = [label for label in user.window.findChildren(QLabel) if "<" in label.text()]
    assert len(showing) == 3
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}
    row_tip = user.desk.run_panel.table.model().index(0, 1).data(Qt.ItemDataRole.ToolTipRole)
    for tip in (row_tip, user.desk.verdict.banner.subject.toolTip(), user.desk.setup.origin.toolTip()):
        assert name in QTextDocumentFragment.fromHtml(tip).toPlainText()
    assert user.clipped() == []
