"""Chooses an anchor among the good boards, and aligns the others with it as they go by."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Generic, TypeVar

import cv2
import numpy as np

from pcb_inspector.errors import FrameError, TeachError
from pcb_inspector.inspection import checks
from pcb_inspector.inspection.areas import filled, ignored_mask
from pcb_inspector.inspection.checks import SMALLEST_SIDE_PX
from pcb_inspector.inspection.geometry import Window, shifted_box
from pcb_inspector.inspection.prepare import Preparer
from pcb_inspector.inspection.values import CELL_PX, Box, Frame, Image, Mask
from pcb_inspector.teaching.markup import NO_MARKUP, Markup
from pcb_inspector.teaching.outline import board_mask
from pcb_inspector.teaching.report import LeftOut

ELECTORS = 7  # frames that choose the anchor
WHOLE_PX = 2 * CELL_PX
_MARGIN = 0.04  # of the board's longer side: room for parts that overhang further on other boards

_Taken = TypeVar("_Taken")


@dataclass(frozen=True, eq=False)
class Board:
    """A good board: first its whole frame, then aligned with the anchor and in its light."""

    source: str
    pixels: Image
    outline: Mask  # as found in its own frame
    codes: tuple[Box, ...]

    def cut(self, window: Window) -> "Board":
        codes = tuple(shifted_box(box, *shift_into(window)) for box in self.codes)
        return Board(self.source, whole_cells(self.pixels[window]), whole_cells(self.outline[window]), codes)


@dataclass(frozen=True, eq=False)
class LineUp(Generic[_Taken]):
    boards: list[_Taken]
    left_out: list[LeftOut]
    anchor: Board  # as it came: its whole frame
    markup: Markup  # in the pixels of the aligned boards


def line_up(frames: Iterable[Frame], take: Callable[[Board], _Taken], markup: Markup = NO_MARKUP) -> LineUp[_Taken]:
    """Aligns every frame with the anchor, and names those that cannot be. Of a board, only what `take` gives stays.

    The anchor is the frame that was drawn on, or else one that most of them resemble.
    """
    left_out: list[LeftOut] = []

    def readable() -> Iterator[Board]:
        nonlocal markup
        first_with: dict[bytes, str] = {}
        for frame in frames:
            markup = replace(markup, drawn_on=frame.source) if markup.drawn_on is None else markup
            try:
                pixels = checks.pixels_of(frame)
                checks.check_large_enough(pixels)
                if (content := hashlib.sha256(np.ascontiguousarray(pixels).data).digest()) in first_with:
                    raise FrameError(f"it is a copy of {first_with[content]}")  # and has no vote
            except FrameError as error:
                left_out.append(LeftOut(frame.source, str(error)))
            else:
                first_with[content] = frame.source
                mask = filled(markup.outline, pixels.shape) if markup.outline else board_mask(pixels)
                yield Board(frame.source, pixels, mask, frame.masked)

    found = readable()
    anchor, electors = _elect(list(islice(found, ELECTORS)), left_out, markup)
    boards, strangers = [], []
    outcomes = chain(iter(electors), map(anchor.align, found))
    del electors  # so that they go once they are taken
    for outcome in outcomes:
        if isinstance(outcome, Board):
            boards.append(take(outcome))
        else:
            strangers.append(outcome)
    if len(boards) <= len(strangers):
        raise TeachError(explained("most of these pictures do not show the same board as the first ones", strangers))
    return LineUp(boards, left_out + strangers, anchor.found, anchor.markup)


def whole_cells(image: Image) -> Image:
    """The picture padded at the right and bottom to whole cells of the defect map, and of the coarse view."""
    below, beside = (-side % WHOLE_PX for side in image.shape[:2])
    return cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REPLICATE)


def window_round(mask: Mask, margin: float) -> Window:
    x, y, width, height = cv2.boundingRect(mask)
    margin_px = round(margin * max(width, height)) + CELL_PX
    return np.s_[max(0, y - margin_px) : y + height + margin_px, max(0, x - margin_px) : x + width + margin_px]


def shift_into(window: Window) -> tuple[int, int]:
    return -window[1].start, -window[0].start


class _Anchor:
    def __init__(self, found: Board, markup: Markup) -> None:
        checks.check_not_blank(found.pixels)
        if min(cv2.boundingRect(found.outline)[2:]) < SMALLEST_SIDE_PX and markup.outline:
            raise FrameError(f"the outline takes in under {SMALLEST_SIDE_PX} pixels of the picture on a side")
        window = window_round(found.outline, _MARGIN)
        self.found, self.markup = found, markup.shifted(*shift_into(window))
        self._board = found.cut(window)
        ignored = ignored_mask(self.markup.areas, self._board.pixels.shape, self._board.codes)
        self._preparer = Preparer(self._board.pixels, self._board.outline, ignored)

    def align(self, found: Board) -> Board | LeftOut:
        if found.pixels is self.found.pixels:
            return self._board
        try:
            placed, pose = self._preparer.place(found.pixels, keep_fixture=True)
        except FrameError as error:
            return LeftOut(found.source, str(error))
        pixels, codes = placed.whole(), tuple(map(pose.box_in_golden, found.codes))
        if self.markup.outline or found.outline.all() or self.found.outline.all():  # it has no outline of its own
            return Board(found.source, pixels, self._board.outline, codes)
        outline = cv2.warpPerspective(found.outline, pose.homography, pixels.shape[1::-1], flags=cv2.WARP_INVERSE_MAP)
        return Board(found.source, pixels, outline, codes)


def _elect(electors: list[Board], unusable: list[LeftOut], markup: Markup) -> tuple[_Anchor, list[Board | LeftOut]]:
    """The first anchor that recognises more than half of the electors, and what became of each of them.

    Those that could be no anchor at all are added to `unusable`.
    """
    strangers: list[LeftOut] = []
    drawn_on = [found for found in electors if found.source == markup.drawn_on][:1]
    for found in drawn_on if markup.has_drawings else _most_typical_first(electors):
        try:
            anchor = _Anchor(found, markup)
        except FrameError as error:
            unusable.append(LeftOut(found.source, str(error)))
            electors = [other for other in electors if other is not found]
            continue
        outcomes = [anchor.align(other) for other in electors]
        if 2 * sum(isinstance(outcome, Board) for outcome in outcomes) > len(outcomes):
            return anchor, outcomes
        strangers = [
            LeftOut(o.source, f"beside {found.source}, {o.reason}") for o in outcomes if isinstance(o, LeftOut)
        ]
    if strangers:
        raise TeachError(explained("these pictures do not agree on one product", strangers))
    if markup.has_drawings and markup.drawn_on is not None:
        problem = f"{markup.drawn_on}, which was drawn on, must be usable and among the first {ELECTORS} boards"
        raise TeachError(explained(problem, unusable))
    raise TeachError(explained("there is no usable picture to teach from", unusable))


def _most_typical_first(electors: list[Board]) -> list[Board]:
    """A board that is cut off or lacks a part has an unusual area, and a dark or blurred one has unusual edges."""
    if not electors:
        return []
    traits = np.log(
        [(cv2.countNonZero(found.outline), 1 + checks.crispness(found.pixels[..., 1])) for found in electors]
    )
    oddity = np.abs(traits - np.median(traits, 0)) @ (1, 0.1)
    # A grey anchor would recognise colour boards too, and make the whole recipe blind to colour.
    grey = np.array([checks.is_grey(found.pixels[::7, ::7].reshape(-1, 3)) for found in electors])
    oddity += 100 * (grey != (grey.mean() > 0.5))
    return [electors[index] for index in np.argsort(oddity // 0.03, kind="stable")]


def explained(problem: str, left_out: list[LeftOut]) -> str:
    return "\n".join([problem, *(f"  {item.source}: {item.reason}" for item in left_out[:10])])
