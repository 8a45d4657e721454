"""The thread that owns a camera: connects, serves triggers, and connects again after a fault."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.sources.camera.arrival import Arrivals
from pcb_inspector.sources.camera.connection import SLICE_S, Connection
from pcb_inspector.sources.camera.driver import Driver, Grab, cause_of
from pcb_inspector.sources.camera.pixels import RawPicture
from pcb_inspector.sources.camera.shots import Shot, Shots
from pcb_inspector.sources.camera.values import CameraError, CameraState, Trigger

RECONNECT_EVERY_S = 1.0
SILENT_S = 4.0  # a call into the vendor's library that has not returned by now counts as a fault
_LIVE_EVERY_S = 1 / 15
_WATCHED_FOR_S = 1.0  # live pictures go on for this long after the last look at one

_logger = logging.getLogger(__name__)


class Grabber(threading.Thread):
    """Other threads may set `settings`, and use the rest of what is public."""

    def __init__(
        self,
        name: str,
        connect: Callable[[], Driver],
        shots: Shots,
        trigger: Trigger,
        line: str,
        settings: CameraSettings,
    ) -> None:
        super().__init__(name=f"camera {name}", daemon=True)  # a library that hangs must not keep the process alive
        self.settings = settings
        self.tried = threading.Event()  # the first attempt to connect is over
        self.refusal: CameraError | None = None  # why that attempt failed
        self._camera_id, self._connect, self._shots, self._trigger, self._line = name, connect, shots, trigger, line
        self._state = CameraState()
        self._arrivals = Arrivals()  # outlives a connection, as it has learnt the empty fixture
        self._latest: RawPicture | None = None
        self._alive_at = self._live_due_at = self._watched_until = 0.0

    @property
    def state(self) -> CameraState:
        state, shots = self._state, self._shots
        if state.connected and time.monotonic() - self._alive_at > SILENT_S:
            state = replace(state, connected=False, fault=f"the camera {self._camera_id} does not answer")
        return replace(state, triggers=shots.triggers, missed=shots.missed, failed=shots.failed)

    def latest_picture(self) -> RawPicture | None:
        """Also asks for live pictures to be taken for a while. What is left from an earlier while is not live."""
        if self._trigger is Trigger.SOFTWARE and time.monotonic() > self._watched_until + SILENT_S:
            self._latest = None
        self._watched_until = time.monotonic() + _WATCHED_FOR_S
        return self._latest

    def run(self) -> None:
        while not self._shots.finished:
            try:
                with closing(self._connect()) as driver:
                    self._use(driver)
            except Exception as error:  # the libraries have many types of error, and each means the same
                self._lose(error)
            if self.refusal:
                break
            retry_at = time.monotonic() + RECONNECT_EVERY_S
            while not self._shots.closed and time.monotonic() < retry_at:
                time.sleep(SLICE_S)
        self._shots.close()
        self._shots.give_up(self._state.fault or "the camera was stopped")
        self._state = replace(self._state, connected=False, fault=self._state.fault if self.refusal else None)
        self.tried.set()

    def _use(self, driver: Driver) -> None:
        try:
            connection = Connection(driver, self._line if self._trigger is Trigger.HARDWARE else None, self.settings)
            self._alive()
            reconnects = self._state.reconnects + self.tried.is_set()
            self._state = CameraState(
                True, warning=connection.warning, reconnects=reconnects, info=driver.info, controls=connection.controls
            )
            _logger.info("the camera %s is connected", self._camera_id)
            self.tried.set()
            while self._alive():
                (self._listen if self._trigger is Trigger.HARDWARE else self._serve)(connection)
            connection.apply(CameraSettings())  # or a trial that was never saved would hold for the next recipe
        except Exception as error:
            self._lose(error)  # now, since closing a camera that is gone can take long

    def _alive(self) -> bool:
        """Tells `state` that this thread is not stuck, and the caller whether to go on."""
        self._alive_at = time.monotonic()
        return not self._shots.finished

    def _lose(self, error: Exception) -> None:
        if self._state.connected:
            fault = f"the camera {self._camera_id} is disconnected: {cause_of(error)}"
            _logger.info("%s", fault)
        elif isinstance(error, CameraError):
            fault = str(error)
        else:
            fault = f"the camera {self._camera_id} cannot be used: {cause_of(error)}"
        self._state, self._latest = replace(self._state, connected=False, fault=fault), None
        self._shots.give_up(fault)
        self._arrivals.lose_sight()
        if not self.tried.is_set() and not self.refusal:
            self.refusal = CameraError(fault)

    def _listen(self, connection: Connection) -> None:
        self._follow_settings(connection)
        lost, grab = connection.listen()
        for _ in range(lost):
            self._shots.add(missed_because="its picture was lost on the way from the camera")
        if grab and (shot := self._shots.add(begun=True)):
            self._settle(shot, grab)

    def _serve(self, connection: Connection) -> None:
        now = time.monotonic()
        live = self._trigger is Trigger.AUTO or now < self._watched_until
        wait_s = min(max(self._live_due_at - now, 0), SLICE_S) if live else SLICE_S
        shot = self._shots.begin(wait_s, connection.patience_s + SILENT_S)
        self._follow_settings(connection)  # after `begin`, so that settings given before a trigger hold for it
        if shot:
            self._settle(shot, connection.take(lambda: self._alive() and not shot.settled))
        elif live and time.monotonic() >= self._live_due_at:
            self._take_live(connection)
        else:
            connection.check()

    def _take_live(self, connection: Connection) -> None:
        self._live_due_at = time.monotonic() + _LIVE_EVERY_S
        grab = connection.take(self._alive)
        self._latest, warning = grab.picture, connection.warning
        try:
            if grab.picture is None:
                raise FrameError(grab.fault)
            if self._trigger is Trigger.AUTO:
                arrived = self._arrivals.is_new_board(grab.picture.to_bgr(), time.monotonic())
                if arrived and (shot := self._shots.add(begun=True)):
                    self._shots.fill(shot, grab.picture)
        except FrameError as error:  # no trigger's frame tells of it, yet meanwhile no board is noticed
            warning = f"no live picture: {error}"
            self._arrivals.lose_sight()
        self._state = replace(self._state, warning=warning)

    def _settle(self, shot: Shot, grab: Grab) -> None:
        if grab.picture is None:
            self._shots.fail(shot, grab.fault)
        else:
            self._latest = grab.picture
            self._shots.fill(shot, grab.picture)

    def _follow_settings(self, connection: Connection) -> None:
        if (settings := self.settings) is not connection.settings:
            connection.apply(settings)
            self._state = replace(self._state, warning=connection.warning, controls=connection.controls)
