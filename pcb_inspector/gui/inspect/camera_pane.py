"""The camera's live picture, and adjusting the camera for the recipe."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QHideEvent
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui.camera.live_view import LiveView
from pcb_inspector.gui.inspect.state import Status
from pcb_inspector.gui.setup.pin import unlocked
from pcb_inspector.gui.widgets.controls import Label, action, button, column, row


class CameraPane(QWidget):
    """An adjustment acts at once. Unless it is saved, the camera returns to the recipe's settings."""

    saved = Signal(object)  # CameraSettings
    adjusting_changed = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self._status = Status()
        self.live = LiveView()
        self.hint = Label(role="muted", wrap=True)
        self.adjust = action(self, self.tr("Adjust the camera…"), "", self._adjust, "camera-iris")
        self.save = action(self, self.tr("Save to the recipe"), "", self._save)
        self.discard = action(self, self.tr("Discard"), "", self._discard)
        roles: dict[QAction, str] = {self.adjust: "", self.save: "primary", self.discard: ""}
        self._buttons = {command: button(command, role) for command, role in roles.items()}
        self.setLayout(column(self.live, row(self.hint, *self._buttons.values(), grow=self.hint), grow=self.live))
        self._set_adjusting(False)

    def show_status(self, status: Status) -> None:
        before, self._status = self._status, status
        if status.recipe != before.recipe:
            self.live.set_golden(status.recipe.golden if status.recipe else None)
        if status.camera is not before.camera:
            self.live.set_source(status.camera)
            self._set_adjusting(False)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.adjusting and not event.spontaneous():  # also for another workspace: the PIN opened it for one visit
            self._discard()

    def _set_adjusting(self, adjusting: bool) -> None:
        self.adjusting = adjusting
        self._before = self.live.settings()  # with the camera's own values, where the recipe leaves one open
        self.live.set_adjustable(adjusting)
        self.hint.setText(
            self.tr("These settings act at once, and stay only if you save them.")
            if adjusting
            else self.tr("Place the board on the golden board's ghost.")
        )
        for command, its_button in self._buttons.items():
            its_button.setVisible(adjusting is not (command is self.adjust))
        self.adjusting_changed.emit(adjusting)

    def _adjust(self) -> None:
        if unlocked(self):
            self._set_adjusting(True)

    def _save(self) -> None:
        self.saved.emit(self.live.settings())
        self._set_adjusting(False)

    def _discard(self) -> None:
        if self._status.camera:
            self._status.camera.apply(self._before)
        self._set_adjusting(False)
