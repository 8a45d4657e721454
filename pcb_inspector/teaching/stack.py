"""The good boards in one frame of reference: cropped alike, and set aside until they are read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import Window, shifted_box
from pcb_inspector.inspection.values import Box, Frame, Image, Mask
from pcb_inspector.teaching.line_up import WHOLE_PX, Board, line_up, shift_into, window_round
from pcb_inspector.teaching.markup import Markup
from pcb_inspector.teaching.report import LeftOut
from pcb_inspector.teaching.scratch import Kept, Scratch

_KEPT_MARGIN = 0.014  # room for the play of moving parts


@dataclass(frozen=True, eq=False)
class KeptBoard:
    """Aligned with the anchor, and in its light."""

    source: str
    pixels: Kept
    outline: Kept  # as found in its own frame
    codes: tuple[Box, ...]

    def cut(self, window: Window) -> "KeptBoard":
        codes = tuple(shifted_box(box, *shift_into(window)) for box in self.codes)
        return KeptBoard(self.source, _cut(self.pixels, window), _cut(self.outline, window), codes)


@dataclass(frozen=True, eq=False)
class Stack:
    boards: list[KeptBoard]
    left_out: list[LeftOut]
    markup: Markup  # in the pixels of `boards`


def stack(frames: Iterable[Frame], markup: Markup, scratch: Scratch) -> Stack:
    def keep(board: Board) -> KeptBoard:
        return KeptBoard(board.source, scratch.keep(board.pixels), scratch.keep(board.outline), board.codes)

    lined = line_up(frames, keep, markup)
    window = window_round(mask_of(lined.boards), _KEPT_MARGIN)  # every pixel of fixture costs time on every board
    cropped = [board.cut(window) for board in lined.boards]
    return Stack(cropped, lined.left_out, lined.markup.shifted(*shift_into(window)))


def mask_of(boards: Sequence[KeptBoard]) -> Mask:
    """Wherever the board or a part of it lay on at least a third of the boards."""
    votes = np.zeros(boards[0].outline.shape, np.uint16)
    for board in boards:
        votes += board.outline.whole() > 0
    return np.where(3 * votes >= len(boards), np.uint8(255), np.uint8(0))


def _cut(picture: Kept, window: Window) -> Kept:
    """The window in `whole_cells`, without a second copy on the disk."""
    spans = (np.arange(side)[span] for side, span in zip(picture.shape[:2], window, strict=True))
    all_rows, all_columns = (np.pad(span, (0, -len(span) % WHOLE_PX), "edge") for span in spans)

    def part(wanted: Window) -> Image:
        rows, columns = all_rows[wanted[0]], all_columns[wanted[1]]
        real = picture.part(np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1])
        below, beside = len(rows) - real.shape[0], len(columns) - real.shape[1]
        return cv2.copyMakeBorder(real, 0, below, 0, beside, cv2.BORDER_REPLICATE)

    return Kept((len(all_rows), len(all_columns), *picture.shape[2:]), part)
