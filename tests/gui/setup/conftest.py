"""An engineer at the Setup workspace."""

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.station import Station
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import load_recipe
from pcb_inspector.store.verification import verify_call

LEFT = Qt.MouseButton.LeftButton


class Pen:
    """The mouse on a pyqtgraph view, at places given in that view's own coordinates."""

    def __init__(self, view, plane):
        self._view, self._plane = view, plane

    def at(self, place):
        self._view.grab()  # lays it out
        return self._view.mapFromScene(self._plane.mapViewToScene(QPointF(*place)))

    def click(self, *places, button=LEFT):
        for place in places:
            QTest.mouseClick(self._view.viewport(), button, pos=self.at(place))

    def double_click(self, place):
        QTest.mouseDClick(self._view.viewport(), LEFT, pos=self.at(place))

    def drag(self, start, end):
        viewport, first, last = self._view.viewport(), self.at(start), self.at(end)
        QTest.mousePress(viewport, LEFT, pos=first)
        for point in ((first + last) / 2, last):
            QTest.mouseMove(viewport, point, delay=15)  # pyqtgraph drops moves that come faster
        QTest.mouseRelease(viewport, LEFT, pos=last)


class Engineer:
    def __init__(self, user, monkeypatch):
        self.user, self._monkeypatch = user, monkeypatch
        self.setup = user.go("setup")
        self.pages, self.wizard, self.draft = self.setup.pages, self.setup.wizard, self.setup.draft

    def open(self, recipe):
        self.user.choose("Ctrl+Shift+O", recipe)
        self.user.wait(lambda: self.draft.opened and self.draft.opened.folder == recipe)

    def tab(self, title):
        tabs = self.pages.tabs
        index = [tabs.tabText(index) for index in range(tabs.count())].index(title)
        QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect(index).center())

    def enter(self, text, field=None):
        self.user.type(text, field)
        self.user.press("Return")

    def fill(self, *texts):
        """An answer for `in_dialog`: types these into the dialog's fields, then presses Return."""

        def answer(dialog):
            for field, text in zip(dialog.fields, texts, strict=False):
                self.user.type(text, field)
            self.user.press("Return")
            assert not dialog.isVisible(), dialog.problem.text()

        return answer

    def answer(self, opening, *texts):
        """`opening` is a button's text."""
        self.user.in_dialog(lambda: self.user.click(opening), self.fill(*texts))

    def confirm(self, opening, verb):
        self.user.in_dialog(lambda: self.user.click(opening), lambda _: self.user.click(verb))

    def save(self, why):
        revision = self.draft.saved.revision
        self.user.in_dialog(lambda: self.user.press("Ctrl+S"), self.fill("Process engineering", why))
        self.user.wait(lambda: self.draft.saved.revision > revision)

    def will_choose_file(self, file):
        """Answers the system's file dialogs, which a test cannot reach."""
        for dialog in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(file), ""))

    def tune_on(self, good, bad):
        tune = self.pages.tune
        self.tab("Tune")
        self.user.choose("G", good)
        self.user.choose("B", bad)
        boards = len({*FolderSource([good, bad]).images})
        self.user.wait(lambda: len(tune.trials) == boards and not tune.boards.job.busy)

    def counts(self):
        tuning = self.pages.tune.tuning
        return [figure.number.text() for figure in (tuning.escapes, tuning.false_calls, tuning.hidden)]

    def give_boards(self, name, folder):
        self.user.press("Ctrl+N")
        self.user.type(name)
        self.user.choose("Ctrl+O", folder)
        self.user.wait(self.wizard.next.isEnabled)

    def go_to_teaching(self):
        self.user.click("Next")
        self.user.wait(lambda: self.wizard.steps.currentIndex() == 1)
        self.user.press("Alt+Right", "Alt+Right", "Alt+Right")
        self.user.click("Quick: no training, and done in seconds")

    def notice(self):
        return (self.wizard if self.wizard.isVisible() else self.setup).notice.label.text()


@pytest.fixture
def engineer(user, monkeypatch):
    return Engineer(user, monkeypatch)


@pytest.fixture(scope="session")
def pen_on():
    return Pen


@pytest.fixture
def stamped(product, tmp_path):
    """A folder of good boards that bear a harmless dot which teaching never saw."""
    (folder := tmp_path / "stamped").mkdir()
    board = cv2.imread(str(sorted(product.good.iterdir())[0]))
    cv2.circle(board, (board.shape[1] // 2, board.shape[0] // 2), 5, (20, 20, 200), -1)
    for number in range(2):
        noise = np.random.default_rng(number).integers(0, 3, board.shape, np.uint8)
        cv2.imwrite(str(folder / f"stamped_{number}.png"), cv2.add(board, noise))
    return folder


@pytest.fixture(scope="session")
def shift():
    """What the line leaves in the log: these boards inspected, and each call answered."""

    def work(recipe, good, bad):
        with Station(load_recipe(recipe)) as station, Log() as log:
            for folder, real in ((good, False), (bad, True)):
                for inspection in station.run(FolderSource([folder]).frames()):
                    for number in range(1, len(inspection.calls) + 1):
                        verify_call(log, inspection.record_id, number, real=real, who="Shift A")

    return work
