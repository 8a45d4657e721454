"""What the ties to the line have in common."""

from dataclasses import dataclass

from pcb_inspector.errors import InspectorError


class LineError(InspectorError):
    """The tie to the PLC or the MES cannot be made."""


@dataclass(frozen=True)
class Link:
    """How one connection stands. One that is neither up nor at fault is still being made."""

    up: bool = False
    fault: str | None = None
