"""A folder of pictures, inspected one board at a time."""

from collections.abc import Generator
from pathlib import Path

from pcb_inspector.inspection.values import Frame, Inspection
from pcb_inspector.paths import as_text
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.station import Station


class Replay:
    """The worker's thread only."""

    def __init__(self, folder: Path) -> None:
        self.images = FolderSource([folder]).images
        self.done = 0
        self.serial: str | None = None  # of the next board
        self._last_number = 0  # of the board after which it pauses
        self._inspections: Generator[tuple[Frame, Inspection], None, None] | None = None

    @property
    def playing(self) -> bool:
        return self._inspections is not None

    def play(self, station: Station, last_number: int) -> None:
        # Counting from what is recorded means that a board whose record failed is taken up again.
        self._inspections = station.run_files(self.images[self.done : last_number], lambda: self.serial)
        self._last_number = last_number

    def inspect_next(self) -> Inspection:
        assert self._inspections is not None
        _, inspection = next(self._inspections)
        self.done, self.serial = self.done + 1, None
        if self.done == self._last_number:
            self.pause()
        return inspection

    def pause(self) -> None:
        if self._inspections:
            self._inspections.close()
        self._inspections = None

    def go_past(self, source: str) -> None:
        """To the board after this one, if it is among the folder's."""
        self.done = next((number for number, image in enumerate(self.images, 1) if as_text(image) == source), 0)
