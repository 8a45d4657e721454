"""What every source of frames offers."""

from collections.abc import Generator
from typing import Protocol

from pcb_inspector.errors import InspectorError
from pcb_inspector.inspection.values import Frame


class SourceError(InspectorError):
    """A source has no frames to give: a path is missing, cannot be listed, or holds no image."""


class Source(Protocol):
    @property
    def total(self) -> int | None:
        """How many frames there will be; None when there is no telling."""

    def frames(self) -> Generator[Frame, None, None]:
        """One frame for each board, in order. A failed picture is a frame with a fault, never a gap or an exception.

        Closing the generator releases whatever the source holds.
        """
