"""The paper's way of one frame: restore, subtract, threshold. There is no golden image and no alignment."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.calls import find_marks
from pcb_inspector.inspection.chain import Namer, judge, measured_call
from pcb_inspector.inspection.checks import check_large_enough, crispness
from pcb_inspector.inspection.defect_map import Restoration
from pcb_inspector.inspection.geometry import shrunk
from pcb_inspector.inspection.values import CELL_PX, Call, Frame, Image, Inspection, Pictures

_EXPOSURES = (0.5, 2.0)  # of the darkest and the brightest training picture
_LEAST_CRISPNESS = 0.45  # of the softest
_LEAST_STRUCTURE = 0.4  # of the contrast, left after averaging over cells; of noise a quarter is left


class Look(NamedTuple):
    """What tells a picture that is dark, washed out or blurred, when there is no golden image to compare it with."""

    brightness: float
    crispness: float  # as a share of the brightness

    @classmethod
    def of(cls, image: Image) -> "Look":
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        brightness = float(grey[::4, ::4].mean()) + 1
        return cls(brightness, crispness(cv2.blur(grey, (3, 3))) / brightness)


class UnguidedInspector:
    """`restore` gives a confidence of 1 for a score of 1. `looks` spans the pictures that it was trained on."""

    def __init__(
        self, restore: Callable[[Image], Restoration], looks: tuple[Look, Look], name: Namer, mm_per_px: float | None
    ) -> None:
        self._restore, self._looks, self._name, self._mm_per_px = restore, looks, name, mm_per_px

    def inspect(self, frame: Frame, threshold: float) -> Inspection:
        """A frame that cannot be judged gives an ERROR, with its reason."""
        return judge(frame, threshold, self._examine)

    def _examine(self, pixels: Image) -> tuple[Pictures, tuple[Call, ...]]:
        self._check(pixels)
        height, width = pixels.shape[:2]
        board = cv2.copyMakeBorder(pixels, 0, -height % CELL_PX, 0, -width % CELL_PX, cv2.BORDER_REFLECT)
        restoration = self._restore(board)
        restored, defect_map = restoration.image, restoration.confidence
        marks = find_marks(defect_map, board, restored)
        calls = []
        for mark, kind in zip(marks, self._name(board, restored, marks), strict=True):
            x0, y0, x1, y1 = mark.box
            box = min(x0, width - 1), min(y0, height - 1), min(x1, width), min(y1, height)
            calls.append(measured_call(mark, kind, box, self._mm_per_px))
        return Pictures(board, restored, restored, defect_map, np.eye(3)), tuple(calls)

    def _check(self, pixels: Image) -> None:
        """Equalising would make any of these look like a board, and a picture with no detail has no defect."""
        check_large_enough(pixels)
        look, (least, most) = Look.of(pixels), self._looks
        if look.brightness < _EXPOSURES[0] * least.brightness:
            raise FrameError("the picture is much darker than any that the model was trained on")
        if look.brightness > _EXPOSURES[1] * most.brightness:
            raise FrameError("the picture is much brighter than any that the model was trained on")
        if look.crispness <= _LEAST_CRISPNESS * least.crispness:
            raise FrameError("the picture is blurred, or holds no board")
        grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        if _contrast(shrunk(grey, CELL_PX)) < _LEAST_STRUCTURE * _contrast(grey):
            raise FrameError("the picture holds noise, not a board")


def _contrast(grey: Image) -> float:
    return float(cv2.meanStdDev(grey)[1].item())
