"""Golden images: averages of aligned boards that bear no trace of one board's dust or defect."""

from collections.abc import Sequence
from functools import cached_property, reduce

import cv2
import numpy as np

from pcb_inspector.inspection.values import Image, Mask
from pcb_inspector.teaching.scratch import Kept, in_bands, in_memory

MOST_AVERAGED = 16
_MOST_IN_MEDIAN = 9


def golden_of(boards: Sequence[Kept]) -> Image:
    return in_bands(trimmed_mean, boards[:MOST_AVERAGED])


def trimmed_mean(pictures: Sequence[Image]) -> Image:
    """The mean without each pixel's darkest and brightest value."""
    if len(pictures) < 3:
        return cv2.convertScaleAbs(_total(pictures), alpha=1 / len(pictures))
    return cv2.convertScaleAbs(_trimmed_total(pictures), alpha=1 / (len(pictures) - 2))


def median_of(boards: Sequence[Kept]) -> Image:
    """Noisier than the golden image, but free even of a defect that several boards share."""

    def median(pictures: Sequence[Image]) -> Image:
        ranked = _darkest(pictures, len(pictures) // 2 + 1)
        return (_total([ranked[(len(pictures) - 1) // 2], ranked[-1]]) // 2).astype(np.uint8)

    return in_bands(median, boards[:_MOST_IN_MEDIAN])


class Others:
    """For each board, the `golden_of` all the other boards, without adding them all up again each time."""

    def __init__(self, boards: Sequence[Kept]) -> None:
        self._boards = boards[: MOST_AVERAGED + 1]

    def golden_without(self, index: int) -> Image:
        index = min(index, MOST_AVERAGED)  # every later board has the same first ones for its others
        if len(self._boards) <= 3:
            return golden_of([*self._boards[:index], *self._boards[index + 1 :]])

        def mean(bands: Sequence[Image]) -> Image:
            # Without the darkest board the next darkest is trimmed off in its place, and so with the brightest.
            board, total, next_darkest, next_brightest = bands
            rest = total - cv2.min(cv2.max(board, next_darkest), next_brightest)
            return cv2.convertScaleAbs(rest, alpha=1 / (len(self._boards) - 3))

        return in_bands(mean, [self._boards[index], *self._summary])

    @cached_property
    def _summary(self) -> list[Kept]:
        combinations = (_trimmed_total, _next_darkest, _next_brightest)
        return [in_memory(in_bands(combine, self._boards)) for combine in combinations]


def on_fixture(board: Kept, golden: Image, mask: Mask) -> Kept:
    """The board within the mask, and the golden image outside it."""
    return Kept(board.shape, lambda window: cv2.copyTo(board.part(window), mask[window], golden[window].copy()))


def _total(pictures: Sequence[Image]) -> Image:
    total = np.zeros(pictures[0].shape, np.uint16)
    for picture in pictures:
        total += picture
    return total


def _trimmed_total(pictures: Sequence[Image]) -> Image:
    trimmed: Image = _total(pictures) - reduce(cv2.min, pictures) - reduce(cv2.max, pictures)
    return trimmed


def _next_darkest(pictures: Sequence[Image]) -> Image:
    return _darkest(pictures, 2)[1]


def _next_brightest(pictures: Sequence[Image]) -> Image:
    return ~_next_darkest([~picture for picture in pictures])


def _darkest(pictures: Sequence[Image], count: int) -> list[Image]:
    """Each pixel's `count` lowest values, in order; many times quicker than numpy's `sort` along the first axis."""
    ranked: list[Image] = []
    for picture in pictures:
        rest = picture
        for place, held in enumerate(ranked):
            ranked[place], rest = cv2.min(held, rest), cv2.max(held, rest)
        ranked = [*ranked, rest][:count]
    return ranked
