"""From good boards to a new product's recipe, step by step."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.setup.boards_step import BoardsStep
from pcb_inspector.gui.setup.editor import MarksEditor
from pcb_inspector.gui.setup.marks import Marks
from pcb_inspector.gui.setup.notice import Notice
from pcb_inspector.gui.setup.pin import unlocked
from pcb_inspector.gui.setup.teach_step import TeachStep
from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, button, column, confirmed, row
from pcb_inspector.gui.widgets.job import Job, JobBar, Progress, explained
from pcb_inspector.inspection.values import CameraSettings, Frame
from pcb_inspector.line.identity import identified
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.store.recipes import Recipe, named_recipe
from pcb_inspector.store.revisions import latest_revision
from pcb_inspector.store.settings import load_settings
from pcb_inspector.teach_child import teach_in_child
from pcb_inspector.teaching.first_look import FirstLook, first_look
from pcb_inspector.teaching.markup import Markup
from pcb_inspector.teaching.order import Order

_BOARDS, _OUTLINE, _AREAS, _SCALE, _TEACH = range(5)


class Wizard(QWidget):
    taught = Signal(Recipe)
    left = Signal()

    def __init__(self, device: Device) -> None:
        super().__init__()
        self.look: FirstLook | None = None
        self.recipe: Recipe | None = None  # once it is taught
        self._device = device
        self._anew: Path | None = None
        self._old_scale: float | None = None
        self._looked_at: list[Path] = []
        self._looking, self.teaching = Job(self), Job(self)
        self.boards, self.editor, self.teach = BoardsStep(), MarksEditor(), TeachStep(self.teaching)
        self.title, self.notice = Label(role="title"), Notice()
        self.steps = QTabBar(expanding=False, usesScrollButtons=False)
        names = (self.tr("Good boards"), self.tr("Outline"), self.tr("Areas"), self.tr("Scale"), self.tr("Teach"))
        for number, name in enumerate(names, 1):
            self.steps.addTab(f"{number}  {name}")
        self.leave = action(self, self.tr("Leave the wizard"), "", self._leave, "close")
        self.back = action(self, self.tr("Back"), "Alt+Left", self._go_back, "arrow-left")
        self.next = action(self, self.tr("Next"), "Alt+Right; Ctrl+Return", self._go_on, "arrow-right")
        self._pages = QStackedWidget()
        for page in (self.boards, self.editor, self.teach):
            self._pages.addWidget(page)
        looking = JobBar(self._looking)
        looking.setFixedWidth(360)
        foot = row(button(self.leave, "quiet"), STRETCH, looking, button(self.back), button(self.next, "primary"))
        self.setLayout(column(row(self.title, STRETCH, self.steps), self.notice, self._pages, foot, grow=self._pages))
        self.steps.currentChanged.connect(self._show_step)
        self.boards.changed.connect(self._offer)
        for part in (self.boards, self.teach, self._looking, self.teaching):
            part.failed.connect(self.notice.warn)
        self._looking.busy_changed.connect(self._offer)
        self.teaching.busy_changed.connect(self._show_teaching)

    def start(self, who: str, anew: Recipe | None = None) -> None:
        self.look = self.recipe = None
        self._anew, self._looked_at = anew.folder if anew else None, []
        self._old_scale = anew.mm_per_px if anew else None
        self.title.setText(self.tr("Teach anew") if anew else self.tr("New product"))
        self.boards.start(anew.name if anew else None, anew.camera if anew else CameraSettings())
        self.teach.start(who)
        self.steps.setCurrentIndex(_BOARDS)
        self._show_step(_BOARDS)

    def may_leave(self) -> bool:
        if not self.boards.paths or self.recipe:
            return True
        return confirmed(self, self.tr("Leave without teaching? What you have drawn is lost."), self.tr("Leave"))

    def _offer(self) -> None:
        step, busy, done = self.steps.currentIndex(), self._looking.busy or self.teaching.busy, self.recipe is not None
        is_looked_at = self.look is not None and self.boards.paths == self._looked_at
        for index in range(self.steps.count()):
            self.steps.setTabEnabled(index, index == step or (is_looked_at and not busy and not done))
        last = self.tr("Finish") if done else self.tr("Teach")
        self.next.setText(last if step == _TEACH else self.tr("Next"))
        self.next.setEnabled(not busy and bool(self.boards.paths))
        self.back.setEnabled(step != _BOARDS and not busy and not done)
        self.leave.setEnabled(not self.teaching.busy)

    def _show_step(self, step: int) -> None:
        self.notice.clear()
        panels = {_OUTLINE: self.editor.outline, _AREAS: self.editor.areas, _SCALE: self.editor.scale}
        if step in panels:
            self.editor.show_panel(panels[step])
        if step == _SCALE and self._old_scale and self.editor.marks.mm_per_px == self._old_scale:
            self.notice.tell(self.tr("This is the scale in force. If the camera has moved, mark a distance again."))
        if step == _TEACH and self.look:
            self.teach.show_plan(self.boards.name.text().strip(), self.look, self.editor.marks, anew=self._exists())
        page = self.editor if step in panels else self.teach if step == _TEACH else self.boards
        self._pages.setCurrentWidget(page)
        page.setFocus()
        self._offer()

    def _go_back(self) -> None:
        self.steps.setCurrentIndex(self.steps.currentIndex() - 1)

    def _go_on(self) -> None:
        self.setFocus()  # enters a number or a name that is only typed
        step = self.steps.currentIndex()
        if self.recipe:
            self.left.emit()
        elif (folder := self._target()) is None:
            return
        elif step == _TEACH:
            self._teach(folder)
        elif self.boards.paths != self._looked_at:
            paths, words = list(self.boards.paths), self.tr("Aligning the boards…")
            self._looking.start(lambda progress: _look_at(paths, progress, words), lambda look: self._take(paths, look))
        else:
            self.steps.setCurrentIndex(step + 1)

    def _target(self) -> Path | None:
        """None, with the reason shown, when the name will not do."""
        try:
            return self._anew or named_recipe(self.boards.name.text())
        except InspectorError as error:
            self.steps.setCurrentIndex(_BOARDS)
            self.boards.name.setFocus()
            self.notice.warn(explained(error))
            return None

    def _exists(self) -> bool:
        with suppress(InspectorError):  # the name is checked before teaching
            return latest_revision(self._anew or named_recipe(self.boards.name.text())) > 0
        return False

    def _take(self, paths: list[Path], look: FirstLook) -> None:
        if paths != self.boards.paths:
            return
        marks = self.editor.marks if self.look else Marks(mm_per_px=self._old_scale)
        # Each board lies a little differently, so what was drawn holds only on the picture that it was drawn on.
        drawn_on = self.look if self.look and self.look.source in look.boards else look
        kept = marks if drawn_on is self.look else Marks(mm_per_px=marks.mm_per_px)
        self.look, self._looked_at = replace(drawn_on, boards=look.boards, left_out=look.left_out), paths
        self.editor.show_board(drawn_on.picture, drawn_on.outline, kept)
        self.boards.show_unusable({each.source: each.reason for each in look.left_out})
        self._offer()
        self.steps.setCurrentIndex(_OUTLINE)
        if kept != marks:
            self.notice.warn(self.tr("The picture that you drew on is no longer among the boards. Draw again."))
        elif look.left_out:
            words = self.tr("Pictures that cannot be used, and are left out: {0}. The last step says why.")
            self.notice.warn(words.format(len(look.left_out)))

    def _teach(self, folder: Path) -> None:
        if self.look is None or not self._may_teach(folder):
            return
        marks, paths, choices = self.editor.marks, list(self.boards.paths), self.teach
        markup = Markup(marks.outline, marks.areas, drawn_on=self.look.source)
        order = Order(
            folder,
            quick=choices.quick.isChecked(),
            model=choices.model,
            markup=markup if markup.has_drawings else None,
            mm_per_px=marks.mm_per_px,
            camera=self.boards.camera,
            who=choices.who.text().strip() or None,
            why=choices.why.text().strip(),
            device=self._device,
        )
        self.notice.clear()
        self.teaching.start(lambda progress: _teach(paths, order, progress), self._show_taught)

    def _may_teach(self, folder: Path) -> bool:
        question = self.tr("{0} has a recipe already. Put a newly taught revision of it in force?").format(folder.name)
        if self._anew is None and self._exists() and not confirmed(self, question, self.tr("Teach anew")):
            return False
        return unlocked(self)

    def _show_teaching(self, busy: bool) -> None:
        self.teach.setCurrentWidget(self.teach.working if busy else self.teach.options)
        self._offer()

    def _show_taught(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.teach.show_result(recipe)
        self._offer()
        self.taught.emit(recipe)

    def _leave(self) -> None:
        if self.may_leave():
            self._looking.cancel()
            self.left.emit()


def _look_at(paths: list[Path], progress: Progress, words: str) -> FirstLook:
    def frames() -> Iterator[Frame]:
        for done, path in enumerate(paths):
            progress(done, len(paths), words)
            yield read_frame(path)

    return first_look(identified(frames(), load_settings().codes))


def _teach(paths: list[Path], order: Order, progress: Progress) -> Recipe:
    def report(stage: str, share: float) -> None:
        if share == 1:  # it is saved next, so a later Cancel must not hide the recipe
            progress.cancellable = False
        progress.of_stage(stage, share)

    return teach_in_child(paths, order, report)
