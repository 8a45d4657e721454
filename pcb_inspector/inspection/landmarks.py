"""Small textured squares of the golden image, and how far each has slipped in a frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import shrunk
from pcb_inspector.inspection.values import Floats, Mask

ALIKE = 0.6  # a landmark that correlates this well is recognised
_FLATTEST = 2.0  # grey levels a pixel; a flatter square shows only noise
_MOST_PIXELS = 100_000  # in all the squares of a level; beyond it, a fifth of them is used
_SOBEL_GAIN = 8
_BAND_TILES = 8
_SWELLING_DOUBT = 5  # in landmarks: a few edges that face one way must not pass a shift off as swelling


@dataclass(frozen=True)
class Sighting:
    """One value for each landmark."""

    likeness: Floats  # correlation with the golden image, -1 to 1
    slip: Floats  # (n, 2) golden pixels still to go; along a straight edge it is unknown, and stays near 0
    centres: Floats  # (n, 2) where it was looked for, in the frame's pixels of this level
    in_view: Floats  # bool


class Landmarks:
    """The landmarks of one level of the pyramid, which is shrunk by `factor`."""

    def __init__(self, grey: Mask, mask: Mask, factor: int, side: int, most: int) -> None:
        self.factor, self._side = factor, side
        along_x, along_y = (cv2.Sobel(grey, cv2.CV_16S, *order) for order in ((1, 0), (0, 1)))
        top_left = _best_squares(along_x, along_y, mask, side, most)
        self.centres: Floats = (top_left + side / 2) * factor - 0.5  # (n, 2) in the golden image at full size
        y, x = np.indices((side, side)).reshape(2, -1)
        self._square = np.stack([x - (side - 1) / 2, y - (side - 1) / 2, np.ones(len(x))]).astype(np.float32)
        # Among many, a part of each square's pixels will do. A knight's move apart, they cross edges of any direction.
        used = (x + 2 * y) % 5 < (1 if len(top_left) * side**2 > _MOST_PIXELS else 5)
        self._used = np.ascontiguousarray(self._square[:, used])

        def cut(image: Floats, pixels: Floats | slice = used) -> Floats:
            return image[top_left[:, 1:] + y[pixels], top_left[:, :1] + x[pixels]].astype(np.float32)

        looks, spread = _standardised(cut(grey))
        slopes = np.stack([cut(along_x), cut(along_y)], 1) / (_SOBEL_GAIN * spread[:, None])
        slopes -= slopes.mean(2, keepdims=True)
        # A slip that only dims or brightens a square is standardised away, and must not count as seen.
        slopes -= (slopes @ looks[:, :, None]) * looks[:, None]
        tensor = slopes @ slopes.transpose(0, 2, 1)
        energy = np.trace(tensor, axis1=1, axis2=2)[:, None, None] + 1e-9
        self.certainty: Floats = tensor / energy  # (n, 2, 2): in which directions a slip shows
        to_slip = np.linalg.inv(tensor + 0.01 * energy * np.eye(2, dtype=np.float32)) @ slopes
        self._probes = np.concatenate([looks[:, None], -to_slip], 1)  # of a standardised square: likeness and slip
        # Wider traces push every edge toward its dark side. That is no slip, though one square cannot tell.
        self._swelling = (to_slip @ np.hypot(*slopes.swapaxes(0, 1))[:, :, None])[:, :, 0]
        bold = np.flatnonzero(spread >= np.median(spread)) if len(spread) else np.zeros(0, int)  # noise matters least
        self._bold = bold[:: 1 + len(bold) // 160]
        self._bold_detail = _detail(cut(grey, np.s_[:])[self._bold], side) if len(bold) else bold

    def sight(self, grey: Mask, landings: Floats, turn: Floats) -> Sighting:
        """Looks for each at its (n, 2) full-size landing in the frame, turned by the (2, 2) `turn`."""
        centres = ((landings + 0.5) / self.factor - 0.5).astype(np.float32)
        looks = _standardised(_sampled(grey, centres, turn, self._used))[0]
        answers = (self._probes @ looks[:, :, None])[:, :, 0]
        likeness, slip = answers[:, 0], answers[:, 1:]
        swelling = self._swelling * np.clip(likeness, 0, 1)[:, None] ** 2
        slip -= self._swelling * np.vdot(swelling, slip) / (np.vdot(swelling, self._swelling) + _SWELLING_DOUBT)
        inside = (centres >= 0) & (centres < grey.shape[::-1])
        return Sighting(likeness, slip * self.factor, centres, inside[:, 0] & inside[:, 1])

    def sharpness(self, grey: Mask, seen: Sighting, turn: Floats) -> float:
        """How much fine detail the frame has, where the golden image has 1. One blurred region lowers it."""
        found = seen.likeness[self._bold] > ALIKE  # a blot over the others is a defect, not blur
        if not found.any():
            return 0
        detail = _detail(_sampled(grey, seen.centres[self._bold[found]], turn, self._square), self._side)
        softest, usual = np.percentile(detail / self._bold_detail[found], (8, 50))
        return float(min(usual, 1.4 * softest))  # single squares scatter, so they are allowed more


def _sampled(grey: Mask, centres: Floats, turn: Floats, offsets: Floats) -> Floats:
    """(centres, offsets) float32 grey levels. `offsets` is (3, offsets): x, y and 1."""
    poses = np.empty((2, len(centres), 3), np.float32)
    poses[..., :2], poses[..., 2] = turn[:, None], centres.T
    x, y = poses @ offsets
    return cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)


def _standardised(squares: Floats) -> tuple[Floats, Floats]:
    """Rows with mean 0 and length 1, which makes them blind to the light; and the lengths that they had."""
    centred = squares - squares.mean(1, keepdims=True)
    spread = np.sqrt(np.einsum("np,np->n", centred, centred))[:, None] + np.float32(1e-3)
    return centred / spread, spread


def _detail(squares: Floats, side: int) -> Floats:
    """For each square, the strength of what a slight blur would take from it, with the finest noise left out."""
    squares = _standardised(squares)[0].reshape(-1, side)
    detail = cv2.GaussianBlur(squares, (0, 0), 0.7) - cv2.GaussianBlur(squares, (0, 0), 1.4)
    strength: Floats = detail.reshape(-1, side, side)[:, 4:-4, 4:-4].std((1, 2)) + 1e-6
    return strength


def _best_squares(along_x: Floats, along_y: Floats, mask: Mask, side: int, most: int) -> Floats:
    """(n, 2) top-left corners: from each region of the board, the square that best shows a slip."""
    # A square is chosen by its middle, a tile of half its side, so that its edges do not slip out of it.
    tile = side // 2
    rows, columns = mask.shape[0] // tile, mask.shape[1] // tile
    if min(rows, columns) < 2:
        return np.zeros((0, 2), int)

    def means(one: Floats, other: Floats) -> Floats:
        """Of their product, in each tile. Band by band, since whole pictures of floats would take much memory."""
        bands = (np.s_[top : top + _BAND_TILES * tile] for top in range(0, rows * tile, _BAND_TILES * tile))
        products = (cv2.multiply(one[band], other[band], dtype=cv2.CV_32F) for band in bands)
        return np.vstack([shrunk(product, tile) for product in products]) / _SOBEL_GAIN**2

    xx, yy, xy = means(along_x, along_x), means(along_y, along_y), means(along_x, along_y)
    weakest = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    y, x = np.nonzero((xx + yy > _FLATTEST**2) & (shrunk(mask, tile) > 150))
    order = np.argsort(-(weakest + 0.05 * (xx + yy))[y, x], kind="stable")
    region_side = max(2.0, np.sqrt(rows * columns / most))
    regions = (y[order] // region_side) * columns + x[order] // region_side
    chosen = order[np.unique(regions, return_index=True)[1]]
    return (np.column_stack([x[chosen], y[chosen]]) * tile - tile // 2).clip(0, np.array(mask.shape[::-1]) - side)
