"""Gathers a defect map's hot cells into marks, one for each defect."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import box_of, strongest_channel
from pcb_inspector.inspection.values import CELL_PX, LOWEST_THRESHOLD, Box, Floats, Image, Mask

_BRIDGE = np.ones((2, 2), np.uint8)  # hot cells with one cold cell between them are one mark
_LONGEST_REACH = 5  # cells
_HALO = 3  # cells by which the hot ones may be longer than their defect


@dataclass(frozen=True, eq=False)
class Mark:
    pixels: Floats  # (n, 2) int32 x and y in the golden image
    score: float
    spread_px: float = 0.0  # the least that its hot cells can be long

    @property
    def box(self) -> Box:
        return box_of(self.pixels)


def find_marks(defect_map: Floats, board: Image, restored: Image) -> list[Mark]:
    """Every mark from LOWEST_THRESHOLD up, strongest first. Outlines do not depend on the threshold in use."""
    labels, rectangles = label_marks(defect_map)
    marks = []
    for label, (x, y, width, height) in sorted(rectangles.items()):
        scores = np.where(labels[y : y + height, x : x + width] == label, defect_map[y : y + height, x : x + width], 0)
        peak = float(scores.max())
        hot = (scores >= min(0.5 * peak, 0.6)).view(np.uint8)
        body = cv2.resize(hot, None, None, CELL_PX, CELL_PX, cv2.INTER_NEAREST)
        spread_px = CELL_PX * (max(cv2.boundingRect(hot)[2:]) - _HALO)
        window = np.s_[y * CELL_PX : (y + height) * CELL_PX, x * CELL_PX : (x + width) * CELL_PX]
        change = np.maximum(strongest_channel(cv2.absdiff(board[window], restored[window])), 1) * body
        marks.append(Mark(_outlined(change) + np.array([x, y], np.int32) * CELL_PX, peak, spread_px))
    return sorted(marks, key=lambda mark: -mark.score)


def label_marks(defect_map: Floats) -> tuple[Floats, dict[int, Sequence[int]]]:
    """Each cell's label, 0 where it is cold; and each label's x, y, width and height."""
    warm = (defect_map >= LOWEST_THRESHOLD).view(np.uint8)
    if not warm.any():
        return warm, {}
    bridged = _bridged(warm)
    # OpenCV's own statistics would take several times as long, since they measure the background too.
    labels = cv2.connectedComponents(bridged)[1]
    outlines, links = cv2.findContours(bridged, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = (outline for outline, (*_, parent) in zip(outlines, links[0], strict=True) if parent < 0)
    return labels, {int(labels[tuple(outline[0, 0, ::-1])]): cv2.boundingRect(outline) for outline in outer}


def _bridged(warm: Mask) -> Mask:
    """Joins the pieces of one defect. A scratch breaks where it crosses a pad, so long pieces reach further."""
    bridged = cv2.dilate(warm, _BRIDGE)
    for outline in cv2.findContours(warm, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if reach := min(_LONGEST_REACH, max(cv2.boundingRect(outline)[2:]) // 8):
            cv2.drawContours(bridged, [outline], 0, 1, 2 * reach + 1)
    return bridged


def _outlined(change: Mask) -> Floats:
    """The pixels of a mark. Its outline runs where the change falls to half of its strong value, as an edge's does."""
    changed = change[change > change.max() / 8]  # most of a small mark's cells is sound board
    strong = np.partition(changed, len(changed) * 3 // 4)[len(changed) * 3 // 4]
    return cv2.findNonZero((change >= strong / 2).view(np.uint8)).reshape(-1, 2)
