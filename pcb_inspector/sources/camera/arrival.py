"""The automatic trigger: tells, from live pictures, when a new board has come to rest.

In doubt it triggers. An empty fixture that is inspected costs one ERROR; a board that is not could leave on the
verdict of the one before.
"""

from collections import deque

import cv2
import numpy as np

from pcb_inspector.inspection.checks import detail_in
from pcb_inspector.inspection.values import Image

STILL_S = 0.3
SWAP_S = 0.5  # nobody exchanges a board more quickly
_STILL_PICTURES = 3
_DETAIL_SIDE_PX = 480
_SCENE_SIDE_PX = 80  # so coarse that noise and vibration vanish
_CHANGE_LEVELS = 14
# Shares of the picture:
_MOTION = 0.003
_SAME_SCENE = 0.02
_BLANK_DETAIL = 0.005
_UNKNOWN_BOARD = 0.35  # what a board is taken to cover until the empty fixture has been seen

_GONE = 0.4  # of the board: more than a fingertip or a nudge changes
_PLAINEST = 1.15  # an empty fixture has about the least detail of all scenes so far
_RICHER = 1.4  # and a board has clearly more


class Arrivals:
    def __init__(self) -> None:
        self._rest: Image | None = None  # the first scene since anything moved; against it, a slow creep adds up
        self._rest_since_s = 0.0
        self._rest_pictures = 0
        self._rest_judged = False
        self._board: Image | None = None  # the one that was triggered, until it is gone
        self._board_share = _UNKNOWN_BOARD
        self._empties: deque[Image] = deque(maxlen=8)
        self._least_detail, self._most_detail = 1.0, 0.0
        self._seen_at_s = 0.0
        self._blind = False

    def lose_sight(self) -> None:
        """A live picture has failed, or the camera is gone."""
        self._blind = True

    def is_new_board(self, picture: Image, now_s: float) -> bool:
        """Takes every live picture, in order. True for one picture of each board."""
        if self._blind and now_s - self._seen_at_s > SWAP_S:  # another board may lie in the very same place
            self._board = self._rest = None
        self._blind, self._seen_at_s = False, now_s
        small = _shrunk(picture, _DETAIL_SIDE_PX, cv2.INTER_LINEAR)
        scene = _shrunk(small, _SCENE_SIDE_PX, cv2.INTER_AREA)
        if self._board is not None and _changed(scene, self._board) > _GONE * self._board_share:
            self._board = None
        if not self._has_come_to_rest(scene, now_s):
            return False
        from_empty = min((_changed(scene, empty) for empty in self._empties), default=None)
        known_empty = from_empty is not None and from_empty < _SAME_SCENE
        if self._is_plain(float(detail_in(small).mean()) / 255) or known_empty:
            self._empties.append(scene)
            self._board = None
            return from_empty is not None and not known_empty  # it may be a board with nothing on it
        if self._board is not None:
            return False
        self._board = scene
        self._board_share = from_empty or _UNKNOWN_BOARD
        return True

    def _has_come_to_rest(self, scene: Image, now_s: float) -> bool:
        if self._rest is None or _changed(scene, self._rest) > _MOTION:
            self._rest, self._rest_since_s, self._rest_pictures, self._rest_judged = scene, now_s, 0, False
        self._rest_pictures += 1
        if self._rest_judged or self._rest_pictures < _STILL_PICTURES or now_s - self._rest_since_s < STILL_S:
            return False
        self._rest_judged = True
        return True

    def _is_plain(self, detail: float) -> bool:
        self._least_detail, self._most_detail = min(self._least_detail, detail), max(self._most_detail, detail)
        plainest = detail <= _PLAINEST * self._least_detail and self._most_detail > _RICHER * detail
        return detail < _BLANK_DETAIL or plainest


def _shrunk(picture: Image, side_px: int, interpolation: int) -> Image:
    factor = min(1, side_px / max(picture.shape[:2]))
    return cv2.resize(picture, None, fx=factor, fy=factor, interpolation=interpolation)


def _changed(scene: Image, other: Image) -> float:
    """The share of the picture."""
    if scene.shape != other.shape:  # the camera came back with another picture size
        return 1.0
    return float(np.mean(cv2.absdiff(scene, other).max(2) > _CHANGE_LEVELS))
