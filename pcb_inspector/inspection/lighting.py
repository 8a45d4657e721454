"""Matches a board's light to the golden image's: a tone curve for each channel, times one smooth gain.

Both have few terms and are fitted robustly, so that a stain or a large blot stays the difference that it is.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.inspection import checks
from pcb_inspector.inspection.geometry import edge_strength, shrink_factor, shrunk
from pcb_inspector.inspection.values import Box, Floats, Image, Mask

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

    def apply(self, board: Image, golden: Image, box: Box, factor: int = 1) -> None:
        """Changes a box of the aligned board in place. It and the golden image's box are shrunk by `factor`."""
        if self.grey:
            board[:] = _greyed(board)
        at_least = golden & cv2.threshold(board, _CLIPPED, 255, cv2.THRESH_BINARY)[1] if self.clips else None
        cv2.LUT(board, self.curves, board)
        to_grid = np.column_stack([np.diag(factor / self.grid_px), (np.add(box[:2], factor / 2)) / self.grid_px - 0.5])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        gain = cv2.warpAffine(self.gain, to_grid, board.shape[1::-1], None, flags, cv2.BORDER_REPLICATE)
        cv2.multiply(board, cv2.cvtColor(gain, cv2.COLOR_GRAY2BGR), board, 1 / _GAIN_UNIT)
        if at_least is not None:  # where it clipped, the board is at least as bright as the golden image
            cv2.max(board, at_least, board)


class LightMatcher:
    def __init__(self, golden: Image, mask: Mask) -> None:
        factor = shrink_factor(golden.shape, 200)
        small_mask = shrunk(mask, factor)
        self._grid = small_mask.shape
        on_board = np.flatnonzero(small_mask == small_mask.max())
        self._places = np.random.default_rng(0).permutation(on_board)[:_SAMPLES]
        rows, columns = np.divmod(self._places, self._grid[1])
        pixels = np.divmod(_flattest_pixels(golden, rows, columns, factor), golden.shape[1])
        self.points: Floats = np.dstack(pixels[::-1]).astype(np.float32)  # (places, pixels, 2): where it samples
        self._golden = golden[pixels].mean(1)
        self._grid_px = np.divide(golden.shape[1::-1], self._grid[::-1])
        y, x = (axis.ravel() for axis in np.meshgrid(*(np.linspace(-1, 1, side) for side in self._grid), indexing="ij"))
        self._terms = np.column_stack([x**i * y**j for i in range(_DEGREE + 1) for j in range(_DEGREE + 1 - i)])
        self._grey = checks.is_grey(self._golden)

    def match(self, colours: Image) -> Light:
        """From the board's colours at `points`. Raises FrameError when its light is beyond matching."""
        samples = cv2.reduce(_greyed(colours) if self._grey else colours, 1, cv2.REDUCE_AVG, dtype=cv2.CV_64F)[:, 0]
        checks.check_light(samples, self._golden)
        curves, gain = self._fitted(samples)
        return Light(
            curves=np.rint(curves).clip(0, 255).astype(np.uint8)[:, None],
            gain=np.rint(gain.reshape(self._grid) * _GAIN_UNIT).clip(40, 255).astype(np.uint8),
            grid_px=self._grid_px,
            clips=bool((samples > _CLIPPED).any() and curves[-1].min() * gain.min() < 240),
            grey=self._grey,
        )

    def _fitted(self, board: Floats) -> tuple[Floats, Floats]:
        """The (256, 3) tone curves, and the gain at every place of the grid."""
        golden, terms = self._golden, self._terms[self._places]
        exposure = np.median((golden.sum(1) + 10) / (board.sum(1) + 10))
        levels = np.arange(256.0) * exposure
        toned, gain = board * exposure, np.ones(len(board))
        curves = np.empty((256, 3))
        for _ in range(4):
            miss = np.abs(toned * gain[:, None] - golden).sum(1) / (golden.sum(1) + 60)
            trust = 1 / (1 + (miss / (2.5 * np.median(miss) + 0.004)) ** 2) ** 2
            ours, theirs = toned.sum(1) + 1, golden.sum(1) + 1
            weight = trust / (theirs + 60) ** 2
            unevenness = _regressed(terms * ours[:, None], theirs - ours, weight, 3e-4 * trust.sum())
            gain = (1 + terms @ unevenness).clip(0.3, 2)
            for channel in range(3):
                plain = board[:, channel] * exposure
                bend = _regressed(_tone_terms(plain), golden[:, channel] / gain - plain, trust, 1e-4 * trust.sum())
                curves[:, channel] = levels + _tone_terms(levels) @ bend
                toned[:, channel] = plain + _tone_terms(plain) @ bend
        return curves, (1 + self._terms @ unevenness).clip(gain.min(), gain.max())  # no wild guesses off the board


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
    """Offset, gain, and a change of gamma that fades out at both ends."""
    unit = np.minimum(levels / 255, 1)
    return np.column_stack([np.full_like(unit, 0.1), unit, np.sqrt(unit) - unit])


def _regressed(terms: Floats, target: Floats, weight: Floats, ridge: float) -> Floats:
    weighted = terms.T * weight
    return np.linalg.solve(weighted @ terms + ridge * np.eye(terms.shape[1]), weighted @ target)
