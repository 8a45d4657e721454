"""The open recipe, with the changes that are not saved yet. Every page reads and changes this one draft."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack, cast

import numpy as np
from PySide6.QtCore import QObject, Signal

from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.widgets.job import explained
from pcb_inspector.inspection.areas import outline_of
from pcb_inspector.inspection.values import Polygon
from pcb_inspector.store.history import Entry, history
from pcb_inspector.store.recipes import Changes, Recipe, changed, load_recipe


@dataclass(frozen=True)
class Opened:
    folder: Path
    entries: list[Entry]
    recipe: Recipe | None = None  # None when the newest revision is damaged; an older one can still be restored
    found_outline: Polygon | None = None
    problem: str = ""


def open_folder(folder: Path) -> Opened:
    """Slow: not for the GUI thread."""
    entries = history(folder)
    try:
        recipe = load_recipe(folder)
    except InspectorError as error:
        return Opened(folder.resolve(), entries, problem=explained(error))
    return Opened(recipe.folder, entries, recipe, outline_of(recipe.reference.mask))


def _values_of(recipe: Recipe) -> Changes:
    reference = recipe.reference
    return Changes(
        threshold=recipe.threshold,
        min_size_px=reference.min_size_px,
        outline=reference.outline,
        areas=reference.areas,
        mm_per_px=recipe.mm_per_px,
        camera=recipe.camera,
        learned=reference.learned,
    )


class Draft(QObject):
    changed = Signal()
    switched = Signal()  # to another product; `changed` follows
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.opened: Opened | None = None
        self.recipe: Recipe | None = None  # with the changes

    @property
    def saved(self) -> Recipe | None:
        return self.opened.recipe if self.opened else None

    @property
    def found_outline(self) -> Polygon | None:
        return self.opened.found_outline if self.opened else None

    @property
    def changes(self) -> Changes:
        return self.changes_since(self.saved)

    def changes_since(self, earlier: Recipe | None) -> Changes:
        if self.recipe is None or earlier is None:
            return Changes()
        old, new = _values_of(earlier), _values_of(self.recipe)
        return cast(Changes, {name: value for name, value in new.items() if value != old.get(name)})

    def open(self, opened: Opened) -> None:
        switching = self.opened is None or self.opened.folder != opened.folder
        self.opened, self.recipe = opened, opened.recipe
        if switching:
            self.switched.emit()
        self.changed.emit()

    def follow(self, opened: Opened) -> None:
        """Takes up a revision that was saved elsewhere. The changes stay, unless their board was taught anew."""
        old, new, changes = self.saved, opened.recipe, self.changes
        if old and new and old.created == new.created:
            return
        self.open(opened)
        if changes and old and new and np.array_equal(old.reference.golden, new.reference.golden):
            self.change(**changes)
        elif changes:
            self.refused.emit(self.tr("The recipe was replaced meanwhile, so the unsaved changes no longer apply."))

    def change(self, **changes: Unpack[Changes]) -> None:
        if self.recipe is None:
            return
        try:
            self.recipe = changed(self.recipe, **changes)
        except InspectorError as error:
            self.changed.emit()  # the pages show the old values again
            self.refused.emit(explained(error))
        else:
            self.changed.emit()

    def discard(self) -> None:
        self.recipe = self.saved
        self.changed.emit()
