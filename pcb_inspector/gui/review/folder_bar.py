"""Choosing the recipe and the folder; the run's progress, cancel and resume."""

from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QWidget

from pcb_inspector.gui.review.review import Review
from pcb_inspector.gui.widgets.controls import GAP_PX, Label, ShortenedLabel, action, button, row
from pcb_inspector.gui.widgets.job import JobBar
from pcb_inspector.gui.widgets.recipe_box import RecipeBox
from pcb_inspector.paths import as_text

_STATE_PX = 300


class FolderBar(QWidget):
    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review = review
        self.recipes = RecipeBox()
        self.folder = ShortenedLabel(role="field")
        self.progress = JobBar(review.job)
        self.progress.cancel.setShortcuts(QKeySequence.listFromString("F6; Esc"))
        self.state = ShortenedLabel(role="muted")
        self.list_recipes = action(self, self.tr("Choose a recipe"), "Ctrl+L", self.recipes.showPopup)
        self.open_recipe = action(self, self.tr("Open a recipe's folder…"), "Ctrl+Shift+O", self._ask_recipe, "folder")
        self.open_folder = action(self, self.tr("Open a folder…"), "Ctrl+O", self._ask_folder, "folder")
        self.resume = action(self, self.tr("Resume"), "F5", review.resume, "start")
        self.check_again = action(self, self.tr("Check again"), "F5", review.resume, "refresh")
        self._buttons = (button(self.resume, "primary"), button(self.check_again))
        self._idle = QWidget()
        self._idle.setLayout(row(self.state, *self._buttons, grow=self.state))
        for either in (self._idle, self.progress):
            either.setFixedWidth(_STATE_PX)
        recipe = row(Label(self.tr("Recipe"), "muted"), self.recipes, button(self.open_recipe, icon_only=True))
        folder = row(
            Label(self.tr("Folder"), "muted"), self.folder, button(self.open_folder, icon_only=True), grow=self.folder
        )
        layout = row(recipe, folder, self._idle, self.progress, grow=folder)
        layout.setSpacing(3 * GAP_PX)
        self.setLayout(layout)
        self.recipes.chosen.connect(lambda recipe: review.open(recipe=recipe))

    def refresh(self) -> None:
        review = self._review
        total, waiting = len(review.boards), review.waiting
        self.recipes.show_recipe(review.recipe.folder if review.recipe else None)
        names = "; ".join(as_text(path.name or path) for path in review.choice.paths)
        self.folder.set_text(names or self.tr("No folder chosen"), "\n".join(map(as_text, review.choice.paths)))
        self._idle.setVisible(not review.job.busy)
        self.progress.cancel.setEnabled(review.job.busy)
        for its_button, fits in zip(self._buttons, (waiting > 0, waiting == 0), strict=True):
            its_button.setVisible(fits)
            its_button.defaultAction().setEnabled(fits and bool(review.choice.paths) and not review.job.busy)
        if total and review.recipe is None:
            self.state.set_text(self.tr("Choose a recipe to inspect"))
        else:
            self.state.set_text(self.tr("{0} of {1} done").format(total - waiting, total) if total else "")

    def _ask_recipe(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, self.tr("Open a recipe's folder")):
            self._review.open(recipe=Path(folder))

    def _ask_folder(self) -> None:
        last = as_text(next(iter(self._review.choice.paths), ""))
        if folder := QFileDialog.getExistingDirectory(self, self.tr("Open a folder of boards"), last):
            self._review.open([Path(folder)])
