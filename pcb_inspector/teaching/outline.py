"""Finds the board in a frame, so that the fixture is not inspected. In doubt, the whole frame is the board."""

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import disc, shrink_factor, shrunk, strongest_channel
from pcb_inspector.inspection.values import Floats, Image, Mask

_WORKING_PX = 1000
_UNLIKE = 4.0  # in units of how much the fixture differs from itself


def board_mask(frame: Image) -> Mask:
    """255 on the board and on all that overhangs it."""
    whole = np.full(frame.shape[:2], 255, np.uint8)
    small = shrunk(frame, shrink_factor(frame.shape, _WORKING_PX))
    if is_binarised(frame):
        return whole  # copper and laminate both reach the border; neither is a fixture
    unlike, faint = _unlike_fixture(small)
    plain = _solid(unlike)
    found = _with_faint_parts(plain, _solid(faint), unlike)
    rim, inside = _rim(found.shape), plain > 0
    # A close-up of a board has plain mask at its border too, but then that colour also lies between its pads.
    if found[rim].mean() > 0.3 * 255 or inside.mean() < 0.02 or _share_of_hull(unlike, plain) < 0.55:
        return whole
    # More marks outside than dust would make: some of the board has the fixture's very colour.
    if cv2.countNonZero(cv2.subtract(unlike, found)) > 0.015 * cv2.countNonZero(found):
        return whole
    found = cv2.erode(found, disc(1))  # an edge shows a little way out on the fixture
    # The small picture drops a remainder of pixels, so it is enlarged by its factor and not to the frame's size.
    factor = frame.shape[0] // small.shape[0]
    enlarge = np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2]])
    return cv2.inRange(cv2.warpAffine(found, enlarge, frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE), 128, 255)


def is_binarised(frame: Image) -> bool:
    samples = frame[::5, ::5]
    return bool(np.mean((samples < 30) | (samples > 225)) > 0.97 and np.any(samples > 225))


def _rim(shape: tuple[int, ...]) -> Mask:
    rim = np.ones(shape[:2], bool)
    rim[2:-2, 2:-2] = False
    return rim


def _unlike_fixture(small: Image) -> tuple[Mask, Mask]:
    """Pixels that are neither the colour along the frame's border nor a soft shadow on it; then faint edges too."""
    picture = cv2.GaussianBlur(small.astype(np.float32), (0, 0), 0.7)
    rim = _rim(small.shape)
    total = picture.sum(2) + 30
    hue = (picture + 10) / total[..., None]
    hue_off = np.linalg.norm(hue - np.median(hue[rim], 0), axis=2)
    brightness = np.log(total / np.median(total[rim]))
    edge, edge_in_any_colour = _steepness(brightness), strongest_channel(_steepness(np.log(picture + 10)))

    def beyond(values: Floats, least: float) -> Mask:
        return np.asarray(values > max(least, _UNLIKE * float(np.median(values[rim]))))

    unlike = beyond(hue_off, 0.11) | beyond(np.abs(brightness), 0.9) | beyond(edge, 0.08)
    faint = unlike | beyond(edge, 0.012) | beyond(edge_in_any_colour, 0.012)
    return unlike.astype(np.uint8) * 255, faint.astype(np.uint8) * 255


def _steepness(picture: Floats) -> Floats:
    return cv2.magnitude(cv2.Sobel(picture, -1, 1, 0, scale=1 / 8), cv2.Sobel(picture, -1, 0, 1, scale=1 / 8))


def _with_faint_parts(found: Mask, generous: Mask, unlike: Mask) -> Mask:
    """Adds what only a faint edge bounds, if it is large or bears marks: laminate near the fixture's colour does."""
    beyond = cv2.morphologyEx(cv2.subtract(generous, found), cv2.MORPH_OPEN, disc(3))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(beyond)
    marked = np.bincount(labels[unlike > 0], minlength=count)
    kept = (stats[:, cv2.CC_STAT_AREA] > 0.08 * cv2.countNonZero(found)) | (marked > 40)
    kept[0] = False
    return _filled(found | generous & cv2.dilate(kept[labels.astype(int)].astype(np.uint8) * 255, disc(5)))


def _solid(unlike: Mask) -> Mask:
    """The large pieces, with their gaps closed and their holes filled. Dust on the fixture is left out."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.morphologyEx(unlike, cv2.MORPH_CLOSE, disc(1)))
    if count == 1:
        return unlike
    spans = stats[1:, 2] * stats[1:, 3]
    large = np.isin(labels, 1 + np.flatnonzero(spans >= 0.01 * spans.max())).astype(np.uint8) * 255
    reach = max(2, round(0.025 * float(np.sqrt(spans.max()))))
    padded = cv2.copyMakeBorder(large, *(reach + 1,) * 4, cv2.BORDER_CONSTANT)
    inner = np.s_[reach + 1 : -reach - 1]
    return _filled(cv2.morphologyEx(padded, cv2.MORPH_CLOSE, disc(reach))[inner, inner])


def _filled(mask: Mask) -> Mask:
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(mask.copy(), outlines, -1, 255, -1)


def _share_of_hull(unlike: Mask, found: Mask) -> float:
    hull = cv2.fillConvexPoly(np.zeros_like(found), cv2.convexHull(cv2.findNonZero(found)), 255)
    return float(cv2.mean(unlike, hull)[0] / 255)
