"""Makes more defects on a dataset's own clean boards: a few hundred real ones are too few to learn from."""

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.inspection.equalise import preprocessed
from pcb_inspector.inspection.geometry import grown, overlap, strongest_channel, window_of
from pcb_inspector.inspection.values import Box, Floats, Image, Kind
from pcb_inspector.synthetic.defects import guess_geometry, paint_defects
from pcb_inspector.synthetic.noise import log_uniform, pick
from pcb_inspector.synthetic.shapes import Material

_KINDS = [kind for kind in Kind if kind is not Kind.OTHER] + [Kind.MOUSE_BITE, Kind.SPUR, Kind.SHORT] * 2
_BOLD_CHANGE, _FEWEST_BOLD_PX = 70, 16  # grey levels after equalising
_BULGE_REACH_PX = 24


def marred(clean: Image, table: Floats, rng: Generator) -> tuple[Image, list[Box]]:
    """The picture with up to five defects, and their boxes. `table` equalises it."""
    geometry = guess_geometry(clean)
    painted = paint_defects(clean.astype(np.float32), geometry, rng, [pick(rng, _KINDS) for _ in range(3)])
    board, boxes = cv2.convertScaleAbs(painted.image), [defect.box for defect in painted.defects]
    for material in (geometry.laminate, geometry.copper):
        if box := _bulge(board, material, boxes, rng):
            boxes.append(box)
    # Where there is no trace, the guessed geometry is mere grain, and so is a defect made on it.
    bold = strongest_channel(cv2.absdiff(preprocessed(board, table), preprocessed(clean, table))) >= _BOLD_CHANGE
    kept = [box for box in boxes if bold[window_of(box)].sum() >= _FEWEST_BOLD_PX]
    result = clean.copy()
    for with_soft_edge in (window_of(grown(box, 2)) for box in kept):
        result[with_soft_edge] = board[with_soft_edge]
    return result, kept


def _bulge(board: Image, material: Material, taken: list[Box], rng: Generator) -> Box | None:
    """Pushes a stretch of edge into the material. Unlike paint, that leaves nothing but the shape to go by."""
    crossing = material.crossing(rng)
    if crossing is None or crossing[2] < 8:
        return None
    point, inward, width = crossing
    x, y = point.astype(int).tolist()
    box = x - _BULGE_REACH_PX, y - _BULGE_REACH_PX, x + _BULGE_REACH_PX, y + _BULGE_REACH_PX
    if min(box) < 0 or box[2] > board.shape[1] or box[3] > board.shape[0] or any(overlap(box, b) for b in taken):
        return None
    depth, half_length = rng.uniform(4, min(9, 0.6 * width)), log_uniform(rng, 4, 15)
    places = np.dstack(np.meshgrid(np.arange(box[0], box[2]), np.arange(box[1], box[3])))
    across, along = (places - point) @ inward, (places - point) @ (inward[::-1] * (1, -1))
    height = depth * np.exp(-(np.abs(along / half_length) ** rng.uniform(2, 6)))
    # Within the bulge the picture comes from just behind the edge; beyond it, the shift dies away.
    shift = np.minimum(np.clip(across + rng.uniform(2, 4), 0, height), np.clip(height + 6 - across, 0, 3) / 3 * height)
    sources = (places - shift[..., None] * inward).astype(np.float32)
    board[window_of(box)] = cv2.remap(board, sources[..., 0], sources[..., 1], cv2.INTER_LINEAR)
    return box
