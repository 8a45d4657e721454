"""A board's pictures, made again from its file. Nothing here is recorded."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QCoreApplication

from pcb_inspector.gui.review.shared_inspector import SharedInspector
from pcb_inspector.gui.widgets.exhibit import Exhibit
from pcb_inspector.gui.widgets.job import Progress
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Frame, Image
from pcb_inspector.line.identity import with_taught_codes
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.store.reviews import Board, stamp_of

_Key = tuple[Path, str | None, bool]  # a file, its stamp, and whether it was inspected


@dataclass(frozen=True, eq=False)
class Look:
    """All four pictures, or else the bare frame, or else the reason why there is nothing."""

    pictures: Exhibit | None = None
    frame: Image | None = None
    fault: str = ""


class Looker:
    """Use it from one job's thread."""

    def __init__(self, inspector: SharedInspector | None) -> None:
        self.inspector = inspector
        self._kept: dict[_Key, Look] = {}  # the board in view and the next: each takes 50 MB at 16 megapixels

    def show(self, request: object, board: Board, likely_next: Board | None, progress: Progress) -> None:
        """Delivers the request with the board's look, then prepares the next one while the user looks."""
        wanted = {_key(each) for each in (board, likely_next) if each}
        self._kept = {key: look for key, look in self._kept.items() if key in wanted}
        progress.deliver((request, self._look(board)))
        if likely_next:
            progress(1, 2)
            self._look(likely_next)

    def _look(self, board: Board) -> Look:
        if stamp_of(board.path) != board.stamp:
            changed = QCoreApplication.translate(
                "Looker", "The file has changed or gone since the folder was listed. Press F5 to list it again."
            )
            return Look(fault=changed)
        if (key := _key(board)) not in self._kept:
            self._kept[key] = self._make(*key)
        return self._kept[key]

    def _make(self, path: Path, _stamp: str | None, inspected: bool) -> Look:
        if not (inspected and self.inspector):
            return _bare(read_frame(path))
        with self.inspector.turn:  # all of it, so that its memory does not come on top of the run's
            # Not through a station, which records whatever it sees.
            frame = with_taught_codes(read_frame(path), self.inspector.recipe.reference)
            pictures = self.inspector.inspect(frame, DEFAULT_THRESHOLD).pictures
            return Look(Exhibit.of(pictures)) if pictures else _bare(frame)


def _bare(frame: Frame) -> Look:
    return Look(frame=frame.pixels, fault=frame.fault or "")


def _key(board: Board) -> _Key:
    return board.path, board.stamp, board.result is not None and board.result.score is not None
