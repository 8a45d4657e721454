"""The way of one frame: check, align, match the light, restore, map, call, judge."""

from collections.abc import Callable, Sequence
from time import perf_counter

import cv2
import numpy as np

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.calls import Mark, find_marks
from pcb_inspector.inspection.defect_map import Restorer, score_board
from pcb_inspector.inspection.geometry import box_round, corners
from pcb_inspector.inspection.pose import Pose
from pcb_inspector.inspection.prepare import Preparer
from pcb_inspector.inspection.values import Box, Call, Frame, Image, Inspection, Kind, Pictures, Reference

Namer = Callable[[Image, Image, Sequence[Mark]], list[Kind]]  # from the board, the golden image and the marks on it


class Inspector:
    """Inspects boards of one product. A result depends on its own frame alone. Use it from one thread at a time."""

    def __init__(self, reference: Reference, restore: Restorer, name: Namer, mm_per_px: float | None = None) -> None:
        self._reference, self._restore, self._name, self._mm_per_px = reference, restore, name, mm_per_px
        self._preparer = Preparer(reference.golden, reference.mask)

    def inspect(self, frame: Frame, threshold: float) -> Inspection:
        """A frame that cannot be judged gives an ERROR, with its reason."""
        started = perf_counter()
        try:
            if frame.pixels is None:
                raise FrameError(frame.fault or "the source gave no picture")
            pictures, candidates = self._examine(frame.pixels)
        except FrameError as error:
            return Inspection(frame.source, threshold, (perf_counter() - started) * 1000, reason=str(error))
        score = float(pictures.defect_map.max())
        return Inspection(frame.source, threshold, (perf_counter() - started) * 1000, score, candidates, None, pictures)

    def _examine(self, pixels: Image) -> tuple[Pictures, tuple[Call, ...]]:
        board, pose = self._preparer.prepare(pixels)
        golden = self._reference.golden
        restored, defect_map = score_board(board, self._reference, self._restore)
        if not np.isfinite(defect_map).all():
            raise FrameError("the defect map is not a number in places: the recipe or its model is damaged")
        marks = find_marks(defect_map, board, restored)
        boxes = _in_frame([mark.box for mark in marks], pose, pixels)
        calls = map(self._call, marks, self._name(board, golden, marks), boxes)
        return Pictures(board, golden, restored, defect_map, pose.homography), tuple(calls)

    def _call(self, mark: Mark, kind: Kind, box: Box) -> Call:
        width, length = (side + 1 for side in sorted(cv2.minAreaRect(mark.pixels)[1]))
        area, scale = len(mark.pixels), self._mm_per_px
        in_mm = (length * scale, width * scale, area * scale**2) if scale else ()
        return Call(box, mark.box, mark.score, kind, length, width, area, *in_mm)


def _in_frame(boxes: list[Box], pose: Pose, frame: Image) -> list[Box]:
    if not boxes:
        return []
    # Boxes run along pixel edges, and the pose maps pixel centres.
    landed = pose.to_frame(np.vstack([corners(box) for box in boxes]) - 0.5) + 0.5
    return [box_round(four) for four in landed.clip(0, frame.shape[1::-1]).reshape(-1, 4, 2)]
