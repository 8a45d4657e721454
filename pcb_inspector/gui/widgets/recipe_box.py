"""The list of recipes to choose from."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.words import plain_tooltip
from pcb_inspector.paths import as_text
from pcb_inspector.store.recipes import list_recipes


class RecipeBox(QComboBox):
    """The data folder's recipes, listed afresh at each opening, since one may have been taught meanwhile."""

    chosen = Signal(Path)

    def __init__(self) -> None:
        super().__init__()
        self.setPlaceholderText(self.tr("Choose a recipe"))
        self.setAccessibleName(self.tr("Recipe"))
        self.setFixedWidth(200)
        self._open: Path | None = None
        self._folders: list[Path] = []
        self.activated.connect(self._choose)
        self._list()

    def show_recipe(self, folder: Path | None) -> None:
        """The box names a recipe only once it is open, not when it is chosen."""
        if folder != self._open:
            self._open = folder
            self._list()

    def showPopup(self) -> None:
        self._list()
        super().showPopup()

    def _list(self) -> None:
        self.clear()
        try:
            self._folders = [folder.resolve() for folder in list_recipes()]
            self.setToolTip(plain_tooltip(as_text(self._open or "")))
        except InspectorError as error:  # a recipe in another folder can still be opened
            self._folders = []
            self.setToolTip(plain_tooltip(as_text(str(error))))
        current = self._open.resolve() if self._open else None
        if current and current not in self._folders:
            self._folders.append(current)
        self.addItems([as_text(folder.name) for folder in self._folders])
        self.setCurrentIndex(self._folders.index(current) if current else -1)

    def _choose(self, index: int) -> None:
        folder = self._folders[index]
        self._list()
        self.chosen.emit(folder)
