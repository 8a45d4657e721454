"""Triggers in their order, each waiting for its picture and then for the station. Safe to use from any thread."""

import logging
import threading
import time
from collections import deque
from dataclasses import dataclass

from pcb_inspector.sources.camera.pixels import RawPicture

LATEST_S = 2.0  # after its trigger; a picture begun later might show the next board
WAITING_BYTES = 256 * 2**20  # of pictures that the station has yet to inspect
_LOOK_EVERY_S = 0.1

_logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Shot:
    """One trigger. It is settled once, with a picture or a fault, and whatever comes after that is dropped."""

    number: int
    serial: str | None
    deadline: float
    begun: bool = False
    picture: RawPicture | None = None
    fault: str | None = None

    @property
    def settled(self) -> bool:
        return self.picture is not None or self.fault is not None


class Shots:
    def __init__(self, camera_id: str) -> None:
        self.triggers = self.missed = self.failed = 0
        self.closed = False
        self._camera_id = camera_id
        self._changed = threading.Condition()
        self._queue: deque[Shot] = deque()
        self._unsettled: list[Shot] = []
        self._waiting_bytes = 0

    @property
    def finished(self) -> bool:
        """No trigger is waiting for the camera, and none will come."""
        return self.closed and not self._unsettled

    def add(self, serial: str | None = None, *, missed_because: str | None = None, begun: bool = False) -> Shot | None:
        """None once closed. `begun` is for the camera's own triggers, which `begin` must not hand out."""
        with self._changed:
            if self.closed:
                return None
            self.triggers += 1
            shot = Shot(self.triggers, serial, time.monotonic() + LATEST_S, begun)
            self._queue.append(shot)
            self._unsettled.append(shot)
            if missed_because:
                self._miss(shot, missed_because)
            self._changed.notify_all()
            return shot

    def begin(self, wait_s: float, patience_s: float) -> Shot | None:
        """The oldest trigger that wants a picture, which must now come within `patience_s`."""
        with self._changed:
            self._changed.wait_for(lambda: self._unsettled, wait_s)
            self._expire()
            shot = next((shot for shot in self._unsettled if not shot.begun), None)
            if shot:
                shot.begun = True
                if not self.closed:
                    shot.deadline = time.monotonic() + patience_s
            return shot

    def fill(self, shot: Shot, picture: RawPicture) -> None:
        with self._changed:
            if shot.settled:
                return
            if self._waiting_bytes and self._waiting_bytes + len(picture.content) > WAITING_BYTES:
                self._miss(shot, "boards came faster than they were inspected")
                return
            shot.picture = picture
            self._waiting_bytes += len(picture.content)
            self._settled(shot)

    def fail(self, shot: Shot, why: str) -> None:
        with self._changed:
            if not shot.settled:
                self.failed += 1
                self._fault(shot, f"the picture failed: {why}")

    def spoil(self, shot: Shot, why: str) -> None:
        """For a picture that turns out to be damaged as it is read."""
        with self._changed:
            shot.picture = None
            self._unsettled.append(shot)
            self.fail(shot, why)

    def give_up(self, why: str) -> None:
        """On every trigger that has no picture yet."""
        with self._changed:
            for shot in list(self._unsettled):
                (self.fail if shot.begun else self._miss)(shot, why)

    def close(self) -> None:
        """Takes no more triggers. Those before have a moment to get their pictures."""
        with self._changed:
            self.closed = True
            for shot in self._unsettled:
                shot.deadline = min(shot.deadline, time.monotonic() + LATEST_S)
            self._changed.notify_all()

    def next_settled(self) -> Shot | None:
        """Waits for the oldest trigger, never past its deadline, even if the camera hangs. None after the last."""
        with self._changed:
            while not (self._queue and self._queue[0].settled):
                if self.closed and not self._queue:
                    return None
                self._changed.wait(_LOOK_EVERY_S)
                self._expire()
            shot = self._queue.popleft()
            self._waiting_bytes -= len(shot.picture.content) if shot.picture else 0
            return shot

    def _expire(self) -> None:
        now = time.monotonic()
        for shot in [shot for shot in self._unsettled if shot.deadline < now]:
            if shot.begun:
                self.fail(shot, "it did not arrive in time")
            else:
                self._miss(shot, "the camera was not ready in time")

    def _miss(self, shot: Shot, why: str) -> None:
        self.missed += 1
        self._fault(shot, f"the trigger was missed: {why}")

    def _fault(self, shot: Shot, fault: str) -> None:
        shot.fault = fault
        _logger.info("%s #%d: %s", self._camera_id, shot.number, fault)
        self._settled(shot)

    def _settled(self, shot: Shot) -> None:
        self._unsettled.remove(shot)
        self._changed.notify_all()
