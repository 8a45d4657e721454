"""Turns what good boards show into a tolerance: for each place, the evidence that scores 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import disc
from pcb_inspector.inspection.values import Floats
from pcb_inspector.teaching.scratch import Kept, Scratch, in_bands

_DEVIATIONS = 2.0  # above the mean of good boards: about one in forty would exceed it
_HEADROOM = 1.15
_ODD = 1.35  # a board that the others would score this high is not believed to be good
_ODD_RATIO = 2.3  # unless good boards scatter that much: where parts move, some score twice what a typical one does


@dataclass(frozen=True)
class Calibration:
    tolerance: Floats
    scores: tuple[float, ...]  # of the witnesses, each as if it had been left out of the teaching


def calibrate(
    maps: Sequence[Kept], floor: float, stretches: tuple[float, float], witnesses: Sequence[int] = ()
) -> Calibration:
    """tolerance = stretch x (floor + what the good boards' `maps` usually show nearby).

    The stretch, kept within `stretches`, is set per board: it comes from the worst place of each witness, judged by
    the other maps. Witnesses are the indices of the maps that the fit did not see; by default, all.
    """
    usual, peaks = _usual_and_peaks(maps, floor)
    peaks = peaks[list(witnesses) or slice(None)]
    spread = peaks.std(ddof=1) if len(peaks) > 1 else 0
    # The spread of a few boards can be wild, and a threshold far above all of them would pass defects.
    stretch = float(np.clip(min(peaks.mean() + _DEVIATIONS * spread, _HEADROOM * peaks.max()), *stretches))
    return Calibration((stretch * (floor + usual)).astype(np.float32), tuple(map(float, peaks / stretch)))


def oddest(maps: Sequence[Kept], floor: float, least_stretch: float) -> int | None:
    """The index of the board that the others clearly reject, if there is one."""
    # Only what most boards show at a place is excused, so that two with the same defect cannot vouch for each other.
    with Scratch() as scratch:
        widened = [scratch.keep(_widened(each.whole())) for each in maps]
        usual = in_bands(lambda bands: np.sort(bands, axis=0)[(len(bands) - 1) // 2].copy(), widened)
    peaks = np.array([(each.whole() / (floor + usual)).max() for each in maps])
    typical = np.sort(peaks)[(len(peaks) - 1) // 2]  # half of the boards may be defective without raising it
    return int(peaks.argmax()) if peaks.max() >= max(_ODD * least_stretch, _ODD_RATIO * typical) else None


def _usual_and_peaks(maps: Sequence[Kept], floor: float) -> tuple[Floats, Floats]:
    """The upper range of all the maps at each place, and each map's worst place against that of the others."""
    total = reduce(np.add, (each.whole() for each in maps))
    squares = reduce(np.add, (np.square(each.whole()) for each in maps))
    peaks = [
        (each / (floor + _upper_range(total - each, squares - each * each, len(maps) - 1))).max()
        for each in map(Kept.whole, maps)
    ]
    return _upper_range(total, squares, len(maps)), np.array(peaks)


def _upper_range(total: Floats, squares: Floats, count: int) -> Floats:
    mean = total / count
    return _widened(mean + _DEVIATIONS * np.sqrt(np.maximum(squares / count - mean * mean, 0)))


def _widened(evidence: Floats) -> Floats:
    """What happened here may happen next door."""
    return cv2.GaussianBlur(cv2.dilate(evidence, disc(3)), (0, 0), 1.2)
