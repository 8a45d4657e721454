"""Finding Data Matrix and QR codes in a picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.inspection.values import Box, Image

_MARGIN = 0.1  # of a code's side: the reader's corners may be a module off
_LEAST_MARGIN_PX = 4


@dataclass(frozen=True)
class Code:
    text: str
    box: Box  # with a margin


def read_codes(pixels: Image) -> list[Code]:
    """Dark on light or light on dark, at any rotation."""
    import zxingcpp  # not at the top: most stations read no codes

    formats = zxingcpp.barcode_formats_from_str("DataMatrix,QRCode")
    codes = []
    for found in zxingcpp.read_barcodes(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), formats):
        place = found.position
        corners = np.array(
            [(at.x, at.y) for at in (place.top_left, place.top_right, place.bottom_right, place.bottom_left)]
        )
        margin = max(_LEAST_MARGIN_PX, _MARGIN * float(np.linalg.norm(corners[1] - corners[0])))
        edges = np.clip([corners.min(0) - margin, corners.max(0) + 1 + margin], 0, pixels.shape[1::-1])
        x0, y0, x1, y1 = map(round, edges.ravel().tolist())
        codes.append(Code(found.text, (x0, y0, x1, y1)))
    return codes
