"""The way of one frame: check, align, match the light, restore, map, call, judge."""

from collections.abc import Callable, Sequence
from itertools import repeat
from time import perf_counter

import cv2
import numpy as np

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.calls import Mark, find_marks
from pcb_inspector.inspection.checks import pixels_of
from pcb_inspector.inspection.defect_map import Restorer
from pcb_inspector.inspection.geometry import box_round, corners
from pcb_inspector.inspection.late_pictures import LatePictures
from pcb_inspector.inspection.pose import Pose
from pcb_inspector.inspection.prepare import Preparer
from pcb_inspector.inspection.scoring import Scorer
from pcb_inspector.inspection.screened import Screen, ScreenedScorer, surroundings
from pcb_inspector.inspection.values import Box, Call, Frame, Image, Inspection, Kind, Pictures, Reference
from pcb_inspector.inspection.warp import halved_frame
from pcb_inspector.inspection.workers import meanwhile

Namer = Callable[[Image, Image, Sequence[Mark]], list[Kind]]  # from the board, the golden image and the marks on it


class Inspector:
    """Inspects boards of one product. A result depends on its own frame alone. Use it from one thread at a time."""

    def __init__(
        self,
        reference: Reference,
        restore: Restorer,
        name: Namer,
        mm_per_px: float | None = None,
        screen: Screen | None = None,
    ) -> None:
        self._reference, self._name, self._mm_per_px = reference, name, mm_per_px
        self._scorer = Scorer(reference, restore)
        self._preparer = Preparer(reference.golden, self._scorer.board_mask, self._scorer.unsteady)
        self._screened = screen and ScreenedScorer(reference, self._scorer, screen)

    def inspect(self, frame: Frame, threshold: float) -> Inspection:
        """A frame that cannot be judged gives an ERROR, with its reason."""
        inspection = judge(frame, threshold, lambda pixels: self._examine(pixels, frame.masked))
        return inspection.at_min_size(self._reference.min_size_px)

    def _examine(self, pixels: Image, masked: Sequence[Box]) -> tuple[Pictures, tuple[Call, ...]]:
        halved = self._screened and meanwhile(halved_frame, pixels)  # alignment leaves the other cores idle
        placed, pose = self._preparer.place(pixels)
        golden, masked = self._reference.golden, [pose.box_in_golden(box) for box in masked]
        pictures: Pictures
        if self._screened and halved and (in_parts := self._screened.score(placed, halved.result(), masked)):
            board, restored, defect_map = in_parts
            pictures = LatePictures(placed, restored, defect_map, pose.homography)
            marks = find_marks(defect_map, board, restored)
            placed.only(surroundings(marks), board)
        else:
            board = placed.whole()
            restored, defect_map = self._scorer.score(board, masked)
            pictures = Pictures(board, golden, restored, defect_map, pose.homography)
            marks = find_marks(defect_map, board, restored)
        boxes = _in_frame([mark.box for mark in marks], pose, pixels)
        calls = map(measured_call, marks, self._name(board, golden, marks), boxes, repeat(self._mm_per_px))
        return pictures, tuple(calls)


def judge(frame: Frame, threshold: float, examine: Callable[[Image], tuple[Pictures, tuple[Call, ...]]]) -> Inspection:
    """Times `examine` on the frame's pixels. A FrameError becomes the verdict ERROR."""
    started = perf_counter()
    try:
        pictures, candidates = examine(pixels_of(frame))
    except FrameError as error:
        return Inspection(frame.source, threshold, (perf_counter() - started) * 1000, reason=str(error))
    score = float(pictures.defect_map.max())
    return Inspection(frame.source, threshold, (perf_counter() - started) * 1000, score, candidates, None, pictures)


def measured_call(mark: Mark, kind: Kind, box: Box, mm_per_px: float | None) -> Call:
    """`box` is the mark's in the frame."""
    width, length = (side + 1 for side in sorted(cv2.minAreaRect(mark.pixels)[1]))
    area = len(mark.pixels)
    in_mm = (length * mm_per_px, width * mm_per_px, area * mm_per_px**2) if mm_per_px else ()
    return Call(box, mark.box, mark.score, kind, length, width, area, *in_mm, spread_px=mark.spread_px)


def _in_frame(boxes: list[Box], pose: Pose, frame: Image) -> list[Box]:
    if not boxes:
        return []
    # Boxes run along pixel edges, and the pose maps pixel centres.
    landed = pose.to_frame(np.vstack([corners(box) for box in boxes]) - 0.5) + 0.5
    return [box_round(four) for four in landed.clip(0, frame.shape[1::-1]).reshape(-1, 4, 2)]
