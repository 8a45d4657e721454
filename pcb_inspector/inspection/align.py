"""Sub-pixel alignment: a rough pose, then one stiff bow fitted to landmarks from coarse to fine."""

from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection import checks
from pcb_inspector.inspection.bow import BowModes
from pcb_inspector.inspection.bow_fit import BowFit
from pcb_inspector.inspection.geometry import shrink_factor, shrunk
from pcb_inspector.inspection.landmarks import ALIKE, Landmarks
from pcb_inspector.inspection.pose import Pose, PoseFinder, scale_of
from pcb_inspector.inspection.values import Floats, Image, Mask

_KEYPOINT_PX = 900  # the golden image's longer side, at most, when keypoints are sought
_MOST_STEPS = 8
_CLOSE_ENOUGH = 0.6  # in pixels of a level; what is left after such a step is a fraction of it
_FEWEST_WITNESSES = 10  # one defect could spoil most of a smaller number of landmarks
_ENOUGH_RECOGNISED = 0.55  # leaves room for a fault over a quarter of the board
_SURELY_RECOGNISED = 0.75


@dataclass(frozen=True)
class _Fit:
    pose: Pose
    recognised: float  # the share of the landmarks in view
    sharpness: float
    settled: bool


class Aligner:
    def __init__(self, golden: Image, mask: Mask) -> None:
        self._factor = shrink_factor(golden.shape, _KEYPOINT_PX)
        greys, masks = self._pyramid(cv2.cvtColor(golden, cv2.COLOR_BGR2GRAY)), self._pyramid(mask)
        self._small_golden = greys[self._factor]
        self._size, self._modes = (golden.shape[1], golden.shape[0]), BowModes(golden.shape)
        levels = [Landmarks(greys[f], masks[f], f, 16 if f > 1 else 32, 250 if f > 1 else 800) for f in greys]
        self._levels = [self._bow_fit(level) for level in levels[::-1] if len(level.centres)]
        self._finder = PoseFinder(self._small_golden, masks[self._factor], turn_is_refined=_can_bend(levels[0]))

    def align(self, frame: Image) -> Pose:
        """Raises FrameError, with the likeliest cause, when this board is not to be seen sharply in the frame."""
        greys = self._pyramid(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
        small = greys[self._factor]
        best = self._best_fit(greys)
        if best is None or best.recognised < _ENOUGH_RECOGNISED:
            mirrored = self._best_fit(self._pyramid(cv2.flip(greys[1], 1)))
            if mirrored and mirrored.recognised >= _SURELY_RECOGNISED:
                raise FrameError("the picture is mirrored")
            guess = self._finder.by_keypoints(small, "sift")
            raise FrameError(
                checks.why_unrecognised(small, self._small_golden, None if guess is None else scale_of(guess))
            )
        checks.check_scale(scale_of(best.pose.homography))
        checks.check_focus(best.sharpness)
        return best.pose

    def _bow_fit(self, level: Landmarks) -> BowFit:
        """A coarse level is too rough for the short waves."""
        count = max(3, len(self._modes.cost) // level.factor) if _can_bend(level) else 1
        return BowFit(level, self._modes.at(level.centres)[:, :count], self._modes.cost[:count])

    def _pyramid(self, grey: Mask) -> dict[int, Mask]:
        levels = {1: grey}
        while (factor := max(levels)) < 4 * self._factor:
            levels[2 * factor] = shrunk(levels[factor], 2)
        return levels

    def _best_fit(self, greys: dict[int, Mask]) -> _Fit | None:
        best = None
        for guess in self._finder.guesses(greys[self._factor]):
            if 0.5 < scale_of(guess) < 2:
                fit = self._refined(greys, guess)
                if best is None or fit.recognised > best.recognised:
                    best = fit
                if best.settled and best.recognised >= _SURELY_RECOGNISED:
                    break
        return best

    def _refined(self, greys: dict[int, Mask], guess: Floats) -> _Fit:
        turn = guess[:, :2]
        shift = guess[:, 2] * self._factor + (np.eye(2) - turn) @ np.full(2, (self._factor - 1) / 2)
        bow = np.zeros((len(self._modes.cost), 2))
        recognised, sharpness, settled = None, 1.0, True
        for fit in self._levels:
            level, modes = fit.level, fit.modes
            amplitudes = bow[: modes.shape[1]]
            for _ in range(_MOST_STEPS if level.factor > 1 else 3):
                seen = level.sight(greys[level.factor], (level.centres + modes @ amplitudes) @ turn.T + shift, turn)
                step = fit.step(seen, amplitudes)
                amplitudes += step
                if np.abs(modes @ step).max() < _CLOSE_ENOUGH * level.factor:
                    break
            else:
                settled = settled and level.factor <= 2  # finer ones may dither over parts that have moved
            if len(modes) < _FEWEST_WITNESSES:
                continue
            # Finer levels see mostly how one part differs from the next, not which product this is.
            if level.factor >= 2 * self._factor or recognised is None:
                recognised = float(np.sum((seen.likeness > ALIKE) & seen.in_view) / max(1, seen.in_view.sum()))
            if level.factor == 1:
                sharpness = level.sharpness(greys[1], seen, turn)
        # On a nearly plain picture nothing speaks against the guess, and any difference is left to the network.
        pose = Pose(self._size, self._modes, bow, turn, shift)
        return _Fit(pose, 1 if recognised is None else recognised, sharpness, settled)


def _can_bend(level: Landmarks) -> bool:
    """A few landmarks, which a defect could sway, only shift the board."""
    return len(level.centres) >= 2 * _FEWEST_WITNESSES
