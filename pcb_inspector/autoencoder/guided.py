"""Runs the golden-guided autoencoder."""

from collections.abc import Sequence

import numpy as np

from pcb_inspector.autoencoder.encoding import CORRECTION_LEVELS, NEARBY_PX, encode
from pcb_inspector.autoencoder.sessions import Device, run, session
from pcb_inspector.autoencoder.tiles import fill_in_tiles, padded
from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.defect_map import Restoration, cells_of, where_set
from pcb_inspector.inspection.geometry import window_of
from pcb_inspector.inspection.values import CELL_PX, Box, Floats, Image

TILE_PX = 896  # a larger one wastes less on its halo, but each core holds about 130 bytes for each of its pixels
_HALO_PX = (64, 48)  # how far the autoencoder sees before and after a cell, so tiles meet without a seam
_SOUND_LOG_ODDS = -4.0  # below this the gate is as good as shut, and the cell is left alone


class Autoencoder:
    def __init__(self, model: bytes, device: Device = "auto", tile_px: int = TILE_PX) -> None:
        self._session, self._tile_px = session(model, device), tile_px

    def restore(self, board: Image, golden: Image, within: Sequence[Box] | None = None) -> Restoration:
        """restored = board + gate x (golden + correction - board), worked out only where the gate is open.

        With `within`, nothing is found outside those boxes, and the picture is left unset there.
        """
        cells = self._cells(board, golden, within)
        touched = where_set(cells[0] > _SOUND_LOG_ODDS)
        log_odds, *correction = cells[:, touched[0], touched[1]]
        confidence = np.zeros(cells.shape[1:], np.float32)
        confidence[touched] = np.logaddexp(0, log_odds)
        gate = -np.expm1(-confidence[touched])[:, None, None, None]
        clean = cells_of(golden)[touched] + np.transpose(correction)[:, None, None] * CORRECTION_LEVELS
        seen, restored = cells_of(board)[touched], np.empty(board.shape, np.uint8)
        for window in [np.s_[:, :]] if within is None else map(window_of, within):
            restored[window] = board[window]
        cells_of(restored)[touched] = np.rint(seen + gate * (clean - seen)).clip(0, 255)
        return Restoration(restored, confidence)

    def cells_of_part(self, board: Image, golden: Image, nearby_px: int = NEARBY_PX) -> Floats:
        """The network's (values, rows, columns) output for a picture in one piece, on this thread."""
        cells: Floats = run(self._session, encode(padded(board), padded(golden), nearby_px)[None])[0]
        if not np.isfinite(cells).all():
            raise FrameError("the network's output is not a number in places: the recipe's model is damaged")
        return cells

    def _cells(self, board: Image, golden: Image, within: Sequence[Box] | None = None) -> Floats:
        cells = np.empty((4, board.shape[0] // CELL_PX, board.shape[1] // CELL_PX), np.float32)
        cells[0] = _SOUND_LOG_ODDS
        fill_in_tiles(
            cells.transpose(1, 2, 0),
            lambda window: self.cells_of_part(board[window], golden[window]).transpose(1, 2, 0),
            self._tile_px,
            _HALO_PX,
            CELL_PX,
            within,
        )
        return cells
