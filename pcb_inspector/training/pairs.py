"""A defective picture with its clean target."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.checks import check_large_enough
from pcb_inspector.inspection.equalise import equalising_table
from pcb_inspector.inspection.geometry import (
    area_of,
    boxes_of_pieces,
    overlap,
    shifted_box,
    strongest_channel,
    window_of,
)
from pcb_inspector.inspection.values import Box, Floats, Image
from pcb_inspector.sources.decode import read_image
from pcb_inspector.training.datasets import Sample
from pcb_inspector.training.labels import DatasetError, Label, check_fit

_VISIBLE = 12  # grey levels beyond anything within a pixel in the other picture
_FEWEST_PX = 12
_MARGIN_PX = 6
_MOST_DIFFERENT = 0.2  # of the picture


@dataclass(frozen=True, eq=False)
class Pair:
    sample: Sample
    board: Image
    reference: Image
    table: Floats  # equalises the board, and its target too, so that the two differ in the boxes alone
    defects: tuple[Label, ...]
    strays: tuple[Box, ...]  # visible differences that have no label; such a place is neither a defect nor clean

    def target(self) -> Image:
        """The board with only its labelled boxes taken from the reference."""
        target = self.board.copy()
        for label in self.defects:
            target[window_of(label.box)] = self.reference[window_of(label.box)]
        return target


def load_pair(sample: Sample) -> Pair:
    """Without labels, the places where the two pictures differ are the defects."""
    assert sample.reference is not None
    board, reference = _read_picture(sample.image), _read_picture(sample.reference)
    if board.shape != reference.shape:
        ours, theirs = (f"{image.shape[1]} x {image.shape[0]}" for image in (board, reference))
        raise DatasetError(f"{sample.image} has {ours} pixels, but its reference {sample.reference} has {theirs}")
    differences = _differences(board, reference)
    if sample.labels is None:
        if sum(map(area_of, differences)) > _MOST_DIFFERENT * board.size / 3:
            raise DatasetError(f"{sample.image} differs all over from {sample.reference}: a pair must show one view")
        return Pair(sample, board, reference, equalising_table(board), tuple(Label(b, None) for b in differences), ())
    defects = check_fit(sample.labels, sample.image, board.shape[1], board.shape[0])
    strays = tuple(box for box in differences if not any(overlap(box, label.box) for label in defects))
    return Pair(sample, board, reference, equalising_table(board), defects, strays)


def boxes_within(boxes: Iterable[Box], part: Box) -> tuple[Box, ...]:
    """Those that reach into a part of the picture, clipped to it and counted from its corner."""
    return tuple(shifted_box(shared, -part[0], -part[1]) for box in boxes if (shared := overlap(box, part)))


def _read_picture(path: Path) -> Image:
    try:
        image = read_image(path)
        check_large_enough(image)
    except FrameError as error:
        raise DatasetError(f"{path}: {error}") from error
    return image


def _differences(board: Image, reference: Image) -> list[Box]:
    board, reference = cv2.blur(board, (3, 3)), cv2.blur(reference, (3, 3))
    near = np.ones((3, 3), np.uint8)
    beyond = cv2.max(cv2.subtract(board, cv2.dilate(reference, near)), cv2.subtract(cv2.erode(reference, near), board))
    visible = cv2.inRange(strongest_channel(beyond), _VISIBLE, 255)
    grown = cv2.dilate(visible, np.ones((2 * _MARGIN_PX + 1,) * 2, np.uint8))
    return [box for box in boxes_of_pieces(grown) if cv2.countNonZero(visible[window_of(box)]) >= _FEWEST_PX]
