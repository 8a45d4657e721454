"""Errors that nobody expected."""

import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QPushButton

from pcb_inspector.diagnostics import diagnostic_log, keeping_diagnostics
from pcb_inspector.gui.inspect.state import Origin, Way
from pcb_inspector.gui.safety_net import SafetyNet
from pcb_inspector.store.log import Log

pytestmark = pytest.mark.qt_no_exception_capture

FAILING_START = """
import sys
sys.modules["onnxruntime"] = None
from PySide6.QtCore import QTimer, qWarning
from pcb_inspector.cli.main import main
from pcb_inspector.gui.error_dialog import ErrorDialog

def read_and_close(dialog, _):
    print(dialog.consequence.text(), dialog.cause.text())
    qWarning("a word from Qt")
    QTimer.singleShot(0, dialog.close)

ErrorDialog.showEvent = read_and_close
sys.exit(main([]))
"""


def fail():
    raise RuntimeError("<b>a slip")


@pytest.fixture
def net(user):
    net = SafetyNet(user.window)
    with keeping_diagnostics(), net.catching():
        yield net


@pytest.fixture
def watching(user, net, recipe, lot):
    """Production runs, and its last board was OK."""
    user.choose("Ctrl+Shift+O", recipe)
    user.desk.worker.open_origin(Origin(Way.WATCH, str(lot("OK"))))
    user.desk.worker.open_lot("L-1", "Shift A")
    user.desk.worker.start_run()
    user.wait(lambda: user.lit() == "OK")
    return user


def dialogs(user):
    return [dialog for dialog in user.window.findChildren(QDialog) if dialog.isVisible()]


@pytest.mark.parametrize("start", [lambda: QTimer.singleShot(0, fail), lambda: threading.Thread(target=fail).start()])
def test_an_error_on_any_thread_stops_the_line_and_is_told(watching, net, start):
    start()
    watching.wait(lambda: net.dialog.isVisible() and not watching.desk.status.running)
    assert watching.verdict() == "No verdict"
    assert net.dialog.cause.text() == "RuntimeError: <b>a slip"
    assert "Inspection has stopped" in net.dialog.consequence.text()
    assert str(diagnostic_log()) in net.dialog.where.text()
    assert "in fail" in diagnostic_log().read_text("utf-8")
    copy, _, close = net.dialog.findChildren(QPushButton)
    copy.click()
    assert "in fail" in QApplication.clipboard().text()
    close.click()
    assert watching.window.halt_notice.isVisible()
    watching.desk.controls.start.trigger()
    watching.wait(lambda: watching.desk.status.production)
    assert (watching.window.halt_notice.isVisible(), watching.lit()) == (False, None)


def test_a_window_that_can_no_longer_draw_keeps_no_ok_and_raises_no_storm(watching, net, monkeypatch):
    monkeypatch.setattr(watching.desk.verdict, "refresh", lambda *_, **__: fail())
    watching.desk.run.changed.emit()
    watching.wait(lambda: net.dialog.isVisible() and not watching.desk.status.running)
    assert (watching.verdict(), dialogs(watching)) == ("No verdict", [net.dialog])
    net.dialog.close()
    for _ in range(50):
        watching.desk.run.changed.emit()
        QApplication.processEvents()
    assert dialogs(watching) == []
    assert diagnostic_log().read_text("utf-8").count("Traceback") == 1
    monkeypatch.undo()


def test_the_workers_own_failure_gets_the_dialog_and_a_fault_gets_the_log(user, net, recipe, lot, monkeypatch):
    monkeypatch.setattr(Log, "record", lambda *_, **__: fail())
    user.set_up(recipe, lot("OK"))
    user.press("F5")
    user.wait(lambda: net.dialog.isVisible() and user.desk.fault.isVisible())
    assert "a slip" in net.dialog.cause.text()
    net.dialog.close()
    user.desk.worker.open_recipe("no such product")
    user.wait(lambda: "stopped: there is no recipe" in diagnostic_log().read_text("utf-8"))
    assert dialogs(user) == []


def test_a_start_that_fails_says_why_in_a_dialog():
    done = subprocess.run([sys.executable, "-c", FAILING_START], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "The window cannot open" in done.stdout and "onnxruntime" in done.stdout
    assert all(words in diagnostic_log().read_text("utf-8") for words in ("Traceback", "a word from Qt"))
