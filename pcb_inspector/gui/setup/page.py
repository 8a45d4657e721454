"""What the workspace's pages have in common."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

from pcb_inspector.gui.setup.draft import Draft
from pcb_inspector.gui.widgets.controls import row
from pcb_inspector.store.recipes import Recipe

SIDE_PX = 360


class Page(QWidget):
    """Follows the draft only while it is in view, so that a change costs no more than the page at hand."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        draft.changed.connect(self.refresh)

    def show_recipe(self, recipe: Recipe) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if self.isVisible() and self.draft.recipe:
            self.show_recipe(self.draft.recipe)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()


def holder(layout: QLayout) -> QWidget:
    """These parts as one widget, to be shown or hidden together."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def evenly(*parts: QWidget | QLayout) -> QBoxLayout:
    """A row whose parts are equally wide."""
    layout = row(*parts)
    for place in range(len(parts)):
        layout.setStretch(place, 1)
    return layout
