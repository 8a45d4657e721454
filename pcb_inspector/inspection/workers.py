"""The threads that share out a frame's pieces. OpenCV, numpy and the runtime let go of the interpreter as they work."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import cv2

CORES = cv2.getNumberOfCPUs()  # respects affinity and container limits

_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")
_POOL = ThreadPoolExecutor(CORES, "inspection")  # starts no thread until it is used


def on_all_cores(work: Callable[[_Piece], _Result], pieces: Iterable[_Piece]) -> list[_Result]:
    """The results in the pieces' order. `work` must not call this in turn."""
    return list(_POOL.map(work, pieces))


def meanwhile(work: Callable[[_Piece], _Result], piece: _Piece) -> Future[_Result]:
    return _POOL.submit(work, piece)
