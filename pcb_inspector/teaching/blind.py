"""Keeps ignored areas and codes out of the teaching."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import boxes_of_pieces, overlap, window_of
from pcb_inspector.inspection.values import Box, Mask
from pcb_inspector.teaching.golden import golden_of, on_fixture
from pcb_inspector.teaching.stack import KeptBoard


def code_places(boards: Sequence[KeptBoard]) -> tuple[Box, ...]:
    """A box round all the codes of each place where most boards have one. A code elsewhere is a stray label."""
    usual = np.zeros(boards[0].outline.shape, np.uint8)
    for box in (box for board in boards for box in board.codes):
        if 2 * sum(any(overlap(box, other) for other in board.codes) for board in boards) > len(boards):
            usual[window_of(box)] = 255
    return tuple(boxes_of_pieces(usual))


def made_alike(boards: Sequence[KeptBoard], blind: Mask | None) -> Sequence[KeptBoard]:
    """Every board gets the same pixels there, so that none looks odd for them, and nothing is learned from them."""
    if blind is None:
        return boards
    golden, seen = golden_of([board.pixels for board in boards]), cv2.bitwise_not(blind)
    return [replace(board, pixels=on_fixture(board.pixels, golden, seen)) for board in boards]
