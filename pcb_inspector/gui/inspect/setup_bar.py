"""Choosing the recipe and the folder; start, stop and step."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.state import Status
from pcb_inspector.gui.inspect.worker import Worker
from pcb_inspector.gui.widgets.controls import GAP_PX, Label, ShortenedLabel, action, button, row
from pcb_inspector.gui.widgets.recipe_box import RecipeBox
from pcb_inspector.paths import as_text
from pcb_inspector.store.log import Mode


class SetupBar(QWidget):
    def __init__(self, worker: Worker, run: Run) -> None:
        super().__init__()
        self._worker, self._run = worker, run
        self._status = Status()
        self.recipes = RecipeBox()
        self.folder = ShortenedLabel(role="field")
        self.badge = Label(role="badge")
        self.list_recipes = action(self, self.tr("Choose a recipe"), "Ctrl+L", self.recipes.showPopup)
        self.open_recipe = action(self, self.tr("Open a recipe's folder…"), "Ctrl+Shift+O", self._ask_recipe, "folder")
        self.open_folder = action(self, self.tr("Choose a folder of boards…"), "Ctrl+O", self._ask_folder, "folder")
        self.demo = action(self, self.tr("Run the demo"), "Ctrl+D", worker.start_demo, "board")
        self.start = action(self, self.tr("Start"), "F5", self._start, "start")
        self.stop = action(self, self.tr("Stop"), "F6; Esc", worker.stop_run, "stop")
        self.step = action(self, self.tr("Step"), "F7; Space", self._step, "step")
        layout = row(Label(self.tr("Recipe"), "muted"), self.recipes, button(self.open_recipe, icon_only=True))
        boards = row(
            Label(self.tr("Boards"), "muted"), self.folder, button(self.open_folder, icon_only=True), grow=self.folder
        )
        controls = row(button(self.start, "primary"), button(self.stop), button(self.step))
        layout = row(layout, boards, controls, self.badge, grow=boards)
        layout.setSpacing(3 * GAP_PX)
        self.setLayout(layout)
        self.recipes.chosen.connect(worker.open_recipe)

    def show_status(self, status: Status) -> None:
        demo = status.mode is Mode.DEMO
        if status.mode is not self._status.mode:
            self._run.set_holding(not demo)  # a demo plays by itself
        self._status = status
        self.recipes.show_recipe(status.recipe.folder if status.recipe else None)
        if status.folder is None:
            self.folder.set_text(self.tr("No folder chosen"))
        elif demo:
            self.folder.set_text(self.tr("Demo boards"))
        else:
            self.folder.set_text(as_text(status.folder))
        self.badge.setText(self.tr("DEMO") if demo else self.tr("OFFLINE"))
        self.badge.setToolTip(self.tr("These records never count as production."))
        self.start.setText(self.tr("Run again") if status.finished else self.tr("Start"))
        self.start.setEnabled(status.ready and not status.running)
        self.step.setEnabled(self.start.isEnabled() and not status.finished)
        self.stop.setEnabled(status.running)
        # A slip of the mouse must not end a real run.
        for choice in (self.recipes, self.list_recipes, self.open_recipe, self.open_folder, self.demo):
            choice.setEnabled(demo or not status.running)

    def _start(self) -> None:
        self._run.release()
        self._worker.start_run()

    def _step(self) -> None:
        self._run.release()
        self._worker.step()

    def _ask_recipe(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, self.tr("Open a recipe's folder")):
            self._worker.open_recipe(Path(folder))

    def _ask_folder(self) -> None:
        last = self._status.folder if self._status.mode is Mode.OFFLINE else None
        if folder := QFileDialog.getExistingDirectory(self, self.tr("Choose a folder of boards"), as_text(last or "")):
            self._worker.open_folder(Path(folder))
