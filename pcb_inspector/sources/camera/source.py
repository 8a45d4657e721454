"""A camera as a source of frames."""

import threading
from collections.abc import Generator, Iterable
from functools import partial
from pathlib import Path
from typing import Self

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.values import CameraSettings, Frame, Image
from pcb_inspector.sources.camera.finding import open_camera
from pcb_inspector.sources.camera.grabber import Grabber
from pcb_inspector.sources.camera.shots import Shot, Shots
from pcb_inspector.sources.camera.values import DEFAULT_LINE, CameraError, CameraState, Trigger

CONNECT_S = 30.0
CLOSE_S = 3.0
_OWN_SETTINGS = CameraSettings()


class CameraSource:
    """Exactly one frame for each trigger, in order. Any thread may call any method. It is opened and closed once.

    A thread of its own takes each picture when it is triggered, however long the station is busy with earlier ones.
    """

    total: int | None = None

    def __init__(
        self,
        camera_id: str,
        trigger: Trigger = Trigger.SOFTWARE,
        settings: CameraSettings = _OWN_SETTINGS,
        producers: Iterable[Path] = (),
        *,
        line: str = DEFAULT_LINE,
    ) -> None:
        self.camera_id = camera_id
        self.triggered_by = Trigger(trigger)
        self._shots = Shots(camera_id)
        connect = partial(open_camera, camera_id, tuple(producers))
        self._grabber = Grabber(camera_id, connect, self._shots, self.triggered_by, line, settings)
        self._opening = threading.Lock()

    def __enter__(self) -> Self:
        self.open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def state(self) -> CameraState:
        return self._grabber.state

    @property
    def settings(self) -> CameraSettings:
        """As last asked for. What the camera made of them is in `state.controls`."""
        return self._grabber.settings

    def open(self) -> None:
        """Waits for the camera, or for `stop`. Raises CameraError; once it has connected, faults go to `state`."""
        with self._opening:
            if self._grabber.ident is None:
                self._grabber.start()
        for _ in range(round(CONNECT_S * 10)):
            if self._grabber.tried.wait(0.1) or (self._shots.closed and not self._grabber.refusal):
                break
        else:
            self.stop()
            raise CameraError(f"the camera {self.camera_id} did not answer within {CONNECT_S:g} s")
        if self._grabber.refusal:
            raise self._grabber.refusal

    def frames(self) -> Generator[Frame, None, None]:
        """Opens the camera if need be. Ends after `stop`, once each earlier trigger has its frame."""
        with self:
            while shot := self._shots.next_settled():
                yield self._frame_of(shot)

    def trigger(self, serial: str | None = None) -> int | None:
        """Returns at once, with the number that the frame will have, or with None if the source was stopped."""
        by_line = "the camera is triggered by its input line alone" if self.triggered_by is Trigger.HARDWARE else None
        shot = self._shots.add(serial, missed_because=self.state.fault or by_line)
        return shot.number if shot else None

    def apply(self, settings: CameraSettings) -> None:
        """They hold from the next picture on, and are set again whenever the camera connects."""
        self._grabber.settings = settings

    def preview(self) -> Image | None:
        """The latest picture, if there is one. Live pictures are taken only while this is called again and again."""
        picture = self._grabber.latest_picture()
        try:
            return picture.to_bgr() if picture else None
        except FrameError:
            return None

    def stop(self) -> None:
        """Takes no more triggers. Returns at once."""
        self._shots.close()

    def close(self) -> None:
        """Releases the camera, and waits for that no longer than CLOSE_S."""
        self.stop()
        self._shots.give_up("the camera was stopped")
        if self._grabber.is_alive():
            self._grabber.join(CLOSE_S)

    def _frame_of(self, shot: Shot) -> Frame:
        name = f"{self.camera_id} #{shot.number}"
        if shot.picture:
            try:
                return Frame(name, shot.picture.to_bgr(), serial=shot.serial)
            except FrameError as error:
                self._shots.spoil(shot, str(error))
        return Frame(name, None, shot.fault, shot.serial)
