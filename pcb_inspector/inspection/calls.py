"""Gathers a defect map's hot cells into marks, one for each defect, and measures them."""

from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import strongest_channel
from pcb_inspector.inspection.values import CELL_PX, LOWEST_THRESHOLD, Box, Floats, Image, Mask

_BRIDGE = np.ones((2, 2), np.uint8)  # hot cells with one cold cell between them are one mark


@dataclass(frozen=True)
class Mark:
    box: Box  # in the golden image
    score: float
    length_px: float
    width_px: float
    area_px: float


def find_marks(defect_map: Floats, board: Image, restored: Image) -> list[Mark]:
    """Every mark from LOWEST_THRESHOLD up, strongest first. Outlines do not depend on the threshold in use."""
    warm = (defect_map >= LOWEST_THRESHOLD).view(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(warm, _BRIDGE))
    marks = []
    for label in range(1, count):
        x, y, width, height = map(int, stats[label, :4])
        scores = np.where(labels[y : y + height, x : x + width] == label, defect_map[y : y + height, x : x + width], 0)
        peak = float(scores.max())
        body = cv2.resize((scores >= min(0.5 * peak, 0.6)).view(np.uint8), None, None, CELL_PX, CELL_PX, cv2.INTER_NEAREST)
        window = np.s_[y * CELL_PX : (y + height) * CELL_PX, x * CELL_PX : (x + width) * CELL_PX]
        change = strongest_channel(cv2.absdiff(board[window], restored[window])) * body
        marks.append(_measured(change, x * CELL_PX, y * CELL_PX, peak))
    return sorted(marks, key=lambda mark: -mark.score)


def _measured(change: Mask, left: int, top: int, score: float) -> Mark:
    """The mark's outline runs where the change falls to half of its usual strong value, as an edge's does."""
    changed = change[change > 0]
    strong = np.partition(changed, len(changed) * 3 // 4)[len(changed) * 3 // 4]
    pixels = cv2.findNonZero((change >= strong / 2).view(np.uint8))
    x, y, width, height = cv2.boundingRect(pixels)
    short, long = sorted(cv2.minAreaRect(pixels)[1])
    return Mark((left + x, top + y, left + x + width, top + y + height), score, long + 1, short + 1, len(pixels))
