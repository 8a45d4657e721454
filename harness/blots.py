"""Defects that nothing can miss, for runs that are not about detection."""

from collections.abc import Iterable
from pathlib import Path

import cv2

from pcb_inspector.inspection.values import Image

_RED = (40, 40, 220)


def blotted(pixels: Image, centre: tuple[int, int], radius_px: int) -> Image:
    marred = pixels.copy()
    cv2.circle(marred, centre, radius_px, _RED, cv2.FILLED)
    return marred


def write_pairs(pictures: Iterable[Image], folder: Path) -> None:
    """A dataset for `train`. The pictures are at least 400 pixels on a side."""
    for kind in ("clean", "defect"):
        (folder / kind).mkdir(parents=True)
    for number, pixels in enumerate(pictures):
        cv2.imwrite(str(folder / "clean" / f"{number}.png"), pixels)
        cv2.imwrite(str(folder / "defect" / f"{number}.png"), blotted(pixels, (100 + 40 * (number % 6), 200), 8))
