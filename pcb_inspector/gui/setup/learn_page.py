"""Learning from the calls that operators have verified. It happens only when it is asked for."""

import cv2
import numpy as np
from PySide6.QtGui import QColor

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.canvas import ShapeCanvas
from pcb_inspector.gui.setup.draft import Draft
from pcb_inspector.gui.setup.facts import cost_words
from pcb_inspector.gui.setup.figure import Figure
from pcb_inspector.gui.setup.page import Page, evenly, holder
from pcb_inspector.gui.setup.shapes import Shape, rectangle
from pcb_inspector.gui.widgets.controls import Label, action, column
from pcb_inspector.gui.widgets.job import Job, JobBar, Progress
from pcb_inspector.gui.widgets.message_page import MessagePage
from pcb_inspector.inspection.geometry import window_of
from pcb_inspector.inspection.values import CELL_PX, Image, Reference
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.teaching.cost import Cost, cost_of
from pcb_inspector.teaching.learn import Lesson, learn

_TINT = 0.55


class LearnPage(Page):
    def __init__(self, draft: Draft, device: Device) -> None:
        super().__init__(draft)
        self.job = Job(self)
        self.lesson: Lesson | None = None
        self._device = device
        self._holds_for: Recipe | None = None  # the draft that the lesson, or the learning under way, belongs to
        self.learn = action(self, self.tr("Learn from verified calls"), "L", self._learn, "school-outline")
        self.forget = action(self, self.tr("Forget what was learned"), "", self._forget, "eraser")
        self.message = MessagePage()
        self.boards = Figure(self.tr("Verified boards"))
        self.false_calls = Figure(self.tr("False calls that stop"))
        self.defects = Figure(self.tr("Confirmed defects still found"))
        self.dulled = Figure(self.tr("Less sensitive"))
        self._figures = holder(evenly(self.boards, self.false_calls, self.defects, self.dulled))
        self.view, self.cost = ShapeCanvas(), Label(role="note", wrap=True)
        self._learned = holder(column(self.view, self.cost, grow=self.view))
        body = evenly(self._learned, self.message)
        self.setLayout(column(self._figures, body, JobBar(self.job), grow=body))
        self.job.busy_changed.connect(self.refresh)
        draft.changed.connect(self._drop_outdated)

    def show_recipe(self, recipe: Recipe) -> None:
        self.learn.setEnabled(not self.job.busy)
        self._figures.setVisible(bool(self.lesson and self.lesson.boards))
        offers = (self.learn, self.forget) if recipe.reference.learned else (self.learn,)
        self.message.say(theme.icon("school-outline", theme.MUTED), *self._words(), offers)
        self._show_cost(recipe)

    def _show_cost(self, recipe: Recipe) -> None:
        cost, learned = cost_of(recipe), recipe.reference.learned
        self.dulled.show_figure(self.tr("{0:.1%}").format(cost.dulled_share), self.tr("of the board, to faint defects"))
        self._learned.setVisible(learned is not None)
        if learned:
            self.view.set_picture(_picture_of(recipe.reference, cost))
            corners = ((variant.box[:2], variant.box[2:]) for variant in learned.variants)
            self.view.show_shapes((), backdrop=[Shape(rectangle(*two), theme.TEXT) for two in corners])
            legend = [
                *[self.tr("The less sensitive places are amber.")] * bool(cost.dulled_share),
                *[self.tr("Each learned look is framed: zoom in, and see that none is a defect.")]
                * bool(cost.variants),
            ]
            harmless = self.tr("Only marks below the threshold are excused.")
            self.cost.setText(" ".join((*cost_words(recipe, cost), *legend)) or harmless)

    def _words(self) -> tuple[str, str]:
        if self.job.busy:
            return self.tr("Learning…"), ""
        if self.lesson is None:
            return self.tr("Stop false calls from recurring"), self.tr(
                "The recipe can learn the places that operators have verified as false calls, while the defects that "
                "they confirmed stay found.\nIt never learns by itself, and nothing is in force until you save it."
            )
        if self.lesson.changes_anything:
            return self.tr("Learned, but not yet saved"), self.tr(
                "These counts are of the boards that it learned from. Replay it on all stored boards, then save it."
            )
        if not self.lesson.boards:
            return self.tr("There is nothing to learn from yet"), self.tr(
                "Under Operate, answer each call of an NG board as real or false. Then come back here."
            )
        return self.tr("Nothing new was learned"), self.tr(
            "No verified false call is left that can be stopped without putting a confirmed defect at risk."
        )

    def _learn(self) -> None:
        recipe, device = self.draft.recipe, self._device
        if recipe is None:
            return

        def work(progress: Progress) -> Lesson:
            with Log() as log:
                return learn(recipe, log, device=device, progress=progress.of_stage)

        self.lesson, self._holds_for = None, recipe
        self.job.start(work, self._adopt)

    def _adopt(self, lesson: Lesson) -> None:
        if lesson.changes_anything:
            self.draft.change(learned=lesson.draft.reference.learned)
        self.lesson, self._holds_for = lesson, self.draft.recipe
        self.boards.show_count(lesson.boards, self.tr("{0} skipped").format(lesson.skipped))
        stopped = lesson.false_calls - lesson.false_calls_left
        self.false_calls.show_count(stopped, self.tr("of {0}").format(lesson.false_calls))
        all_found = lesson.defects_found == lesson.defects
        self.defects.show_count(lesson.defects_found, self.tr("of {0}").format(lesson.defects), fine=all_found)
        self.refresh()

    def _forget(self) -> None:
        self.draft.change(learned=None)

    def _drop_outdated(self) -> None:
        """What is learned at one threshold, or with other areas, was not checked against the defects at this one."""
        if self._holds_for is not None and self._holds_for is not self.draft.recipe:
            self.job.cancel()
            self.lesson = self._holds_for = None
            self.refresh()


def _picture_of(reference: Reference, cost: Cost) -> Image:
    """The golden image, tinted where it is less sensitive, with each variant in its place."""
    golden, tint = reference.golden, QColor(theme.WARNING)
    amber = np.full_like(golden, (tint.blue(), tint.green(), tint.red()))
    dulled = cv2.resize(cost.dulled.view(np.uint8), None, None, CELL_PX, CELL_PX, cv2.INTER_NEAREST)
    picture = cv2.copyTo(cv2.addWeighted(golden, 1 - _TINT, amber, _TINT, 0), dulled, golden.copy())
    for variant in reference.learned.variants if reference.learned else ():
        picture[window_of(variant.box)] = variant.pixels
    return picture
