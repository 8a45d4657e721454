"""The real window, and a user who works it by keys and clicks."""

import gc
import os
import shutil
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel

from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect import run
from pcb_inspector.gui.inspect.scanner import Scanner
from pcb_inspector.gui.main_window import MainWindow
from pcb_inspector.gui.theme import apply_theme
from pcb_inspector.gui.widgets.controls import ShortenedLabel
from pcb_inspector.store.log import log_path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

PATIENCE_MS = 120_000  # only bounds a hang


def _face(text):
    return text.replace("&", "").removesuffix("…")


def whole(picture, halvings=0):
    """All the pixels of one of an exhibit's pictures."""
    return picture.part((0, 0, *picture.size(halvings)), halvings)


class User:
    def __init__(self, qtbot, monkeypatch):
        self._qtbot, self._monkeypatch = qtbot, monkeypatch
        self.open_window()

    def open_window(self):
        self.window = MainWindow()
        self.desk = self.window.inspect
        with self._qtbot.waitActive(self.window):
            self.window.show()
            self.window.activateWindow()

    def close_window(self):
        self.window.close()
        assert self.desk.worker.isFinished()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()  # or the next window's worker might collect this one's remains, on the wrong thread

    def restart(self):
        """Starts the program again, as it starts from the menu."""
        self.close_window()
        self.open_window()
        self.desk.open(None, None, demo=False)

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self._keyboard(), QKeySequence(key))
            # A person is slower than a scanner.
            self.wait(lambda: not any(scanner.listening for scanner in self.window.findChildren(Scanner)))

    def scan(self, text):
        for key in (*text, Qt.Key.Key_Return):
            QTest.keyClick(self._keyboard(), key)

    def _keyboard(self):
        popup = QApplication.activePopupWidget()
        return (popup and (popup.focusWidget() or popup)) or QApplication.focusWidget() or self.window

    def type(self, text, field=None):
        """Replaces what the field holds. Without one, types where the focus is."""
        if field:
            field.setFocus()
            field.selectAll()
        QTest.keyClicks(field or QApplication.focusWidget(), text)

    def click(self, text):
        """The visible button with this text, in the open dialog if there is one."""
        buttons = (QApplication.activeModalWidget() or self.window).findChildren(QAbstractButton)
        found = [button for button in buttons if button.isVisible() and _face(button.text()) == _face(text)]
        assert found, f"no button {text!r} in view"
        place = found[0].rect().center()
        place.setX(min(place.x(), 10))  # a check box answers only on its box and its text
        QTest.mouseClick(found[0], Qt.MouseButton.LeftButton, pos=place)

    def go(self, name):
        """Goes to "inspect", "setup", "review" or "records" by the rail, and returns that workspace."""
        self.click({"inspect": "Operate"}.get(name, name.title()))
        return getattr(self.window, name)

    def in_dialog(self, opening, answer):
        """Calls `opening`, and `answer(dialog)` in the modal dialog that it opens. `answer` has to close it."""
        outcome = []

        def look():
            if dialog := QApplication.activeModalWidget():
                watch.stop()
                try:
                    self.activate(dialog)
                    answer(dialog)
                    outcome.append(None)
                except BaseException as error:
                    outcome.append(error)
                    dialog.close()

        watch = QTimer(interval=10)
        watch.timeout.connect(look)
        watch.start()
        opening()
        self.wait(lambda: outcome)
        if outcome[0]:
            raise outcome[0]
        self.activate(self.window)

    def activate(self, window):
        window.activateWindow()
        self.wait(lambda: QApplication.activeWindow() is window)

    def clipped(self, size=(1366, 690)):
        """What does not fit; by default on a 1366 x 768 screen, less its title bar and task bar."""
        self.window.resize(*size)
        QTest.qWait(1)
        self.window.grab()  # lays everything out
        shown = self.window.shown
        if not self.window.rect().contains(shown.mapTo(self.window, shown.rect().bottomRight())):
            return [f"the workspace needs {shown.minimumSizeHint()}"]
        labels = [label for label in shown.findChildren(QLabel) if not isinstance(label, ShortenedLabel)]
        lines = [label for label in labels if not label.wordWrap()] + shown.findChildren(QAbstractButton)
        narrow = [part for part in lines if part.width() < part.sizeHint().width()]
        low = [label for label in labels if label.wordWrap() and label.height() < label.heightForWidth(label.width())]
        return [part.text() for part in narrow + low if part.isVisible() and part.text()]

    def click_row(self, table, row):
        place = table.visualRect(table.model().index(row, 1)).center()
        QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)

    def choose(self, keys, folder):
        """Answers the system's folder dialog, which a test cannot reach."""
        self._monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
        self.press(keys)

    def set_up(self, recipe, folder):
        self.choose("Ctrl+Shift+O", recipe)
        self.choose("Ctrl+O", folder)
        self.wait(lambda: self.desk.status.ready and self.desk.status.origin.place == str(folder))

    def use_camera(self, recipe, camera_id):
        self.choose("Ctrl+Shift+O", recipe)

        def answer(dialog):
            self.type(camera_id, dialog.chooser.camera_id)
            self.click("Use this camera")

        self.in_dialog(self.desk.setup.camera.trigger, answer)
        self.wait(lambda: self.desk.status.ready)

    def open_lot(self, name="L-1"):
        self.press("F2")
        self.scan("Shift A")
        self.scan(name)
        self.wait(lambda: self.desk.status.lot)

    def answer(self, *keys):
        self.press(*keys)
        self.wait(lambda: not self.desk.verifier.job.busy)

    def wait_for_boards(self, count):
        self.wait(lambda: sum(self.counts().values()) == count)
        assert self.desk.counts.triggers.text() == str(count)

    def step(self):
        done = self.desk.status.done
        self.press("Space")
        self.wait(lambda: self.desk.status.done > done and not self.desk.status.running)

    def run_to_the_end(self):
        self.press("F5")
        self.wait(lambda: self.desk.status.finished and not self.desk.status.running)

    def type_threshold(self, threshold):
        number = self.desk.threshold.number
        number.setFocus()
        number.selectAll()
        QTest.keyClicks(number, number.textFromValue(threshold))
        self.press("Return")

    def verdict(self):
        return self.desk.verdict.banner.word.text()

    def lit(self):
        """The verdict whose colour fills the banner, if any."""
        colour = self.desk.verdict.banner.grab().toImage().pixelColor(12, 12).name()
        return next((verdict.value for verdict, its in theme.VERDICT_COLOURS.items() if its == colour), None)

    def counts(self):
        return {verdict.value: int(figure.text()) for verdict, figure in self.desk.counts.figures.items()}

    def rows(self, table):
        model = table.model()
        columns = range(model.columnCount())
        return [[model.index(row, column).data() for column in columns] for row in range(model.rowCount())]

    def picture(self):
        """The board view as it is drawn, in RGB."""
        image = self.desk.viewer.view.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]

    def records(self):
        with closing(sqlite3.connect(log_path())) as log:
            log.row_factory = sqlite3.Row
            return [dict(row) for row in log.execute("SELECT * FROM inspections ORDER BY id")]


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme(qapp)


@pytest.fixture
def show(themed, qtbot):
    """Shows one widget, without the window round it."""

    def show(widget):
        qtbot.addWidget(widget)
        with qtbot.waitActive(widget):
            widget.show()
            widget.activateWindow()
        return widget

    return show


@pytest.fixture
def user(themed, qtbot, monkeypatch):
    monkeypatch.setattr(run, "REACTION_S", 0)  # this user sees a board the moment that it appears
    threads = set(threading.enumerate())
    user = User(qtbot, monkeypatch)
    yield user
    user.close_window()
    # Python keeps a dummy for the finished worker, and the inspection's pool lives as long as the process.
    started = set(threading.enumerate()) - threads
    assert not [thread for thread in started if not thread.name.startswith(("Dummy", "inspection", "png"))]


@pytest.fixture
def recipe(product, tmp_path):
    return shutil.copytree(product.recipe, tmp_path / "widget")


@pytest.fixture
def lot(product, tmp_path):
    """Makes a folder whose boards deserve these verdicts, in this order."""

    def make(*verdicts, name="lot"):
        folder = tmp_path / name
        folder.mkdir()
        stock = {"OK": sorted(product.good.glob("*.png")), "NG": sorted(product.bad.glob("*.png"))}
        for index, verdict in enumerate(verdicts):
            content = b"" if verdict == "ERROR" else stock[verdict][index % len(stock[verdict])].read_bytes()
            (folder / f"{index + 1}.png").write_bytes(content)
        return folder

    return make


@pytest.fixture
def on_ng(user, recipe, lot):
    """A user who looks at an NG board, with an OK and another NG to come."""
    user.set_up(recipe, lot("NG", "OK", "NG"))
    user.step()
    assert user.verdict() == "NG"
    return user
