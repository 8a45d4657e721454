"""Frame checks. Each raises FrameError for a frame on which a defect could go unseen."""

import cv2
import numpy as np

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.geometry import edge_strength
from pcb_inspector.inspection.values import Floats, Frame, Image, Mask

SMALLEST_SIDE_PX = 64
_SCALES = (0.85, 1.2)  # of the taught magnification; beyond, resampling would lose detail or invent it
_EXPOSURES = (0.4, 2.5)  # of the taught brightness
_LEAST_SHARPNESS = 0.4
_MOST_NEWLY_CLIPPED = 0.08  # of the board
_MOST_COLOUR_SHIFT = 0.2  # of the board's light, moved from one channel to another


def pixels_of(frame: Frame) -> Image:
    if frame.pixels is None:
        raise FrameError(frame.fault or "the source gave no picture")
    return frame.pixels


def check_large_enough(image: Image) -> None:
    if min(image.shape[:2]) < SMALLEST_SIDE_PX:
        raise FrameError(f"the picture is too small: under {SMALLEST_SIDE_PX} pixels on a side")


def check_size(frame: Image, golden: Image) -> None:
    check_large_enough(frame)
    if min(frame.shape[:2]) < 0.4 * min(golden.shape[:2]):
        raise FrameError(f"the picture is too small: {_size(frame)} pixels, where the board needs {_size(golden)}")


def detail_in(image: Image) -> Mask:
    """255 along every edge that stands clear of a camera's noise."""
    return cv2.inRange(edge_strength(image), 16, 255)


def check_not_blank(image: Image) -> None:
    if detail_in(image).mean() < 0.001 * 255:
        raise FrameError("the picture shows no detail: it is blank, too dark or out of focus")


def check_scale(scale: float) -> None:
    if not _SCALES[0] <= scale <= _SCALES[1]:
        raise FrameError(_wrong_scale(scale))


def check_focus(sharpness: float) -> None:
    if sharpness < _LEAST_SHARPNESS:
        raise FrameError("the picture is blurred: the board is out of focus or was moving")


def check_in_view(outline: Floats, frame: Image) -> None:
    """`outline` is (n, 2) points in the frame round all that must be seen."""
    if ((outline < -1) | (outline > frame.shape[1::-1])).any():
        raise FrameError("the board is partly out of view")


def check_light(board: Floats, golden: Floats) -> None:
    """Takes (n, 3) samples of the same places on both."""
    exposure = float(np.median((board.sum(1) + 10) / (golden.sum(1) + 10)))
    newly_clipped = np.mean((board.max(1) > 252) & (golden.max(1) < 235))
    if exposure < _EXPOSURES[0]:
        raise FrameError(f"the picture is too dark: {exposure:.0%} of the taught brightness")
    if exposure > _EXPOSURES[1] or (newly_clipped > _MOST_NEWLY_CLIPPED and exposure > 1.15):
        raise FrameError(f"the picture is overexposed: {exposure:.0%} of the taught brightness")
    if is_grey(board) and not is_grey(golden):
        raise FrameError("the picture is grey, but the golden image is in colour")
    # Matching the light would otherwise repaint a board whose solder mask has the wrong colour.
    ours, theirs = ((samples + 8) / (samples + 8).sum(1, keepdims=True) for samples in (board, golden))
    if np.median(np.abs(ours - theirs).sum(1)) / 2 > _MOST_COLOUR_SHIFT:
        raise FrameError("the board's colour is not the taught one: another solder mask, lamp or white balance")


def is_grey(samples: Floats) -> bool:
    """Takes (n, 3) samples."""
    return bool(np.percentile(np.ptp(samples, axis=1), 95) <= 3)


def why_unrecognised(frame: Mask, golden: Mask, scale: float | None) -> str:
    """The likeliest cause, from small grey pictures of both and the magnification that keypoints suggest."""
    brightest, taught_brightest = np.percentile(frame, 99), np.percentile(golden, 99)
    if brightest < _EXPOSURES[0] * taught_brightest:
        return "the picture is too dark to recognise the board"
    if np.median(frame) > 2 * np.median(golden) and np.mean(frame > 250) > np.mean(golden > 250) + 0.05:
        return "the picture is overexposed"
    if frame.std() < 0.15 * golden.std():
        return "there is no board in the picture"
    if scale is not None and 0.1 < scale < 10 and not _SCALES[0] <= scale <= _SCALES[1]:
        return _wrong_scale(scale)
    if crispness(frame) < 0.3 * crispness(golden):
        return "the picture is blurred, or holds no board"
    return "the board is not recognised: it is another product, or much of it is hidden"


def crispness(grey: Mask) -> float:
    return float(np.percentile(np.abs(cv2.Laplacian(grey, cv2.CV_16S)[::2, ::2]), 99))


def _wrong_scale(scale: float) -> str:
    return f"the board appears at {scale:.0%} of its taught size: the picture was resized, or the camera moved"


def _size(image: Image) -> str:
    return f"{image.shape[1]} x {image.shape[0]}"
