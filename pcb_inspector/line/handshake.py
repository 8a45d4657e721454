"""What the PLC sees, and when. docs/line.md gives the same map to whoever programs it."""

import threading
import time
from collections.abc import Callable
from enum import IntEnum

from pcb_inspector.inspection.values import Inspection, Verdict

HEARTBEAT_S = 0.1
_WORD = 1 << 16


class Register(IntEnum):
    TRIGGER = 0  # the only one that the PLC writes: a board's number, or 0
    READY = 1
    BUSY = 2
    OK = 3
    NG = 4
    ERROR = 5
    ANSWERED = 6  # the trigger that OK, NG or ERROR answers
    RESULTS = 7
    HEARTBEAT = 8
    RECORD_HIGH = 9
    RECORD_LOW = 10


class Handshake:
    """A verdict is shown only to the trigger that asked for it, over the connection that asked. Any thread may call.

    `take_picture` gives the number of the frame that will answer, or None when none will. It must not block.
    """

    def __init__(self, take_picture: Callable[[], int | None], is_ready: Callable[[], bool]) -> None:
        self._take_picture, self._is_ready = take_picture, is_ready
        self._changed = threading.Condition()
        self._trigger = 0
        self._awaited_frame: int | None = None
        self._verdict: Verdict | None = None
        self._record_id = 0
        self._results = 0

    def registers(self) -> list[int]:
        """All of one instant."""
        with self._changed:
            values = {
                Register.TRIGGER: self._trigger,
                Register.READY: not self._trigger and self._is_ready(),
                Register.BUSY: self._awaited_frame is not None,
                Register.OK: self._verdict is Verdict.OK,
                Register.NG: self._verdict is Verdict.NG,
                Register.ERROR: self._verdict is Verdict.ERROR,
                Register.ANSWERED: self._trigger if self._verdict else 0,
                Register.RESULTS: self._results,
                Register.HEARTBEAT: time.monotonic() // HEARTBEAT_S,
                Register.RECORD_HIGH: self._record_id // _WORD,
                Register.RECORD_LOW: self._record_id,
            }
        return [int(values[register]) % _WORD for register in Register]

    def set_trigger(self, trigger: int) -> None:
        with self._changed:
            if trigger == self._trigger:  # many PLCs write their outputs on every scan
                return
            self._trigger, self._awaited_frame, self._verdict, self._record_id = trigger, None, None, 0
            self._changed.notify_all()
            if trigger:
                self._awaited_frame = self._take_picture()
                if self._awaited_frame is None:
                    self._conclude(Verdict.ERROR)

    def answer(self, frame_number: int, inspection: Inspection) -> None:
        """Call it once the inspection is in the log. A frame that nobody waits for changes nothing."""
        with self._changed:
            if frame_number == self._awaited_frame:
                self._conclude(inspection.verdict, inspection.record_id or 0)

    def withdraw(self) -> None:
        """The link was broken, so the board under the camera may no longer be the one that was asked about."""
        with self._changed:
            if self._awaited_frame is not None:
                self._conclude(Verdict.ERROR)
            elif self._verdict is Verdict.OK:
                self._verdict, self._record_id = Verdict.ERROR, 0

    def wait_until_taken(self, timeout_s: float) -> None:
        """Gives the PLC time to read the last verdict of a run."""
        with self._changed:
            self._changed.wait_for(lambda: self._verdict is None, timeout_s)

    def _conclude(self, verdict: Verdict, record_id: int = 0) -> None:
        self._awaited_frame, self._verdict, self._record_id = None, verdict, record_id
        self._results += 1
