"""Resamples a frame into the golden image's coordinates."""

from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import shrunk
from pcb_inspector.inspection.values import Floats, Image, Mask

NODE_PX = 16  # the pose is worked out exactly this far apart, and interpolated between


@dataclass(frozen=True, eq=False)
class Warp:
    # (rows, columns, 2) float32: where each node lands in the frame. The nodes lie where resizing puts its samples,
    # at the middle of each square of NODE_PX, with one to spare all round.
    landings: Floats

    def sampled(self, frame: Image, points: Floats) -> Image:
        """The frame's colours at (rows, columns, 2) places of the golden image."""
        where = cv2.remap(self.landings, (points + 0.5) / NODE_PX + 0.5, None, cv2.INTER_LINEAR)
        return cv2.remap(frame, where, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def between(nodes: Floats, factor: int = 1) -> Floats:
    """From a value at each node, one for each pixel within the spare ones, in a picture shrunk by `factor`."""
    step = NODE_PX // factor
    return cv2.resize(nodes, None, fx=step, fy=step)[step:-step, step:-step]


def resampled(frame: Image, x: Floats, y: Floats, factor: int = 1) -> Image:
    """The BGR picture whose nodes land at these places of a frame, both shrunk by `factor`.

    OpenCV resamples four channels twice as fast as three, so a BGRA frame is best.
    """
    x, y = ((landings - (factor - 1) / 2) / factor for landings in (x, y))
    if frame.shape[2] == 3:
        left, top = (
            int(np.clip(each.min(), 0, side - 1)) for each, side in zip((x, y), frame.shape[1::-1], strict=True)
        )
        piece = frame[top : max(top, int(y.max())) + 2, left : max(left, int(x.max())) + 2]
        frame, x, y = cv2.cvtColor(piece, cv2.COLOR_BGR2BGRA), x - left, y - top
    straight = cv2.remap(frame, between(x, factor), between(y, factor), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return cv2.cvtColor(straight, cv2.COLOR_BGRA2BGR)


def halved_frame(frame: Image) -> Image:
    """As `resampled` takes it best."""
    return cv2.cvtColor(shrunk(frame, 2), cv2.COLOR_BGR2BGRA)


def outside(frame: Image, x: Floats, y: Floats) -> Mask:
    """255 for each place that the frame does not show."""
    height, width = frame.shape[:2]
    return cv2.bitwise_not(cv2.bitwise_and(cv2.inRange(x, -0.5, width - 0.5), cv2.inRange(y, -0.5, height - 0.5)))
