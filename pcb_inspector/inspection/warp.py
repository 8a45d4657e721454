"""Resamples a frame into the golden image's coordinates."""

from dataclasses import dataclass

import cv2

from pcb_inspector.inspection.values import Box, Floats, Image, Mask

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

    def straighten(self, frame: Image, box: Box, board: Image, factor: int = 1) -> Mask | None:
        """Resamples the frame, once, into `board`: a box of the golden image whose near corner lies on a node.

        Both pictures are shrunk by `factor`. Returns what lay outside the frame, if anything did.
        """
        x0, y0, x1, y1 = box
        near = self.landings[y0 // NODE_PX : (y1 - 1) // NODE_PX + 3, x0 // NODE_PX : (x1 - 1) // NODE_PX + 3]
        near, step = (near - (factor - 1) / 2) / factor, NODE_PX // factor
        where = cv2.resize(near, None, fx=step, fy=step)[step:, step:][: board.shape[0], : board.shape[1]]
        cv2.remap(frame, where, None, cv2.INTER_LINEAR, board, cv2.BORDER_REPLICATE)
        in_frame = (-0.5, -0.5), (frame.shape[1] - 0.5, frame.shape[0] - 0.5)
        return None if cv2.inRange(near, *in_frame).all() else cv2.bitwise_not(cv2.inRange(where, *in_frame))
