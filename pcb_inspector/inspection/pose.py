"""Where a board lies in its frame: first guesses from keypoints, and the mesh that holds the exact answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import Any

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import corners
from pcb_inspector.inspection.values import Floats, Image, Mask

_FEWEST_MATCHES = 6


@dataclass(frozen=True)
class Mesh:
    """A grid of nodes over the golden image, from its first pixel to just past its last."""

    xs: Floats  # whole numbers
    ys: Floats

    @classmethod
    def over(cls, shape: tuple[int, ...], spacing_px: float) -> "Mesh":
        height, width = shape[:2]
        return cls(*(np.rint(np.linspace(0, side, max(2, round(side / spacing_px)) + 1)) for side in (width, height)))

    @cached_property
    def nodes(self) -> Floats:
        """(n, 2) x and y, row by row."""
        return np.stack(np.meshgrid(self.xs, self.ys), -1).reshape(-1, 2)

    @cached_property
    def bending(self) -> Floats:
        """(n, n) quadratic form of how much a displacement bends the mesh. Affine ones cost nothing."""
        count = len(self.nodes)
        basis = np.eye(count).reshape(len(self.ys), len(self.xs), count)
        parts = np.diff(basis, 2, 0), np.diff(basis, 2, 1), 2**0.5 * np.diff(np.diff(basis, 1, 0), 1, 1)
        curvature = np.vstack([part.reshape(-1, count) for part in parts])
        return curvature.T @ curvature

    def shares(self, points: Floats) -> Floats:
        """(points, n) bilinear weights of the nodes at each of the (x, y) points."""
        across, down = (
            np.column_stack([np.interp(values, knots, hat) for hat in np.eye(len(knots))])
            for values, knots in zip(points.T, (self.xs, self.ys), strict=True)
        )
        weights: Floats = (down[:, :, None] * across[:, None, :]).reshape(len(points), -1)
        return weights


@dataclass(frozen=True)
class Pose:
    mesh: Mesh
    landings: Floats  # (n, 2): where each node of the mesh lies in the frame

    @cached_property
    def homography(self) -> Floats:
        """The nearest flat map from golden image to frame."""
        return cv2.findHomography(self.mesh.nodes, self.landings)[0]

    def to_frame(self, points: Floats) -> Floats:
        landed: Floats = self.mesh.shares(points) @ self.landings
        return landed

    def straightened(self, frame: Image) -> tuple[Image, Mask | None]:
        """The frame resampled, once, into the golden image's coordinates; and what lay outside it, if anything did."""
        xs, ys = self.mesh.xs.astype(int), self.mesh.ys.astype(int)
        grid = self.landings.reshape(len(ys), len(xs), 2).astype(np.float32)
        board, unseen = np.empty((ys[-1], xs[-1], 3), np.uint8), None
        for (row, (y0, y1)), (column, (x0, x1)) in product(enumerate(pairwise(ys)), enumerate(pairwise(xs))):
            size, window = (x1 - x0, y1 - y0), np.s_[y0:y1, x0:x1]
            quad = grid[[row, row, row + 1, row + 1], [column, column + 1, column + 1, column]]
            piece = cv2.getPerspectiveTransform(corners((0, 0, *size)).astype(np.float32), quad)
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            cv2.warpPerspective(frame, piece, size, board[window], flags, cv2.BORDER_REPLICATE)
            if (quad < 0).any() or (quad > frame.shape[1::-1]).any():
                unseen = np.zeros(board.shape[:2], np.uint8) if unseen is None else unseen
                all_seen = np.zeros(frame.shape[:2], np.uint8)
                cv2.warpPerspective(all_seen, piece, size, unseen[window], cv2.WARP_INVERSE_MAP, borderValue=255)
        return board, unseen


class PoseFinder:
    """Guesses a board's pose, at any rotation, from grey pictures that are shrunk by one and the same factor."""

    def __init__(self, golden: Mask, mask: Mask) -> None:
        self._golden, self._mask = golden, mask
        self._described: dict[str, tuple[Floats, Any]] = {}

    def guesses(self, frame: Mask) -> Iterator[Floats]:
        """(2, 3) maps from golden image to frame, the cheapest first."""
        centred = np.column_stack([np.eye(2), (np.array(frame.shape) - self._golden.shape)[::-1] / 2])
        same_size = np.abs(centred[:, 2]).max() <= 2
        if same_size:
            yield centred
        for method in ("orb", "sift"):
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
        matcher = cv2.BFMatcher(cv2.NORM_HAMMING if method == "orb" else cv2.NORM_L2)
        matches = [a for a, b in matcher.knnMatch(our_looks, their_looks, 2) if a.distance < 0.9 * b.distance]
        if len(matches) < _FEWEST_MATCHES:
            return None
        source, target = ours[[m.queryIdx for m in matches]], theirs[[m.trainIdx for m in matches]]
        guess, inliers = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=3, maxIters=5000)
        return guess if guess is not None and inliers.sum() >= _FEWEST_MATCHES else None


def scale_of(guess: Floats) -> float:
    return float(np.sqrt(abs(np.linalg.det(guess[:2, :2]))))


def _keypoints(grey: Mask, mask: Mask | None, method: str) -> tuple[Floats, Any]:
    # A station's magnification is fixed, so the quick detector searches one scale only.
    quick = method == "orb"
    detector = cv2.ORB.create(600, nlevels=1, edgeThreshold=16, fastThreshold=12) if quick else cv2.SIFT.create(2500)
    stretched = grey if quick else cv2.normalize(grey, np.empty_like(grey), 0, 255, cv2.NORM_MINMAX)
    points, looks = detector.detectAndCompute(stretched, mask)
    return np.array([point.pt for point in points], np.float32), looks
