"""From a frame to a board that can be compared with the golden image pixel by pixel."""

import cv2
import numpy as np
from threadpoolctl import ThreadpoolController

from pcb_inspector.inspection import checks
from pcb_inspector.inspection.align import Aligner
from pcb_inspector.inspection.lighting import LightMatcher
from pcb_inspector.inspection.placed import Backdrop, Placed
from pcb_inspector.inspection.pose import Pose
from pcb_inspector.inspection.values import Floats, Image, Mask

_CROPPED_SLACK = 0.015  # of a side
_LEAST_CROPPED_SLACK_PX = 12  # covers the padding to whole cells, and a scanner's jitter
_CLEAR_PX = 8
_EDGE_SLACK_PX = 3
_LEAST_STEADY_SHARE = 1 / 3
_LIBRARIES = ThreadpoolController()


class Preparer:
    """Does the golden image's share of the work once."""

    def __init__(self, golden: Image, mask: Mask, ignored: Mask | None = None) -> None:
        self._golden = golden
        self._backdrop = Backdrop(golden, None if mask.all() else cv2.bitwise_not(mask))
        steady = _steady_part(mask, ignored)
        self._aligner = Aligner(golden, steady)
        self._light = LightMatcher(golden, steady)
        self._outline = _outline_to_see(golden, mask)

    def place(self, frame: Image, *, keep_fixture: bool = False) -> tuple[Placed, Pose]:
        """Finds the board's pose and light. Raises FrameError."""
        checks.check_size(frame, self._golden)
        with _LIBRARIES.limit(limits=1, user_api="blas"):  # on such small matrices, threads only get in the way
            pose = self._aligner.align(frame)
            checks.check_in_view(pose.to_frame(self._outline), frame)
            light = self._light.match(pose.warp.sampled(frame, self._light.points))
        return Placed(frame, pose.warp, light, Backdrop(self._golden, None) if keep_fixture else self._backdrop), pose


def _steady_part(mask: Mask, ignored: Mask | None) -> Mask:
    """What is ignored may differ at will, so it has no say in pose and light, unless too little else is left."""
    if ignored is None:
        return mask
    rest = cv2.subtract(mask, ignored)
    return rest if cv2.countNonZero(rest) >= _LEAST_STEADY_SHARE * cv2.countNonZero(mask) else mask


def _outline_to_see(golden: Image, mask: Mask) -> Floats:
    """(n, 2) points round the board. Where the golden image itself crops the board, a frame may crop a little more."""
    if mask.all():  # no outline is known; if the detail keeps clear of the border, what lies round it is fixture
        detail = checks.detail_in(golden)
        if detail.any() and not any(_borders_reached(detail, _CLEAR_PX)):
            mask = detail
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hull = cv2.convexHull(np.vstack(contours)).reshape(-1, 2).astype(float)
    inward = hull.mean(0) - hull
    hull += _EDGE_SLACK_PX * inward / (np.linalg.norm(inward, axis=1, keepdims=True) + 1e-9)
    size = np.array(mask.shape[::-1])
    slack = np.maximum(_CROPPED_SLACK * size, _LEAST_CROPPED_SLACK_PX) * np.reshape(_borders_reached(mask, 1), (2, 2))
    return hull.clip(slack[0], size - slack[1])


def _borders_reached(mask: Mask, depth_px: int) -> list[bool]:
    """Left, top, right and bottom."""
    return [bool(band.any()) for band in (mask[:, :depth_px], mask[:depth_px], mask[:, -depth_px:], mask[-depth_px:])]
