"""A camera of the engineer's choice with its live view."""

from contextlib import closing
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.camera.chooser import CameraChoice, choose_camera
from pcb_inspector.gui.camera.live_view import LiveView
from pcb_inspector.gui.widgets.controls import ShortenedLabel, action, button, column, row
from pcb_inspector.gui.widgets.job import Job, Progress, explained
from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.camera.values import Trigger
from pcb_inspector.store.captures import free_names, save_frame
from pcb_inspector.store.settings import load_settings


class CameraFeed(QWidget):
    """Holds the camera only while it is in view, so that the station can have it at any other time."""

    captured = Signal(Path)
    failed = Signal(str)
    folder_wanted = Signal()

    def __init__(self, advice: str) -> None:
        super().__init__()
        self.source: CameraSource | None = None
        self.folder: Path | None = None  # where each triggered picture is saved, from the next connection on
        self.live = LiveView()
        self.name = ShortenedLabel(role="muted")
        self.choose = action(self, self.tr("Choose a camera…"), "", self.ask, "camera-outline")
        self.capture = action(self, self.tr("Capture a board"), "Space", self._trigger, "camera-iris")
        self._choice: CameraChoice | None = None
        self._settings, self._advice = CameraSettings(), advice
        self._job = Job(self)
        self._capture_button = button(self.capture, "primary")
        top = row(self._capture_button, button(self.choose), self.name, grow=self.name)
        self.setLayout(column(top, self.live, grow=self.live))
        self.live.settings_changed.connect(self.set_settings)
        self._job.delivered.connect(self._report)
        self._job.failed.connect(self._fail)
        self._show_source()

    @property
    def has_camera(self) -> bool:
        return self._choice is not None

    def last_settings(self) -> CameraSettings:
        """All that the camera is set to, or was when it was released."""
        return self.live.settings() if self.source else self._settings

    def ask(self) -> bool:
        """Whether a camera was chosen."""
        try:
            choice = choose_camera(self, self._choice, load_settings().station.producers)
        except InspectorError as error:
            self.failed.emit(explained(error))
            return False
        if choice and choice.camera_id is None:
            self.folder_wanted.emit()
        if choice is None or choice.camera_id is None:
            return False
        self._choice = choice
        if self.isVisible():
            self._connect()
        return True

    def set_settings(self, settings: CameraSettings) -> None:
        self._settings = settings
        if self.source and self.source.settings != settings:
            self.source.apply(settings)

    def release(self) -> None:
        if self.source:
            self._settings = self.last_settings()
            self.source.stop()
            self.source = None
            self._show_source()

    def finish(self) -> None:
        self.release()
        self.live.finish()
        self._job.finish()

    def showEvent(self, event: QShowEvent) -> None:
        if self.source is None:
            self._connect()

    def hideEvent(self, event: QHideEvent) -> None:
        self.release()

    def _connect(self) -> None:
        self.release()
        choice, folder = self._choice, self.folder
        if choice and choice.camera_id:
            source = CameraSource(choice.camera_id, choice.trigger, self._settings, choice.producers, line=choice.line)
            self.source = source
            self._job.start(lambda progress: _serve(source, folder, progress))
        self._show_source()

    def _show_source(self) -> None:
        self.live.set_source(self.source)
        self.name.set_text(f"{self._choice.camera_id} · {self._advice}" if self._choice else "")
        by_key = self.source is not None and self.source.triggered_by is not Trigger.HARDWARE
        self.capture.setEnabled(by_key and self.folder is not None)
        self._capture_button.setVisible(self.folder is not None)

    def _trigger(self) -> None:
        if self.source:
            self.source.trigger()

    def _report(self, outcome: Path | str) -> None:
        if isinstance(outcome, Path):
            self.captured.emit(outcome)
        else:
            self.failed.emit(outcome)

    def _fail(self, problem: str) -> None:
        self.release()
        self.failed.emit(problem)


def _serve(source: CameraSource, folder: Path | None, progress: Progress) -> None:
    """Keeps the camera open until it is stopped. Delivers the file of each picture, or why there is none."""
    with source, closing(source.frames()) as frames:
        for frame in frames:
            if folder is not None:
                progress.deliver(frame.fault if frame.pixels is None else save_frame(frame.pixels, free_names(folder)))
