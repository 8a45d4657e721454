"""Sheets of input, restoration, difference and result, after the paper's Figure 7."""

from collections.abc import Sequence

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import strongest_channel
from pcb_inspector.inspection.values import CELL_PX, Image
from pcb_inspector.training.outcomes import Example
from pcb_inspector.training.patches import PATCH_PX

ROWS = 6
_COLUMNS = ("Input", "Restoration", "Difference", "Result: calls in magenta, labels in white")
_CAPTION_PX, _GAP_PX = 28, 6
_PAPER, _INK, _CALL, _LABEL = (255, 255, 255), (30, 30, 30), (255, 0, 255), (255, 255, 255)


def sheet(examples: Sequence[Example]) -> bytes:
    """A PNG file."""
    pitch_x, pitch_y = PATCH_PX + _GAP_PX, PATCH_PX + _CAPTION_PX
    canvas = np.full((_CAPTION_PX + len(examples) * pitch_y + _GAP_PX, 4 * pitch_x + _GAP_PX, 3), _PAPER, np.uint8)
    for column, title in enumerate(_COLUMNS):
        _write(canvas, title, _GAP_PX + column * pitch_x, _CAPTION_PX)
    for row, example in enumerate(examples):
        top = 2 * _CAPTION_PX + row * pitch_y
        _write(canvas, f"{example.title}    score {example.score:.2f}", _GAP_PX, top)
        difference = cv2.cvtColor(strongest_channel(cv2.absdiff(example.seen, example.restored)), cv2.COLOR_GRAY2BGR)
        for column, picture in enumerate((example.seen, example.restored, difference, _result(example))):
            left = _GAP_PX + column * pitch_x
            canvas[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return cv2.imencode(".png", canvas)[1].tobytes()


def _result(example: Example) -> Image:
    result = example.seen // 2
    called = example.called.repeat(CELL_PX, 0).repeat(CELL_PX, 1)
    result[: called.shape[0], : called.shape[1]][called] = _CALL
    for x0, y0, x1, y1 in example.labels:
        cv2.rectangle(result, (x0, y0), (x1 - 1, y1 - 1), _LABEL)
    return result


def _write(canvas: Image, text: str, left: int, above: int) -> None:
    cv2.putText(canvas, text, (left, above - 8), cv2.FONT_HERSHEY_SIMPLEX, 0.55, _INK, 1, cv2.LINE_AA)
