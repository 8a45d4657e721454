"""Keeps the window's many threads from each hoarding the memory that they have freed."""

import ctypes
import sys

_M_ARENA_MAX = -8  # from malloc.h


def share_one_heap() -> None:
    """Call before the threads start. glibc's heap for each thread costs 90 MB more at 16 megapixels."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
