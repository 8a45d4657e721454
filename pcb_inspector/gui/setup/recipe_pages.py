"""The pages that show the draft as a whole, its marks, and its camera settings."""

from PySide6.QtCore import Signal

from pcb_inspector.gui.setup.camera_feed import CameraFeed
from pcb_inspector.gui.setup.draft import Draft
from pcb_inspector.gui.setup.editor import MarksEditor
from pcb_inspector.gui.setup.facts import RecipeSheet
from pcb_inspector.gui.setup.marks import Marks, MarksView
from pcb_inspector.gui.setup.page import SIDE_PX, Page
from pcb_inspector.gui.widgets.controls import ShortenedLabel, action, button, column, panel, row
from pcb_inspector.store.recipes import Recipe


class SummaryPage(Page):
    teaching_wanted = Signal()

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.view = MarksView()
        self.name = ShortenedLabel(role="title")
        self.sheet = RecipeSheet()
        self.teach_anew = action(self, self.tr("Teach anew…"), "", self.teaching_wanted.emit, "school-outline")
        side = panel(column(self.name, self.sheet, button(self.teach_anew, wide=True), grow=self.sheet))
        side.setFixedWidth(SIDE_PX)
        self.setLayout(row(self.view, side, grow=self.view))

    def show_recipe(self, recipe: Recipe) -> None:
        reference = recipe.reference
        self.name.set_text(recipe.name)
        self.sheet.show_recipe(recipe)
        self.view.show_marks(reference.golden, reference.outline or self.draft.found_outline, reference.areas)


class MarksPage(Page):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.editor = MarksEditor()
        self.setLayout(column(self.editor))
        self.setFocusProxy(self.editor)
        self.editor.edited.connect(self._change)

    def show_recipe(self, recipe: Recipe) -> None:
        reference = recipe.reference
        marks = Marks(reference.outline, reference.areas, recipe.mm_per_px)
        self.editor.show_board(reference.golden, self.draft.found_outline, marks)

    def _change(self, marks: Marks) -> None:
        self.draft.change(outline=marks.outline, areas=marks.areas, mm_per_px=marks.mm_per_px)


class CameraPage(Page):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.feed = CameraFeed(self.tr("The recipe keeps these settings. After a large change, teach it anew."))
        self.setLayout(column(self.feed))
        self.feed.live.settings_changed.connect(lambda _: draft.change(camera=self.feed.live.settings()))

    def show_recipe(self, recipe: Recipe) -> None:
        self.feed.live.set_golden(recipe.reference.golden)
        self.feed.set_settings(recipe.camera)
