"""What the camera sees now, with the aids for setting it up and for placing a board."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.camera.meter_bar import MeterBar
from pcb_inspector.gui.camera.settings_panel import SettingsPanel
from pcb_inspector.gui.widgets.board_view import BoardView
from pcb_inspector.gui.widgets.controls import Label, column, row
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.gui.widgets.message_page import MessagePage
from pcb_inspector.gui.words import sentence
from pcb_inspector.inspection.values import CameraSettings, Image
from pcb_inspector.sources.camera.meters import MOST_CLIPPED, balanced, clipped_in, focus_of, with_ghost
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.camera.values import CameraState, Controls, Trigger

_REFRESH_MS = 100
_GHOST_OPACITY = 0.4
_CLIPPED_BGR = (255, 0, 255)  # no solder mask has this colour


@dataclass(frozen=True, eq=False)
class _Look:
    picture: Image
    shown: Image  # with the ghost and the clipped places
    focus: float
    clipped_share: float


class LiveView(QWidget):
    """Looks through a source that someone else opens and closes, and only while it is in view itself."""

    settings_changed = Signal(object)  # CameraSettings, already applied to the source

    def __init__(self) -> None:
        super().__init__()
        self._source: CameraSource | None = None
        self._golden: Image | None = None
        self._look: _Look | None = None
        self._controls: Controls | None = None
        self._advice = ""
        self._job = Job(self)
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self.view = BoardView(self.tr("Live"))
        self.message = MessagePage()
        self.warning = Label(role="fault", wrap=True)
        self.meters = MeterBar()
        self.panel = SettingsPanel()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.message)
        self._pages.addWidget(self.view)
        picture = column(self.warning, self._pages, self.meters, grow=self._pages)
        self.setLayout(row(picture, self.panel, grow=picture))
        self._timer.timeout.connect(self._refresh)
        self.panel.exposure_edited.connect(lambda exposure_us: self._change(exposure_us=exposure_us))
        self.panel.gain_edited.connect(lambda gain_db: self._change(gain_db=gain_db))
        self.panel.balance_edited.connect(lambda ratios: self._change(white_balance=ratios))
        self.panel.card_shown.connect(self._balance)
        self._job.failed.connect(self._advise)
        self.set_golden(None)
        self.set_source(None)

    def set_source(self, source: CameraSource | None) -> None:
        self._job.cancel()
        self._source, self._look, self._advice = source, None, ""
        self._refresh()

    def set_golden(self, golden: Image | None) -> None:
        self._golden = golden
        self.meters.ghost.setVisible(golden is not None)

    def set_adjustable(self, adjustable: bool) -> None:
        self.panel.setVisible(adjustable)

    def settings(self) -> CameraSettings:
        """All that the camera is set to, for a recipe to keep. An edit counts even before the camera has taken it."""
        if self._source is None:
            return CameraSettings()
        asked = {name: value for name, value in vars(self._source.settings).items() if value is not None}
        return replace(self._source.state.controls.settings, **asked)

    def finish(self) -> None:
        self._timer.stop()
        self._job.finish()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self._job.cancel()
        self._look = None  # when it is shown again, this would not be live

    def _refresh(self) -> None:
        source = self._source
        state = source.state if source else CameraState()
        if source is None or not state.connected:
            self._job.cancel()
            self._look = None
        elif self.isVisible() and not self._job.busy:
            golden, marked = self._golden if self.meters.ghost.isChecked() else None, self.panel.isVisible()
            self._job.start(lambda _: _look_through(source, golden, mark_clipped=marked), self._show_look)
        if (controls := state.controls if state.connected else None) is not self._controls:
            self._controls = controls
            self.panel.show_controls(controls)
        self.warning.setText(sentence(self._advice or state.warning or ""))
        self.warning.setVisible(state.connected and bool(self.warning.text()))
        self.meters.setEnabled(self._look is not None)
        if self._look is None:
            self._explain(state)

    def _show_look(self, look: _Look | None) -> None:
        self._look = look
        if look:
            self._pages.setCurrentWidget(self.view)
            self.view.set_picture(look.shown)
            self.meters.show_reading(look.focus, look.clipped_share)

    def _explain(self, state: CameraState) -> None:
        """A frozen picture would pass for a live one, so words take its place."""
        symbol, text = theme.icon("camera-outline", theme.MUTED), ""
        if self._source is None:
            title, text = self.tr("No camera"), self.tr("Choose a camera to see its picture here.")
        elif state.fault:
            symbol, title = theme.icon("camera-off-outline", theme.WARNING), self.tr("Camera fault")
            again = self.tr("It connects again by itself as soon as it is back.") if state.info else ""
            text = f"{sentence(state.fault)}\n{again}"
        elif not state.connected:
            title = self.tr("The camera is closed") if state.info else self.tr("Connecting…")
        elif self._source.triggered_by is Trigger.HARDWARE:
            title, text = self.tr("Waiting for a trigger"), self.tr("Each pulse on the input line gives a picture.")
        else:
            title = self.tr("Waiting for a picture…")
        self.message.say(symbol, title, text)
        self._pages.setCurrentWidget(self.message)
        self.view.set_picture(None)
        self.meters.clear()

    def _change(self, **change: Any) -> None:
        if self._source:
            self._advice = ""
            self._source.apply(replace(self._source.settings, **change))
            self.settings_changed.emit(self._source.settings)

    def _balance(self) -> None:
        if self._look and self._controls and (ratios := self._controls.settings.white_balance):
            if new_ratios := balanced(self._look.picture, ratios):
                self._change(white_balance=new_ratios)
            else:
                self._advise(self.tr("The card is too dark or too bright to balance on. Change the exposure first."))

    def _advise(self, advice: str) -> None:
        """Shown until the next change of a setting."""
        self._advice = advice


def _look_through(source: CameraSource, golden: Image | None, *, mark_clipped: bool) -> _Look | None:
    """Off the GUI thread."""
    picture = source.preview()
    if picture is None:
        return None
    clipped = clipped_in(picture)
    share = cv2.countNonZero(clipped) / clipped.size
    shown = picture if golden is None else with_ghost(picture, golden, _GHOST_OPACITY)
    if mark_clipped and share > MOST_CLIPPED:
        shown = shown.copy()
        shown[clipped > 0] = _CLIPPED_BGR
    return _Look(picture, shown, focus_of(picture), share)
