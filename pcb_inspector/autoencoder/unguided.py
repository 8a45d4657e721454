"""Runs a network that restores a board with no golden image: restore, then subtract."""

import cv2
import numpy as np

from pcb_inspector.autoencoder.sessions import Device, run, session
from pcb_inspector.autoencoder.tiles import fill_in_tiles, padded
from pcb_inspector.autoencoder.trained import Architecture
from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.defect_map import Restoration
from pcb_inspector.inspection.equalise import equalising_table, preprocessed, unequalised
from pcb_inspector.inspection.geometry import shrunk, strongest_channel
from pcb_inspector.inspection.values import CELL_PX, Floats, Image

TILE_PX = 960
_HALO_PX = {"paper": (80, 80), "paper-plain": (80, 80), "compact": (96, 80)}  # how far each sees, before and after


class UnguidedAutoencoder:
    def __init__(
        self, model: bytes, architecture: Architecture, device: Device = "auto", tile_px: int = TILE_PX
    ) -> None:
        self._session, self._halo_px, self._tile_px = session(model, device), _HALO_PX[architecture], tile_px

    def restore(self, board: Image, limit: float) -> Restoration:
        """From and to the camera's tones. A difference of `limit` gives a confidence of 1."""
        table = equalising_table(board)
        seen = preprocessed(board, table)
        restored = self.restore_board(seen)
        # Only the change is taken back, so that what the preprocessing lost is not lost to the picture.
        change = cv2.subtract(unequalised(restored, table), unequalised(seen, table), dtype=cv2.CV_16S)
        return Restoration(cv2.add(board, change, dtype=cv2.CV_8U), difference_map(seen, restored) / limit)

    def restore_board(self, seen: Image) -> Image:
        """A preprocessed picture of any size."""
        restored = np.empty_like(seen)
        fill_in_tiles(restored, lambda window: self.restore_patch(seen[window]), self._tile_px, self._halo_px)
        return restored

    def restore_patch(self, seen: Image) -> Image:
        """A preprocessed picture, in one piece and on this thread."""
        planes = run(self._session, cv2.dnn.blobFromImage(padded(seen), 1 / 255))[0, :3]
        if not np.isfinite(planes.sum()):
            raise FrameError("the network's output is not a number in places: the model is damaged")
        restored = cv2.merge([cv2.convertScaleAbs(cv2.max(plane, 0), alpha=255) for plane in planes])
        return restored[: seen.shape[0], : seen.shape[1]]


def difference_map(seen: Image, restored: Image) -> Floats:
    """For each cell, the grey levels by which the two differ there, once the grain is averaged out.

    The sign is kept until after averaging, since a network that smooths texture errs both ways and a defect one way.
    """
    change = cv2.GaussianBlur(cv2.subtract(seen, restored, dtype=cv2.CV_32F), (0, 0), 1.5)
    return strongest_channel(np.abs(shrunk(change, CELL_PX)))
