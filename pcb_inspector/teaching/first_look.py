"""A look at the good boards before teaching, which gives a picture to draw on. It runs no network."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pcb_inspector.inspection.areas import outline_of
from pcb_inspector.inspection.values import Frame, Image, Polygon
from pcb_inspector.teaching.line_up import line_up
from pcb_inspector.teaching.report import LeftOut


@dataclass(frozen=True, eq=False)
class FirstLook:
    source: str  # of a typical board: the `drawn_on` of a Markup
    picture: Image = field(repr=False)  # its whole frame
    outline: Polygon | None  # as found in that frame
    boards: tuple[str, ...]
    left_out: tuple[LeftOut, ...]  # teaching may add those that look defective


def first_look(frames: Iterable[Frame]) -> FirstLook:
    """Raises TeachError where teaching would, for pictures that do not show one product."""
    lined = line_up(frames, lambda board: board.source)
    anchor, sources = lined.anchor, tuple(lined.boards)
    return FirstLook(anchor.source, anchor.pixels, outline_of(anchor.outline), sources, tuple(lined.left_out))
