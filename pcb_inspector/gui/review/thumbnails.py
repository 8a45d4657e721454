"""Small pictures, made only for the tiles in view."""

from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageOps
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.inspection.values import Image
from pcb_inspector.sources.decode import read_image
from pcb_inspector.sources.header import read_header
from pcb_inspector.store.reviews import Board

_SIDE_PX = 320  # sharp at 200 % scaling
_KEPT = 400  # about 100 MB; more than any screen shows
_BATCH = 4

_Key = tuple[Path, str | None]


@dataclass(frozen=True)
class Thumbnail:
    image: QImage  # null when the file is no picture
    frame_side_px: int = 0  # the longer side of the whole picture


class Thumbnails(QObject):
    """There is no queue to go stale: each batch repaints the gallery, which asks for what it still lacks."""

    ready = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = Job(self)
        self._kept: OrderedDict[_Key, Thumbnail] = OrderedDict()
        self._lacking: list[_Key] = []

    def get(self, board: Board) -> Thumbnail | None:
        key = (board.path, board.stamp)
        if key not in self._kept:
            self._lacking.append(key)
            return None
        self._kept.move_to_end(key)
        return self._kept[key]

    def load_lacking(self) -> None:
        batch, self._lacking = self._lacking[:_BATCH], []
        if batch and not self.job.busy:
            self.job.start(lambda _: {key: read_thumbnail(key[0]) for key in batch}, self._keep)

    def _keep(self, batch: dict[_Key, Thumbnail]) -> None:
        self._kept.update(batch)
        while len(self._kept) > _KEPT:
            self._kept.popitem(last=False)
        self.ready.emit()


def read_thumbnail(path: Path) -> Thumbnail:
    try:
        pixels, frame_side_px = _read_roughly(path)
    except Exception:  # Pillow's decoders raise many types; the board's ERROR gives the cause
        return Thumbnail(QImage())
    shrink = min(1, _SIDE_PX / max(pixels.shape[:2]))
    width, height = (max(1, round(side * shrink)) for side in pixels.shape[1::-1])
    small = cv2.cvtColor(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2BGRA)
    return Thumbnail(QImage(small.data, width, height, QImage.Format.Format_RGB32).copy(), frame_side_px)


def _read_roughly(path: Path) -> tuple[Image, int]:
    """A JPEG can be decoded at an eighth of its size, in a fraction of the time."""
    if path.is_file():
        with path.open("rb") as file:
            header = read_header(file)
            if header.format == "JPEG":
                side_px = max(header.size)
                header.draft("RGB", (_SIDE_PX, _SIDE_PX))
                upright = np.asarray(ImageOps.exif_transpose(header).convert("RGB"))
                return cv2.cvtColor(upright, cv2.COLOR_RGB2BGR), side_px
    pixels = read_image(path)
    return pixels, max(pixels.shape[:2])
