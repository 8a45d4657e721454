"""The operator's day: lots, the scanner, verifying, alarms, resuming."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from pcb_inspector.gui.inspect import worker
from pcb_inspector.gui.widgets.layers import box_rect
from pcb_inspector.inspection.values import Kind, Verdict
from pcb_inspector.store.database import stamp
from pcb_inspector.store.log import Log
from pcb_inspector.store.lots import unfinished_lot
from pcb_inspector.store.recipes import recipes_folder
from pcb_inspector.store.search import read_record
from pcb_inspector.store.settings import save_settings, settings_from
from pcb_inspector.store.verification import history


def record(number):
    with Log() as log:
        return read_record(log, number)


def steps(number):
    with Log() as log:
        return [(step.action.value, step.number) for step in history(log, number)]


def scan_board(user, serial):
    count = sum(user.counts().values())
    user.scan(serial)
    user.wait_for_boards(count + 1)
    user.wait(lambda: not user.desk.status.running)


def test_a_day_at_the_station(user, recipe, lot):
    folder = lot("OK", "NG", "ERROR", "NG", "NG", "OK")
    user.set_up(recipe, folder)
    user.open_lot("L-0412")
    desk = user.desk

    # The scanner alone runs it. These serials spell the keys for real, false, undo, go on and the views.
    scan_board(user, "RX-001")
    assert user.verdict() == "OK"
    scan_board(user, "RXUN 123")
    assert user.verdict() == "NG"
    assert desk.viewer.board.isChecked()

    # Each call in turn, beside the golden board.
    calls = desk.run.shown.inspection.calls
    for place, call in enumerate(calls):
        assert f"Call {place + 1} of {len(calls)}" in desk.pane.close_up.title.text()
        for view in (desk.pane.close_up.board, desk.pane.close_up.golden):
            assert view.isVisible()
            assert view.in_view().contains(box_rect(call.golden_box))
            assert view.in_view().height() < desk.viewer.view.in_view().height() / 2
        user.answer("X")
    assert desk.verdict.human.text() == "Verified: OK"
    assert (record(2).verdict, record(2).human_verdict, record(2).verified_by) == ("NG", "OK", "Shift A")

    # On second thoughts, the last one is real, and a short.
    user.answer("U")
    assert (record(2).human_verdict, desk.verifier.chosen) == (None, len(calls) - 1)
    other = next(kind for kind in Kind if kind is not calls[-1].kind)
    user.answer("K", str(list(Kind).index(other) + 1))
    assert (record(2).calls[-1].kind, record(2).calls[-1].call.kind) == (other, calls[-1].kind)
    assert user.rows(desk.run_panel.table)[1] == ["2", "RXUN 123", "NG→NG"]

    # A defect on the board that passed.
    user.click_row(desk.run_panel.table, 0)
    user.press("M")
    canvas = desk.viewer.view.canvas.viewport()
    QTest.mouseMove(canvas, canvas.rect().center() + QPoint(1, 0))
    QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=canvas.rect().center())
    user.answer("4")
    (missed,) = record(1).missed
    assert box_rect(missed.golden_box).contains(desk.viewer.view.in_view().center())
    assert (missed.kind, record(1).verdict, record(1).human_verdict) == (Kind.SHORT, Verdict.OK, Verdict.NG)
    assert user.rows(desk.verdict.calls) == [["", "Short", "", "Missed"]]

    # Three NG in a row.
    for serial in ("RX-003", "RX-004"):
        scan_board(user, serial)
    assert not desk.alarm.isVisible()
    scan_board(user, "RX-005")
    assert "3 NG in a row" in desk.alarm.text.text()
    assert user.clipped() == []
    user.press("A")
    assert not desk.alarm.isVisible()
    assert user.counts() == {"OK": 1, "NG": 3, "ERROR": 1}
    assert desk.counts.cycle.text().endswith(" s")

    # The program ends in mid-lot, and the pictures of the two open boards are gone from the folder.
    for name in ("4.png", "5.png"):
        (folder / name).write_bytes(b"")
    user.restart()
    desk = user.desk
    user.wait(lambda: desk.status.done == 5 and desk.viewer.pictures)
    assert (desk.card.operator.text(), desk.card.lot.text()) == ("Shift A", "L-0412")
    assert user.counts() == {"OK": 1, "NG": 3, "ERROR": 1}
    assert [row[1] for row in user.rows(desk.run_panel.table)] == ["RX-004", "RX-005"]
    user.answer(*"R" * len(desk.run.shown.inspection.calls))
    assert desk.run.shown.name == "RX-004"

    # The first NG comes back mended: a second attempt, which does not better the first-pass yield.
    scan_board(user, "RXUN 123")
    assert (user.verdict(), record(6).attempt) == ("OK", 2)
    assert (desk.counts.yield_share.text(), desk.counts.yield_counts.text()) == ("25.0 %", "1 of 4")

    # The lot does not end unnoticed with a board unverified.
    user.in_dialog(lambda: user.press("Ctrl+E"), lambda _: user.click("Cancel"))
    user.press("V")
    user.wait(lambda: desk.viewer.pictures)
    user.answer(*"R" * len(desk.run.shown.inspection.calls))
    user.press("Ctrl+E")
    user.wait(lambda: desk.status.lot is None and not desk.run.boards)
    assert [(each["lot"], each["verdict"], each["human_verdict"]) for each in user.records()] == [
        ("L-0412", *verdicts)
        for verdicts in [("OK", "NG"), ("NG", "NG"), ("ERROR", None), ("NG", "NG"), ("NG", "NG"), ("OK", None)]
    ]
    with Log() as log:
        assert unfinished_lot(log) is None


def test_a_missed_defect_is_marked_by_keys_alone_and_takes_the_green_away(user, recipe, lot):
    user.set_up(recipe, lot("OK"))
    user.step()
    sight, view = user.desk.pane.sight, user.desk.viewer.view
    user.press("M", "Esc")
    assert (sight.isVisible(), user.lit()) == (False, "OK")

    user.press("M")
    start = sight.place
    user.press(*["Right"] * 5, "Up", "Shift+Up")
    step_px = min(view.in_view().width(), view.in_view().height()) / 25
    aimed = (start.x() + 5 * step_px, start.y() - 1.2 * step_px)
    user.press("+")
    assert view.in_view().center().toTuple() == pytest.approx(aimed)
    user.scan("SN-2")  # its Enter marks nothing, and the keys come back
    user.answer("Return", "4")
    (missed,) = record(1).missed
    assert box_rect(missed.golden_box).center().toTuple() == pytest.approx(aimed, abs=1.5)
    assert (missed.kind, user.verdict(), user.lit()) == (Kind.SHORT, "OK", None)
    user.answer("U")
    assert record(1).missed == ()


def test_a_scanner_that_ends_with_tab_fills_in_the_fields(user, recipe, lot):
    user.set_up(recipe, lot("OK"))
    for key, text in (("F2", "Shift A\tL-1\t"), ("F3", "SN-1\t")):
        user.press(key)
        for character in text:
            user.type(character)
    user.wait_for_boards(1)
    assert [(each["operator"], each["lot"], each["serial"]) for each in user.records()] == [("Shift A", "L-1", "SN-1")]


def test_no_scan_fires_a_command_wherever_the_focus_is(on_ng):
    desk = on_ng.desk
    on_ng.run_to_the_end()
    shown = desk.run.shown
    for place in (desk.setup.recipes, desk.run_panel.table, desk.threshold.slider, desk.viewer.view.canvas, None):
        place.setFocus() if place else QApplication.focusWidget().clearFocus()
        on_ng.scan("rxkmn2h]RX")
        assert "rxkmn2h]RX was not inspected" in desk.card.hint.text()
    on_ng.press("K")
    on_ng.scan("4S")
    on_ng.press("Esc")
    on_ng.activate(on_ng.window)

    on_ng.type("XR")  # a scan that is cut short
    on_ng.wait(lambda: "XR was ignored" in desk.card.hint.text())
    on_ng.type("06")  # a code with ISO 15434's separators, one of which is the demo's key
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_D, Qt.KeyboardModifier.ControlModifier)
    on_ng.scan("")
    on_ng.answer()
    assert (desk.run.shown, desk.threshold.trial, desk.viewer.heatmap.isChecked()) == (shown, None, True)
    assert [steps(number) for number in (1, 3)] == [[], []]


def test_quick_answers_reach_their_own_calls_and_one_too_many_reaches_none(user, recipe, lot):
    user.set_up(recipe, lot("NG", "NG"))
    user.run_to_the_end()
    count = len(user.desk.run.shown.inspection.calls)
    for _ in range(count + 1):
        user.desk.verifier.false.trigger()  # all before the log has answered
    user.answer()
    assert (steps(1), steps(2)) == ([("false", number + 1) for number in range(count)], [])
    user.answer("N", "Ctrl+Z")
    assert (user.desk.run.shown.number, record(1).human_verdict) == (1, None)


def test_an_answer_that_cannot_be_saved_is_asked_again(on_ng):
    with Log() as log, log.writing() as connection:
        connection.execute("CREATE TRIGGER full BEFORE INSERT ON verifications BEGIN SELECT RAISE(ABORT, 'full'); END")
    on_ng.answer("X")
    assert "Not saved" in on_ng.desk.verifier.fault.text()
    assert (on_ng.desk.verifier.chosen, on_ng.desk.run.to_verify) == (0, 1)


def test_a_call_that_a_preview_hides_cannot_be_answered(on_ng):
    on_ng.type_threshold(10)
    on_ng.answer("X")
    assert steps(1) == []
    on_ng.press("Ctrl+R")
    on_ng.answer("X")
    assert steps(1) == [("false", 1)]


def test_a_defect_that_repeats_raises_an_alarm_that_other_workspaces_see(user, recipe, lot):
    save_settings(settings_from({"alarms": {"repeats": 2}}))
    folder = lot("NG", "OK")
    shutil.copy(folder / "1.png", folder / "3.png")
    user.set_up(recipe, folder)
    called = []
    user.desk.attention_changed.connect(called.append)
    user.run_to_the_end()
    assert "2 boards with a defect in one place" in user.desk.alarm.text.text()
    assert called[-1]


@pytest.mark.parametrize("recipe_named", [False, True])
def test_a_lot_resumes_though_its_folder_is_gone(user, recipe, lot, recipe_named):
    user.set_up(recipe, folder := lot("NG"))
    user.open_lot()
    user.step()
    shutil.rmtree(folder)
    user.close_window()
    user.open_window()
    user.desk.open(recipe if recipe_named else None, None, demo=False)
    user.wait(lambda: user.desk.fault.isVisible() and user.desk.viewer.pictures)
    assert "no such file or folder" in user.desk.fault.text()
    assert (user.verdict(), user.desk.run.to_verify) == ("NG", 1)


def test_recounting_a_long_lot_reads_neither_its_boards_nor_other_lots(user, recipe, lot, monkeypatch):
    boards, start, work, counts = 20_000, datetime(2020, 1, 1, tzinfo=UTC), [], worker.counts
    rows = [(stamp(start + timedelta(seconds=10 * number)), "L-1") for number in range(boards)]
    rows += [(stamp(start - timedelta(hours=number)), "earlier") for number in range(5000)]
    with Log() as log, log.writing() as connection:
        connection.executemany(
            """INSERT INTO inspections (time_utc, lot, mode, source, working_folder, threshold, score, verdict,
            elapsed_ms) VALUES (?, ?, 'offline', '', '', 1, 0.5, 'OK', 1)""",
            rows,
        )

    def measured(log, wanted):
        work.clear()
        log._connection.set_progress_handler(lambda: work.append(1), 1)  # counts SQLite's steps, as no clock could
        return counts(log, wanted)

    user.set_up(recipe, lot("NG"))
    user.open_lot()
    user.wait_for_boards(boards)
    monkeypatch.setattr(worker, "counts", measured)
    user.step()
    assert user.desk.counts.yield_counts.text() == f"{boards} of {boards + 1}"
    assert 0 < len(work) < boards


def test_a_scanned_code_selects_its_recipe(user, product):
    shutil.copytree(product.recipe, recipes_folder() / "relay")
    save_settings(settings_from({"codes": {"recipes": "RL-* -> relay"}}))
    user.desk.open(None, None, demo=False)
    user.wait(lambda: user.desk.status.settings.codes.recipes)
    user.scan("RL-0001")
    user.wait(lambda: user.desk.setup.recipes.currentText() == "relay")
