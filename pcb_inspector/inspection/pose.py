"""Where a board lies in its frame: first guesses from keypoints, and the exact answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from pcb_inspector.inspection.bow import BowModes
from pcb_inspector.inspection.geometry import box_round, corners, moved, shrunk
from pcb_inspector.inspection.values import Box, Floats, Mask
from pcb_inspector.inspection.warp import NODE_PX, Warp

_FEWEST_MATCHES = 6
_FEWEST_HALVED_MATCHES = 20  # a wrong guess costs more than the next method


@dataclass(frozen=True)
class Pose:
    """A point of the golden image is displaced by the bow, then turned and shifted into the frame."""

    size: tuple[int, int]  # the golden image's width and height
    modes: BowModes
    bow: Floats  # (modes, 2) golden pixels
    turn: Floats  # (2, 2)
    shift: Floats  # (2,)

    def to_frame(self, points: Floats) -> Floats:
        landed: Floats = (points + self.modes.at(points) @ self.bow) @ self.turn.T + self.shift
        return landed

    def box_in_golden(self, box: Box) -> Box:
        """The upright box round one that is given in the frame."""
        wanted = corners(box) - 0.5  # boxes run along pixel edges, and the pose maps pixel centres
        back = np.linalg.inv(self.homography)
        flat = moved(wanted, back)
        return box_round(2 * flat - moved(self.to_frame(flat), back) + 0.5)  # less what the bow adds there

    @cached_property
    def homography(self) -> Floats:
        """The nearest flat map from golden image to frame."""
        points = np.indices((5, 5)).reshape(2, -1).T * self.size / 4
        return cv2.findHomography(points, self.to_frame(points))[0]

    @cached_property
    def warp(self) -> Warp:
        xs, ys = ((np.arange(-1, side // NODE_PX + 2) + 0.5) * NODE_PX - 0.5 for side in self.size)
        nodes = np.dstack(np.meshgrid(xs, ys)) + self.modes.on_grid(xs, ys, self.bow)
        return Warp(cv2.transform(nodes, np.column_stack([self.turn, self.shift])).astype(np.float32))


class PoseFinder:
    """Guesses a board's pose, at any rotation, from grey pictures that are shrunk by one and the same factor."""

    def __init__(self, golden: Mask, mask: Mask, *, turn_is_refined: bool) -> None:
        """Halved pictures give the turn to about a degree, which will do only if it is refined afterwards."""
        self._golden, self._mask = golden, mask
        self._methods = ("halved orb", "orb", "sift") if turn_is_refined else ("orb", "sift")
        self._described: dict[str, tuple[Floats, Any]] = {}

    def guesses(self, frame: Mask) -> Iterator[Floats]:
        """(2, 3) maps from golden image to frame, the cheapest first."""
        centred = np.column_stack([np.eye(2), (np.array(frame.shape) - self._golden.shape)[::-1] / 2])
        same_size = np.abs(centred[:, 2]).max() <= 2
        if same_size:
            yield centred
        for method in self._methods:
            if (guess := self.by_keypoints(frame, method)) is not None:
                yield guess
        if not same_size:  # straight traces alone have no keypoints
            yield centred

    def by_keypoints(self, frame: Mask, method: str) -> Floats | None:
        if method not in self._described:
            self._described[method] = _keypoints(self._golden, self._mask, method)
        (ours, our_looks), (theirs, their_looks) = self._described[method], _keypoints(frame, None, method)
        if min(len(ours), len(theirs)) < _FEWEST_MATCHES:
            return None
        matcher = cv2.BFMatcher(cv2.NORM_L2 if method == "sift" else cv2.NORM_HAMMING)
        matches = [a for a, b in matcher.knnMatch(our_looks, their_looks, 2) if a.distance < 0.9 * b.distance]
        if len(matches) < _FEWEST_MATCHES:
            return None
        source, target = ours[[m.queryIdx for m in matches]], theirs[[m.trainIdx for m in matches]]
        guess, inliers = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=3, maxIters=5000)
        fewest = _FEWEST_HALVED_MATCHES if method == "halved orb" else _FEWEST_MATCHES
        return guess if guess is not None and inliers.sum() >= fewest else None


def scale_of(guess: Floats) -> float:
    return float(np.sqrt(abs(np.linalg.det(guess[:2, :2]))))


def _keypoints(grey: Mask, mask: Mask | None, method: str) -> tuple[Floats, Any]:
    factor = 2 if method == "halved orb" else 1
    grey, mask = shrunk(grey, factor), None if mask is None else shrunk(mask, factor)
    if method == "sift":
        stretched = cv2.normalize(grey, np.empty_like(grey), 0, 255, cv2.NORM_MINMAX)
        points, looks = cv2.SIFT.create(2500).detectAndCompute(stretched, mask)
    else:  # a station's magnification is fixed, so the quick detector searches one scale only
        detector = cv2.ORB.create(600 // factor, nlevels=1, edgeThreshold=16, fastThreshold=12)
        points, looks = detector.detectAndCompute(grey, mask)
    return (np.array([point.pt for point in points], np.float32) + 0.5) * factor - 0.5, looks
