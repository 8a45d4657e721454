"""Start, stop, step and close, and what they leave in the log."""

import json
import shutil
import signal
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import Qt

from pcb_inspector.cli.main import main as command_line
from pcb_inspector.demo import DEMO_BOARDS
from pcb_inspector.gui.inspect import handover, worker
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import load_recipe, recipes_folder, revise


@pytest.fixture
def gate(monkeypatch):
    """Keeps the worker inside its second board until the test opens the gate."""

    class Gate:
        def __init__(self):
            self.reached, self.opened, self.boards = threading.Event(), threading.Event(), 0

    gate, record = Gate(), Log.record

    def held(*arguments, **options):
        gate.boards += 1
        if gate.boards == 2:
            gate.reached.set()
            assert gate.opened.wait(120)
        return record(*arguments, **options)

    monkeypatch.setattr(Log, "record", held)
    yield gate
    gate.opened.set()


def test_the_window_and_the_command_line_agree(user, recipe, lot, capsys):
    folder = lot("OK", "NG", "ERROR", "NG", "OK")
    user.set_up(recipe, folder)
    user.run_to_the_end()
    command_line(["inspect", str(folder), "--recipe", str(recipe), "--json"])
    printed = [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    assert [line["verdict"] for line in printed] == ["OK", "NG", "ERROR", "NG", "OK"]
    assert user.counts() == {"OK": 2, "NG": 2, "ERROR": 1}
    for row, line in enumerate(printed):
        user.click_row(user.desk.run_panel.table, row)
        assert user.verdict() == line["verdict"]
        boxes = [defect["box"] for defect in line.get("defects", [])]
        assert [list(call.box) for call in user.desk.run.shown.inspection.calls] == boxes
        assert len(user.rows(user.desk.verdict.calls)) == len(boxes)
    records = [(each["source"], each["mode"], each["verdict"], each["score"]) for each in user.records()]
    assert records[:5] == records[5:]


def test_a_board_is_in_the_log_before_the_window_hears_of_it(user, recipe, lot):
    logged = []
    user.desk.worker.recorded.connect(
        lambda board: logged.append((board.number, len(user.records()), board.inspection.pictures)),
        Qt.ConnectionType.DirectConnection,
    )
    user.set_up(recipe, lot("OK", "ERROR", "NG"))
    user.run_to_the_end()
    assert logged == [(1, 1, None), (2, 2, None), (3, 3, None)]


def test_a_quick_replay_is_drawn_in_batches_and_its_first_ng_keeps_the_screen(user, recipe, lot, monkeypatch):
    monkeypatch.setattr(handover, "REST_S", 3600)
    batches = []
    user.desk.worker.handed_over.connect(lambda boards: batches.append([board.number for board in boards]))
    user.set_up(recipe, lot("OK", "OK", "NG", "NG", "OK"))
    user.run_to_the_end()
    assert batches in ([[1], [2, 3], [4, 5]], [[1], [2, 3], [4], [5]])  # the window may be slow to say that it holds
    assert (user.desk.run.shown.number, user.lit(), user.counts()) == (3, "NG", {"OK": 3, "NG": 2, "ERROR": 0})
    assert user.desk.viewer.pictures is user.desk.worker.shelf.get(user.desk.run.shown)


def test_a_revision_saved_by_another_program_judges_from_the_next_start(user, recipe, lot):
    user.set_up(recipe, lot("OK", "OK"))
    user.step()
    revise(load_recipe(recipe), threshold=2)
    user.step()
    assert [(record["revision"], record["threshold"]) for record in user.records()] == [(1, 1), (2, 2)]


def test_step_takes_one_board_and_start_goes_on_from_there(user, recipe, lot):
    user.set_up(recipe, lot("OK", "NG", "OK"))
    user.step()
    assert (user.verdict(), len(user.records())) == ("OK", 1)
    user.run_to_the_end()
    assert user.rows(user.desk.run_panel.table) == [["1", "1.png", "OK"], ["2", "2.png", "NG"], ["3", "3.png", "OK"]]
    assert [record["mode"] for record in user.records()] == ["offline"] * 3
    assert user.desk.controls.badge.text() == "OFFLINE"
    assert not user.desk.controls.step.isEnabled()


def test_running_again_counts_afresh(user, recipe, lot):
    user.set_up(recipe, lot("OK", "NG"))
    user.run_to_the_end()
    user.click("Run again")
    user.wait(lambda: len(user.records()) == 4 and user.desk.run.newest and user.desk.run.newest.number == 2)
    assert user.counts() == {"OK": 1, "NG": 1, "ERROR": 0}


def test_the_window_answers_during_a_board_and_stop_loses_none(user, recipe, lot, gate):
    user.set_up(recipe, lot("OK", "OK", "NG", "OK"))
    user.click("Start")
    user.wait(lambda: gate.reached.is_set() and user.verdict() == "OK")
    whole = user.desk.viewer.view.in_view()
    user.press("+", "Esc")
    assert user.desk.viewer.view.in_view().width() < whole.width()
    assert not user.desk.setup.recipes.isEnabled()
    gate.opened.set()
    user.wait(lambda: not user.desk.status.running)
    assert len(user.records()) == sum(user.counts().values()) == 2
    user.run_to_the_end()
    assert [record["verdict"] for record in user.records()] == ["OK", "OK", "NG", "OK"]


def test_closing_in_mid_run_records_the_board_in_hand_and_no_more(user, recipe, lot, gate, monkeypatch):
    user.set_up(recipe, lot(*["OK"] * 6))
    user.press("F5")
    user.wait(gate.reached.is_set)
    thread, wait = user.desk.worker, user.desk.worker.wait
    monkeypatch.setattr(thread, "wait", lambda: (gate.opened.set(), wait()))
    user.press("Ctrl+Q")
    assert thread.isFinished()
    assert not user.window.isVisible()
    assert len(user.records()) == 2


def test_a_recipe_taught_meanwhile_can_be_chosen_from_the_list(user, product):
    shutil.copytree(product.recipe, recipes_folder() / "new product")
    user.press("Ctrl+L")
    popup = user.desk.setup.recipes.view()
    popup.setCurrentIndex(popup.model().index(0, 0))
    user.press("Return")
    user.wait(lambda: user.desk.status.recipe)
    assert user.desk.setup.recipes.currentText() == "new product"
    assert user.desk.viewer.message.title.text() == "Choose the boards"


def test_the_empty_window_offers_the_demo(user, lot, monkeypatch):
    monkeypatch.setattr(worker, "DEMO_PAUSE_S", 0)
    assert not user.desk.controls.start.isEnabled()
    user.click("Run the demo")
    user.wait(lambda: user.desk.status.finished and not user.desk.status.running)
    assert user.desk.controls.badge.text() == "DEMO"
    assert [record["mode"] for record in user.records()] == ["demo"] * len(FolderSource([DEMO_BOARDS]).images)
    assert {record["verdict"] for record in user.records()} == {"OK", "NG"}

    user.choose("Ctrl+O", lot("ERROR"))
    user.wait(lambda: user.desk.status.total == 1)
    user.step()
    assert (user.desk.controls.badge.text(), user.records()[-1]["mode"]) == ("OFFLINE", "offline")
    assert user.desk.run.holding


def test_the_empty_window_leads_to_the_wizard(user):
    user.click("Teach a new product…")
    assert user.window.shown is user.window.setup
    assert user.window.setup.wizard.isVisible()


def test_the_demos_pause_does_not_delay_stop(user, monkeypatch):
    monkeypatch.setattr(worker, "DEMO_PAUSE_S", 3600)
    user.press("Ctrl+D")
    user.wait(lambda: user.desk.status.done)
    user.click("Stop")
    user.wait(lambda: not user.desk.status.running)
    assert len(user.records()) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send an interrupt to one process")
def test_the_program_opens_the_demo_and_ends_cleanly_on_an_interrupt(user):
    Log().close()
    command = [sys.executable, "-c", "from pcb_inspector.cli.main import main; raise SystemExit(main(['demo']))"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as program:
        try:
            user.wait(lambda: user.records() or program.poll() is not None)
            program.send_signal(signal.SIGINT)
            errors = program.communicate(timeout=120)[1]
        finally:
            program.kill()
    assert program.returncode == 0, errors
    assert "Traceback" not in errors


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_explained(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert command_line([]) == 2
    assert "no display" in capsys.readouterr().err
