"""Pictures of a frame with its heatmap, numbered calls and verdict."""

from contextlib import suppress
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from pcb_inspector.inspection.heatmap import heat_colours, heat_levels
from pcb_inspector.inspection.values import CELL_PX, Image, Inspection, Pictures, Verdict
from pcb_inspector.paths import OVERLAY_ENDING, portable_name
from pcb_inspector.store.errors import OverlayError
from pcb_inspector.store.files import create_file
from pcb_inspector.store.records import score_text

_Colour = tuple[int, int, int]  # BGR
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_VERDICT_COLOURS = {Verdict.OK: (60, 140, 30), Verdict.NG: (40, 40, 210), Verdict.ERROR: (0, 120, 200)}
_CELL_CENTRE = (CELL_PX - 1) / 2
_MAP_TO_GOLDEN = np.array([[CELL_PX, 0, _CELL_CENTRE], [0, CELL_PX, _CELL_CENTRE], [0, 0, 1]])
_NAME_BYTES = 200  # leaves room for the number and the ending within a file system's 255


class OverlayFolder:
    """Only ever adds files: a name that is taken gets a number."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OverlayError(f"cannot make the overlay folder {folder}: {error.strerror}") from error

    def save(self, pixels: Image, inspection: Inspection) -> Path:
        encoded, jpeg = cv2.imencode(".jpg", draw_overlay(pixels, inspection), [cv2.IMWRITE_JPEG_QUALITY, 92])
        if not encoded:
            raise OverlayError(f"the overlay of {inspection.source} does not fit in a JPEG file")
        name = portable_name(Path(inspection.source).name).encode()[:_NAME_BYTES].decode(errors="ignore")
        paths = (self._folder / f"{name}{f' ({n})' if n > 1 else ''}{OVERLAY_ENDING}" for n in count(1))
        try:
            while True:
                with suppress(FileExistsError):
                    if not (path := next(paths)).exists():
                        create_file(path, jpeg.tobytes())
                        return path
        except OSError as error:
            raise OverlayError(f"cannot save an overlay in {self._folder}: {error.strerror}") from error


def draw_overlay(pixels: Image, inspection: Inspection) -> Image:
    """A copy of the frame, at its own size, so that the calls' boxes hold for it too."""
    canvas = pixels.copy()
    if inspection.pictures:
        _paint_heat(canvas, inspection.pictures, inspection.threshold)
    stroke = max(1, round(max(canvas.shape) / 900))
    colour = _VERDICT_COLOURS[inspection.verdict]
    score = "" if inspection.score is None else f"  {score_text(inspection.score)} / {inspection.threshold:g}"
    _draw_label(canvas, f"{inspection.verdict}{score}", (0, 0), 2 * stroke, colour)
    margin = 4 * stroke  # the box stands clear of the defect
    for number, call in enumerate(inspection.calls, start=1):
        x0, y0, x1, y1 = map(int, call.box)
        near, far = (x0 - margin, y0 - margin), (x1 + margin, y1 + margin)
        cv2.rectangle(canvas, near, far, _BLACK, stroke + 2)  # black under white shows on any mask colour
        cv2.rectangle(canvas, near, far, _WHITE, stroke)
        _draw_label(canvas, str(number), near, stroke, colour)
    return canvas


def _paint_heat(canvas: Image, pictures: Pictures, threshold: float) -> None:
    size = (canvas.shape[1], canvas.shape[0])
    levels = cv2.warpPerspective(heat_levels(pictures.defect_map), pictures.to_frame @ _MAP_TO_GOLDEN, size)
    colours = heat_colours(threshold)
    visible = np.nonzero(levels >= np.argmax(colours[:, 3] > 0))  # few pixels, so blending only them is quick
    rgba = colours[np.asarray(levels[visible], np.uint8)].astype(np.float32)
    opacity = rgba[:, 3:] / 255
    canvas[visible] = canvas[visible] * (1 - opacity) + rgba[:, 2::-1] * opacity


def _draw_label(canvas: Image, text: str, above: tuple[int, int], stroke: int, colour: _Colour) -> None:
    """White text on a plate that stands on `above`, moved as needed to stay in the picture."""
    font, scale, padding = cv2.FONT_HERSHEY_SIMPLEX, 0.45 * stroke, 3 * stroke
    width, height = (side + 2 * padding for side in cv2.getTextSize(text, font, scale, stroke)[0])
    left = max(0, min(above[0], canvas.shape[1] - width))
    bottom = max(height, min(above[1], canvas.shape[0]))
    cv2.rectangle(canvas, (left, bottom - height), (left + width, bottom), colour, cv2.FILLED)
    cv2.putText(canvas, text, (left + padding, bottom - padding), font, scale, _WHITE, stroke, cv2.LINE_AA)
