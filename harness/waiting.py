"""Waiting for a condition, never for a time."""

import time
from collections.abc import Callable
from typing import TypeVar

PATIENCE_S = 120  # only bounds a hang
LOOK_EVERY_S = 0.005

_Found = TypeVar("_Found")


class Hang(Exception):
    """Not a TimeoutError, which would pass for a broken connection."""


def wait_for(condition: Callable[[], _Found | None], what: str = "a condition") -> _Found:
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise Hang(f"waited in vain for {what}")
        time.sleep(LOOK_EVERY_S)
    return found
