"""The paper's preprocessing: histogram equalisation of the luminance, then a 3 x 3 median filter."""

import cv2
import numpy as np

from pcb_inspector.inspection.values import Floats, Image

_LEVELS = np.arange(256)


def equalising_table(image: Image) -> Floats:
    """(256,) uint8: the level that each luminance goes to. A part of a picture takes the whole picture's table."""
    luminance = cv2.extractChannel(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb), 0)
    counts = cv2.calcHist([luminance], [0], None, [256], [0, 256]).ravel().astype(np.int64)
    counts[np.argmax(counts > 0)] = 0  # the darkest level goes to black
    if not counts.any():
        return _LEVELS.astype(np.uint8)
    return np.rint(counts.cumsum() * 255 / counts.sum()).astype(np.uint8)


def preprocessed(image: Image, table: Floats) -> Image:
    return cv2.medianBlur(_with_luminance(image, table), 3)


def unequalised(image: Image, table: Floats) -> Image:
    """Back to the camera's tones, as far as the table can be undone."""
    used = np.flatnonzero(np.diff(table, prepend=0))
    if not used.size:
        return image
    return _with_luminance(image, np.rint(np.interp(_LEVELS, table[used], used)).astype(np.uint8))


def _with_luminance(image: Image, table: Floats) -> Image:
    planes = cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb)
    cv2.insertChannel(cv2.LUT(cv2.extractChannel(planes, 0), table), planes, 0)
    return cv2.cvtColor(planes, cv2.COLOR_YCrCb2BGR)
