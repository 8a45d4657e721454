"""What is changed but not saved, and the three things to do with it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui.setup.draft import Draft
from pcb_inspector.gui.widgets.controls import GAP_PX, Label, action, button, row


class DraftBar(QWidget):
    """Always in view, so that a first change does not move the control that is being dragged."""

    replay_wanted = Signal()
    save_wanted = Signal()
    discard_wanted = Signal()

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self.words = Label()
        self.words.setIndent(GAP_PX)
        self.words.setMinimumWidth(1)  # a long list must not widen the window
        self.words.setFixedHeight(34)
        self.discard = action(self, self.tr("Discard"), "", self.discard_wanted.emit, "undo-variant")
        self.replay = action(self, self.tr("Replay first"), "Ctrl+R", self.replay_wanted.emit, "replay")
        self.save = action(self, self.tr("Save…"), "Ctrl+S", self.save_wanted.emit, "content-save-outline")
        buttons = (button(self.discard), button(self.replay), button(self.save, "primary"))
        self.setLayout(row(self.words, *buttons, grow=self.words))
        draft.changed.connect(self._refresh)
        self._refresh()

    def change_words(self) -> str:
        saved, recipe = self._draft.saved, self._draft.recipe
        if saved is None or recipe is None:
            return ""
        names = {
            "threshold": self.tr("threshold {0:.2f} \u2192 {1:.2f}").format(saved.threshold, recipe.threshold),
            "min_size_px": self.tr("minimum size"),
            "outline": self.tr("outline"),
            "areas": self.tr("areas"),
            "mm_per_px": self.tr("scale"),
            "camera": self.tr("camera settings"),
            "learned": self.tr("learned false calls"),
        }
        return ", ".join(names[name] for name in self._draft.changes)

    def _refresh(self) -> None:
        words = self.change_words()
        self.words.set_role("preview" if words else "muted")
        self.words.setText(self.tr("Not saved: {0}").format(words) if words else self.tr("No unsaved changes"))
        for command in (self.discard, self.replay, self.save):
            command.setEnabled(bool(words))
