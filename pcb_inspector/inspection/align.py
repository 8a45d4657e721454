"""Sub-pixel alignment: a rough pose, then one stiff mesh fitted to landmarks from coarse to fine.

The mesh follows bow and perspective, but is too stiff to bend round a defect and hide it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection import checks
from pcb_inspector.inspection.geometry import shrink_factor, shrunk
from pcb_inspector.inspection.landmarks import Landmarks, Sighting
from pcb_inspector.inspection.pose import Mesh, Pose, PoseFinder, scale_of
from pcb_inspector.inspection.values import Floats, Image, Mask

_KEYPOINT_PX = 900  # the golden image's longer side, at most, when keypoints are sought
_MESH_CELLS = 10
_STIFFNESS = 0.3
_ALIKE = 0.6  # a landmark that correlates this well is recognised
_ENOUGH_RECOGNISED = 0.55  # leaves room for a fault over a quarter of the board
_SURELY_RECOGNISED = 0.85


@dataclass(frozen=True)
class _Fit:
    pose: Pose
    recognised: float  # the share of the landmarks in view
    sharpness: float


class Aligner:
    def __init__(self, golden: Image, mask: Mask) -> None:
        self._factor = shrink_factor(golden.shape, _KEYPOINT_PX)
        greys, masks = self._pyramid(cv2.cvtColor(golden, cv2.COLOR_BGR2GRAY)), self._pyramid(mask)
        self._small_golden = greys[self._factor]
        self._finder = PoseFinder(self._small_golden, masks[self._factor])
        self._mesh = Mesh.over(golden.shape, max(64, max(golden.shape) / _MESH_CELLS))
        levels = [Landmarks(greys[f], masks[f], f, 16 if f > 1 else 32, 250 if f > 1 else 450) for f in greys]
        self._levels = [(level, self._mesh.shares(level.centres)) for level in levels[::-1] if len(level.centres)]
        if not len(levels[0].centres):
            raise FrameError("the picture shows no detail to align on: it is blank, too dark or out of focus")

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
            raise FrameError(checks.why_unrecognised(small, self._small_golden, None if guess is None else scale_of(guess)))
        checks.check_scale(scale_of(best.pose.homography))
        checks.check_focus(best.sharpness)
        return best.pose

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
                if best.recognised >= _SURELY_RECOGNISED:
                    break
        return best

    def _refined(self, greys: dict[int, Mask], guess: Floats) -> _Fit:
        turn = guess[:, :2]
        shift = guess[:, 2] * self._factor + (np.eye(2) - turn) @ np.full(2, (self._factor - 1) / 2)
        bow = np.zeros_like(self._mesh.nodes)  # each node's displacement, in golden pixels
        recognised = []
        for level, shares in self._levels:
            for _ in range(3):
                seen = level.sight(greys[level.factor], (level.centres + shares @ bow) @ turn.T + shift, turn)
                step = self._step(level, shares, seen, bow)
                bow += step
                if np.abs(shares @ step).mean() < 0.2 * level.factor:  # the next level can take it from here
                    break
            recognised.append(np.sum((seen.likeness > _ALIKE) & seen.in_view) / max(1, seen.in_view.sum()))
        pose = Pose(self._mesh, (self._mesh.nodes + bow) @ turn.T + shift)
        # Identity is judged at the keypoints' level: finer ones see mostly how one part differs from the next.
        judge = min(range(len(recognised)), key=lambda i: abs(self._levels[i][0].factor - max(2, self._factor)))
        sharp = seen.sharpness[seen.in_view]
        return _Fit(pose, recognised[judge], float(np.median(sharp)) if len(sharp) else 0)

    def _step(self, level: Landmarks, shares: Floats, seen: Sighting, bow: Floats) -> Floats:
        """The change of `bow` that best takes up the slips, with little say for those that their neighbours deny."""
        count = len(bow)
        stiffness = _STIFFNESS * level.factor**2 * self._mesh.bending
        trust = np.clip(seen.likeness, 0, 1) ** 2 * seen.in_view
        step = np.zeros_like(bow)
        for patience in (1.5, 0.4):
            denied = np.linalg.norm(seen.slip - shares @ step, axis=1) / (patience * level.factor)
            say = level.certainty * (trust / (1 + denied**2))[:, None, None]
            xx, xy, yy = (shares.T * say[:, i, j] @ shares for i, j in ((0, 0), (0, 1), (1, 1)))
            system = np.block([[xx + stiffness, xy], [xy, yy + stiffness]]) + 0.003 * np.eye(2 * count)
            pull = shares.T @ (say @ seen.slip[:, :, None])[:, :, 0] - stiffness @ bow
            step = cv2.solve(system, pull.T.reshape(-1, 1), flags=cv2.DECOMP_CHOLESKY)[1].reshape(2, count).T
        return step
