"""Runs a network that restores a board with no golden image: restore, then subtract."""

import cv2
import numpy as np

from pcb_inspector.autoencoder.sessions import Device, run, session
from pcb_inspector.autoencoder.tiles import fill_in_tiles, padded
from pcb_inspector.autoencoder.trained import PLANES, Architecture
from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.defect_map import Restoration
from pcb_inspector.inspection.equalise import equalising_table, preprocessed, unequalised
from pcb_inspector.inspection.geometry import shrunk, strongest_channel
from pcb_inspector.inspection.values import CELL_PX, Floats, Image

TILE_PX = 960
_HALO_PX = {"paper": (80, 80), "paper-plain": (80, 80), "compact": (96, 80)}  # how far each sees, before and after
_ODDS_LEVELS, _EVEN_ODDS = 8, 64  # how log-odds are kept in a byte
_CONFIDENCE = np.logaddexp(0, (np.arange(256, dtype=np.float32) - _EVEN_ODDS) / _ODDS_LEVELS)
_PLAIN_DIFFERENCE = 40  # grey levels


class UnguidedAutoencoder:
    def __init__(
        self, model: bytes, architecture: Architecture, device: Device = "auto", tile_px: int = TILE_PX
    ) -> None:
        self._session, self._halo_px, self._tile_px = session(model, device), _HALO_PX[architecture], tile_px
        self._planes = PLANES[architecture]

    def restore(self, board: Image, limit: float) -> Restoration:
        """From and to the camera's tones. Evidence of `limit` gives a confidence of 1."""
        table = equalising_table(board)
        seen = preprocessed(board, table)
        restored, evidence = self.restore_board(seen)
        # Only the change is taken back, so that what the preprocessing lost is not lost to the picture.
        change = cv2.subtract(unequalised(restored, table), unequalised(seen, table), dtype=cv2.CV_16S)
        return Restoration(cv2.add(board, change, dtype=cv2.CV_8U), evidence / limit)

    def restore_board(self, seen: Image) -> tuple[Image, Floats]:
        """A preprocessed picture of any size, restored, and the evidence of a defect in each cell."""
        output = np.empty((*seen.shape[:2], self._planes), np.uint8)
        fill_in_tiles(output, lambda window: self._run(seen[window]), self._tile_px, self._halo_px)
        return _subtracted(seen, output)

    def restore_patch(self, seen: Image) -> tuple[Image, Floats]:
        """The same in one piece, and on this thread."""
        return _subtracted(seen, self._run(seen))

    def _run(self, seen: Image) -> Image:
        """Blue, green and red, then the gate's log-odds where the network has a gate."""
        planes = run(self._session, cv2.dnn.blobFromImage(padded(seen), 1 / 255))[0]
        if not np.isfinite(planes.sum()):
            raise FrameError("the network's output is not a number in places: the model is damaged")
        colours = [cv2.multiply(plane, 255, dtype=cv2.CV_8U) for plane in planes[:3]]
        gates = [cv2.addWeighted(plane, _ODDS_LEVELS, plane, 0, _EVEN_ODDS, dtype=cv2.CV_8U) for plane in planes[3:]]
        output: Image = cv2.merge(colours + gates)[: seen.shape[0], : seen.shape[1]]
        return output


def _subtracted(seen: Image, output: Image) -> tuple[Image, Floats]:
    """The evidence is the difference in grey levels. Where there is a gate, its confidence weighs that difference."""
    restored = output if output.shape[2] == 3 else cv2.cvtColor(output, cv2.COLOR_BGRA2BGR)
    # The sign is kept until after averaging: a network that smooths the grain errs both ways, a defect one way.
    difference = strongest_channel(np.abs(_averaged(cv2.subtract(seen, restored, dtype=cv2.CV_32F))))
    if output.shape[2] == 3:
        return restored, difference
    # A bright glint is no likelier a defect than a dim short, so past a plain difference only confidence counts.
    confidence = _averaged(cv2.LUT(cv2.extractChannel(output, 3), _CONFIDENCE))
    return restored, np.minimum(difference, _PLAIN_DIFFERENCE) * confidence / 4


def _averaged(values: Floats) -> Floats:
    return shrunk(cv2.GaussianBlur(values, (0, 0), 1.5), CELL_PX)
