"""Matches a board's light to the golden image's: a tone curve for each channel, times one smooth gain.

Both have few terms and are fitted robustly, so that a stain or a large blot stays the difference that it is.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.inspection import checks
from pcb_inspector.inspection.geometry import edge_strength, shrink_factor, shrunk
from pcb_inspector.inspection.values import Floats, Image, Mask
from pcb_inspector.inspection.warp import NODE_PX

_DEGREE = 4
_GAIN_UNIT = 128  # the gain is applied as bytes, which is three times quicker than floats
_SAMPLES = 3000
_CLIPPED = 250


@dataclass(frozen=True, eq=False)
class Light:
    """What turns one frame's light into the golden image's."""

    curves: Image  # (256, 1, 3)
    gain: Mask  # on a grid that covers the golden image
    grid_px: Floats  # the width and height of one of its squares
    clips: bool  # a brighter frame clips highlights that the golden image holds
    grey: bool  # the golden image is, so colour in the frame must not count

    def gain_at_nodes(self, shape: tuple[int, ...]) -> Floats:
        to_grid = np.column_stack([np.diag(NODE_PX / self.grid_px), -NODE_PX / 2 / self.grid_px - 0.5])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self.gain.astype(np.float32), to_grid, shape[::-1], None, flags, cv2.BORDER_REPLICATE)

    def apply(self, board: Image, golden: Image, gain: Floats) -> None:
        """Changes a piece of the aligned board in place. The golden image and the gain are those of that piece."""
        if self.grey:
            board[:] = _greyed(board)
        at_least = golden & cv2.threshold(board, _CLIPPED, 255, cv2.THRESH_BINARY)[1] if self.clips else None
        cv2.LUT(board, self.curves, board)
        cv2.multiply(board, cv2.cvtColor(cv2.convertScaleAbs(gain), cv2.COLOR_GRAY2BGR), board, 1 / _GAIN_UNIT)
        if at_least is not None:  # where it clipped, the board is at least as bright as the golden image
            cv2.max(board, at_least, board)


class LightMatcher:
    def __init__(self, golden: Image, mask: Mask) -> None:
        factor = shrink_factor(golden.shape, 200)
        small_mask = shrunk(mask, factor)
        self._grid = small_mask.shape
        on_board = np.flatnonzero(small_mask == small_mask.max())
        self._places = np.sort(np.random.default_rng(0).permutation(on_board)[:_SAMPLES])
        rows, columns = np.divmod(self._places, self._grid[1])
        pixels = np.divmod(_flattest_pixels(golden, rows, columns, factor), golden.shape[1])
        self.points: Floats = np.dstack(pixels[::-1]).astype(np.float32)  # (places, pixels, 2): where it samples
        self._golden = _means(golden[pixels])
        self._grid_px = np.divide(golden.shape[1::-1], self._grid[::-1])
        y, x = (axis.ravel() for axis in np.meshgrid(*(np.linspace(-1, 1, side) for side in self._grid), indexing="ij"))
        self._terms = np.array([x**i * y**j for i in range(_DEGREE + 1) for j in range(_DEGREE + 1 - i)], np.float32)
        self._terms_at_places = self._terms.take(self._places, 1)
        self._grey = checks.is_grey(self._golden.T)

    def match(self, colours: Image) -> Light:
        """From the board's colours at `points`. Raises FrameError when its light is beyond matching."""
        samples = _means(_greyed(colours) if self._grey else colours)
        checks.check_light(samples.T, self._golden.T)
        curves, gain = self._fitted(samples)
        return Light(
            curves=np.rint(curves).clip(0, 255).astype(np.uint8, order="C")[:, None],
            gain=np.rint(gain.reshape(self._grid) * _GAIN_UNIT).clip(40, 255).astype(np.uint8),
            grid_px=self._grid_px,
            clips=bool((samples > _CLIPPED).any() and curves[-1].min() * gain.min() < 240),
            grey=self._grey,
        )

    def _fitted(self, board: Floats) -> tuple[Floats, Floats]:
        """From (3, places) samples: the (256, 3) tone curves, and the gain at every place of the grid."""
        golden, terms, theirs = self._golden, self._terms_at_places, self._golden.sum(0)
        exposure = np.median((theirs + 10) / (board.sum(0) + 10))
        toned = plain = board * exposure
        tone_terms, gain = _tone_terms(plain), np.ones(len(theirs), np.float32)
        for _ in range(4):
            miss = np.abs(toned * gain - golden).sum(0) / (theirs + 60)
            trust = 1 / (1 + (miss / (2.5 * np.median(miss) + 0.004)) ** 2) ** 2
            ours = toned.sum(0) + 1
            weight = trust * (ours / (theirs + 61)) ** 2
            unevenness = _regressed(terms, (theirs + 1) / ours - 1, weight, 3e-4 * trust.sum())
            gain = (1 + unevenness @ terms).clip(0.3, 2)
            bends = _regressed(tone_terms, golden / gain - plain, trust, 1e-4 * trust.sum())[:, None]
            toned = plain + (bends @ tone_terms)[:, 0]
        levels = np.arange(256) * exposure
        curves = levels + bends[:, 0] @ _tone_terms(levels)
        return curves.T, (1 + unevenness @ self._terms).clip(gain.min(), gain.max())  # no wild guesses off the board


def _means(colours: Image) -> Floats:
    """(3, places) float32 from (places, pixels, 3). The channel comes first, as numpy is slow along a short axis."""
    return np.ascontiguousarray(cv2.reduce(colours, 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F)[:, 0].T)


def _greyed(image: Image) -> Image:
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def _flattest_pixels(golden: Image, rows: Floats, columns: Floats, side: int) -> Floats:
    """For each square of the grid, the flat indices of pixels far from any edge.

    A square's mean would follow the etch as well as the light, most of all on a hatched pour.
    """
    edges = edge_strength(golden)
    y, x = np.indices((side, side))[:, :: 1 + side // 32, :: 1 + side // 32].reshape(2, -1)
    pixels = (rows[:, None] * side + y) * golden.shape[1] + columns[:, None] * side + x
    flattest = np.argsort(edges.take(pixels), axis=1, kind="stable")[:, : np.clip(len(y) // 4, 1, 16)]
    return np.take_along_axis(pixels, flattest, 1)


def _tone_terms(levels: Floats) -> Floats:
    """(..., 3, levels): offset, gain, and a change of gamma that fades out at both ends."""
    unit = np.minimum(levels / 255, 1)
    return np.stack([np.full_like(unit, 0.1), unit, np.sqrt(unit) - unit], -2)


def _regressed(terms: Floats, target: Floats, weight: Floats, ridge: float) -> Floats:
    """`terms` is (..., terms, places), and `target` (..., places)."""
    weighted = terms * weight
    system = weighted @ terms.swapaxes(-1, -2) + ridge * np.eye(terms.shape[-2])
    return np.linalg.solve(system, weighted @ target[..., None])[..., 0].astype(np.float32)
