"""Choosing the recipe and where the boards come from."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from pcb_inspector.gui.camera.chooser import CameraChoice, choose_camera
from pcb_inspector.gui.inspect.state import Origin, Status, Way
from pcb_inspector.gui.inspect.worker import Worker
from pcb_inspector.gui.settings.dialog import edit_settings
from pcb_inspector.gui.widgets.controls import GAP_PX, Label, ShortenedLabel, action, button, row
from pcb_inspector.gui.widgets.recipe_box import RecipeBox
from pcb_inspector.paths import as_text
from pcb_inspector.sources.camera.values import Trigger


class SetupBar(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._status = Status()
        self.recipes = RecipeBox()
        self.recipes.setProperty("role", "fact")
        self.origin = ShortenedLabel(role="field")
        self.list_recipes = action(self, self.tr("Choose a recipe"), "Ctrl+L", self.recipes.showPopup)
        self.open_recipe = action(self, self.tr("Open a recipe's folder…"), "Ctrl+Shift+O", self._ask_recipe, "folder")
        self.camera = action(self, self.tr("Choose a camera…"), "Ctrl+K", self._ask_camera, "camera-outline")
        self.watch = action(self, self.tr("Watch a folder…"), "Ctrl+Shift+W", self._ask_watched, "folder-eye-outline")
        self.replay = action(self, self.tr("Replay a folder…"), "Ctrl+O", self._ask_replayed, "folder-play-outline")
        self.demo = action(self, self.tr("Run the demo"), "Ctrl+D", worker.start_demo, "board")
        self.settings = action(self, self.tr("Settings…"), "Ctrl+,", self._edit_settings, "cog-outline")
        self._captions = (Label(self.tr("Recipe"), "muted"), Label(self.tr("Boards"), "muted"))
        recipe = row(self._captions[0], self.recipes, button(self.open_recipe, icon_only=True))
        ways = row(*(button(way, icon_only=True) for way in (self.camera, self.watch, self.replay)))
        ways.setSpacing(2)
        boards = row(self._captions[1], self.origin, ways, grow=self.origin)
        layout = row(recipe, boards, grow=boards)
        layout.setSpacing(2 * GAP_PX)
        self.setLayout(layout)
        self.recipes.chosen.connect(worker.open_recipe)

    def set_compact(self, compact: bool) -> None:
        for caption in self._captions:
            caption.setVisible(not compact)

    def show_status(self, status: Status) -> None:
        self._status = status
        self.recipes.show_recipe(status.recipe.folder if status.recipe else None)
        self._show_origin(status.origin)
        # A slip of the mouse must not end a real run.
        free = status.way is Way.DEMO or not status.running
        for choice in (self.recipes, self.list_recipes, self.open_recipe, self.camera, self.watch, self.replay):
            choice.setEnabled(free)
        self.settings.setEnabled(not status.running)
        self.demo.setEnabled(free and not status.lot)

    def _show_origin(self, origin: Origin | None) -> None:
        if origin is None:
            self.origin.set_text(self.tr("No camera or folder chosen"))
        elif origin.way is Way.CAMERA:
            trigger = {
                Trigger.SOFTWARE: self.tr("Triggered by key, pedal, scanner or PLC"),
                Trigger.AUTO: self.tr("Triggered once a board has arrived and is still"),
                Trigger.HARDWARE: self.tr("Triggered by {0}").format(origin.line),
            }[origin.trigger]
            self.origin.set_text(self.tr("Camera · {0}").format(origin.place), f"{origin.place}\n{trigger}")
        else:
            words = {Way.WATCH: self.tr("Watched folder · {0}"), Way.REPLAY: self.tr("Replay · {0}")}
            name = as_text(Path(origin.place).name or origin.place)
            self.origin.set_text(words.get(origin.way, self.tr("Demo boards")).format(name), as_text(origin.place))

    def _ask_recipe(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, self.tr("Open a recipe's folder")):
            self._worker.open_recipe(Path(folder))

    def _ask_camera(self) -> None:
        old = self._status.origin if self._status.way is Way.CAMERA else None
        current = CameraChoice(old.place, old.trigger, old.line, old.producers) if old else None
        choice = choose_camera(self, current, self._status.settings.station.producers)
        if choice and choice.camera_id:
            self._worker.open_origin(
                Origin(Way.CAMERA, choice.camera_id, choice.trigger, choice.line, choice.producers)
            )
        elif choice:
            self._ask_replayed()

    def _ask_watched(self) -> None:
        self._ask_folder(Way.WATCH, self.tr("Choose the folder in which new pictures arrive"))

    def _ask_replayed(self) -> None:
        self._ask_folder(Way.REPLAY, self.tr("Choose a folder of boards"))

    def _ask_folder(self, way: Way, title: str) -> None:
        old = self._status.origin
        if folder := QFileDialog.getExistingDirectory(
            self, title, as_text(old.place) if old and old.way is way else ""
        ):
            self._worker.open_origin(Origin(way, folder))

    def _edit_settings(self) -> None:
        if edit_settings(self):
            self._worker.read_settings()
