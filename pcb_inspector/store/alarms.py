"""Notices when the process, rather than one board, has gone wrong."""

import math
from collections import deque
from dataclasses import astuple, dataclass
from enum import StrEnum

from pcb_inspector.inspection.values import Box, Inspection, Kind, Verdict
from pcb_inspector.store.errors import RecordError

_CALLS_COMPARED = 20  # the strongest of each board; a wrecked one has a call everywhere
_HIGHEST_LIMIT = 2**31 - 1  # what a counter holds; people type a row of nines to mean never


@dataclass(frozen=True)
class AlarmLimits:
    ng_in_a_row: int = 3  # 0 is off
    repeats: int = 3  # boards with a call in one place; 0 is off
    within_boards: int = 20
    radius_px: int = 24  # between the calls' centres, in the golden image

    def __post_init__(self) -> None:
        if min(astuple(self)) < 0:
            raise RecordError("an alarm limit cannot be negative")
        if max(astuple(self)) > _HIGHEST_LIMIT:
            raise RecordError(f"an alarm limit cannot be over {_HIGHEST_LIMIT:,}")
        if self.repeats > self.within_boards:
            raise RecordError(f"a defect cannot repeat {self.repeats} times within {self.within_boards} boards")


class Cause(StrEnum):
    NG_IN_A_ROW = "ng_in_a_row"
    SAME_PLACE = "same_place"


@dataclass(frozen=True)
class Alarm:
    cause: Cause
    count: int  # of boards
    golden_box: Box | None = None  # these two are the latest call's, for SAME_PLACE
    kind: Kind | None = None


@dataclass(frozen=True)
class _Board:
    serial: str | None
    places: tuple[tuple[float, float], ...]


class Alarms:
    """Watches the boards of one product. An ERROR says nothing about the process, and a board counts only once."""

    def __init__(self, limits: AlarmLimits | None = None) -> None:
        self._limits = limits or AlarmLimits()
        self._boards: deque[_Board] = deque(maxlen=self._limits.within_boards)
        self._in_a_row = 0

    def reset(self) -> None:
        self._boards.clear()
        self._in_a_row = 0

    def observe(self, inspection: Inspection) -> list[Alarm]:
        """The alarms that this board raises or keeps up: at most one of each cause."""
        serial = inspection.serial and inspection.serial.upper()
        if inspection.verdict is Verdict.ERROR or (serial and any(board.serial == serial for board in self._boards)):
            return []
        calls = inspection.calls[:_CALLS_COMPARED]
        places = tuple(((x0 + x1) / 2, (y0 + y1) / 2) for x0, y0, x1, y1 in (call.golden_box for call in calls))
        self._boards.append(_Board(serial, places))
        self._in_a_row = self._in_a_row + 1 if inspection.verdict is Verdict.NG else 0
        alarms = []
        if 0 < self._limits.ng_in_a_row <= self._in_a_row:
            alarms.append(Alarm(Cause.NG_IN_A_ROW, self._in_a_row))
        if calls and self._limits.repeats:
            repeats = [self._boards_with_a_call_at(place) for place in places]
            if (most := max(repeats)) >= self._limits.repeats:
                call = calls[repeats.index(most)]
                alarms.append(Alarm(Cause.SAME_PLACE, most, call.golden_box, call.kind))
        return alarms

    def _boards_with_a_call_at(self, place: tuple[float, float]) -> int:
        return sum(
            any(math.dist(place, other) <= self._limits.radius_px for other in board.places) for board in self._boards
        )
