"""What a recipe can be trusted with: the smallest defect that it finds, and what is wrong with its pictures."""

import cv2
import numpy as np

from pcb_inspector.inspection.defect_map import Restorer, part_of, score_board
from pcb_inspector.inspection.geometry import strongest_channel, window_of
from pcb_inspector.inspection.values import CELL_PX, DEFAULT_THRESHOLD, Floats, Image, Mask, Reference
from pcb_inspector.synthetic.capture import to_bytes
from pcb_inspector.synthetic.defects import ALL_KINDS, guess_geometry, paint_defects
from pcb_inspector.synthetic.noise import pick, pick_row
from pcb_inspector.teaching.outline import is_binarised

BOLD_CONTRAST = 60  # grey levels
_TRIALS = 64
_TRIAL_PX = 224
_RELIABLE = 0.9
_FEWEST_OF_A_SIZE = 20


def smallest_defect_px(board: Image, reference: Reference, restore: Restorer) -> tuple[float | None, float | None]:
    """Paints defects on parts of a good board, and returns the diameter from which nine in ten are found:
    of all of them, and of the bold ones."""
    rng = np.random.default_rng(1)
    places = np.argwhere(reference.mask[:: 2 * CELL_PX, :: 2 * CELL_PX]) * 2 * CELL_PX
    trials = []
    for _ in range(_TRIALS):
        y, x = np.maximum(0, pick_row(rng, places) - _TRIAL_PX // 2)
        box = (x, y, x + _TRIAL_PX, y + _TRIAL_PX)
        part, clean = part_of(reference, box), board[window_of(box)]
        kinds = [pick(rng, ALL_KINDS) for _ in range(6)]
        painted = paint_defects(clean.astype(np.float32), guess_geometry(clean), rng, kinds)
        scores = score_board(to_bytes(painted.image), part, restore)[1]
        for number in range(1, len(painted.defects) + 1):
            rows, columns = np.nonzero(painted.labels == number)
            if part.mask[rows, columns].all():
                found = scores[rows // CELL_PX, columns // CELL_PX].max() >= DEFAULT_THRESHOLD
                contrast = np.abs(painted.image[rows, columns] - clean[rows, columns]).max(1).mean()
                trials.append((2 * np.sqrt(len(rows) / np.pi), found, contrast))
    diameters, hits, contrasts = np.array(sorted(trials)).reshape(-1, 3).T
    bold = contrasts >= BOLD_CONTRAST
    return _reliable_from(diameters, hits), _reliable_from(diameters[bold], hits[bold])


def _reliable_from(diameters: Floats, hits: Floats) -> float | None:
    for start, diameter in enumerate(diameters[: -_FEWEST_OF_A_SIZE + 1]):
        # Defects of about this size must be found, and so must the larger ones as a whole.
        end = max(start + _FEWEST_OF_A_SIZE, np.searchsorted(diameters, 1.5 * diameter))
        if min(hits[start:end].mean(), hits[start:].mean()) >= _RELIABLE:
            return float(np.ceil(np.median(diameters[start : start + _FEWEST_OF_A_SIZE])))
    return None


def picture_warnings(board: Image, mask: Mask) -> list[str]:
    """What the optics and the light could do better, judged on one good board."""
    if is_binarised(board):
        return []
    brightest = strongest_channel(board)
    levels = brightest[::3, ::3][mask[::3, ::3] > 0]
    noise, edge_px = _noise(brightest, mask), _edge_width_px(brightest, mask)
    faults = {
        "the pictures are dark: add light or exposure": np.percentile(levels, 99) < 70,
        "over a tenth of the board is burnt out, and defects there cannot be seen: lower the exposure": (
            np.mean(levels > 252) > 0.1
        ),
        f"the pictures are noisy ({noise:.0f} grey levels): use more light and less gain": noise > 6,
        f"the pictures are soft (edges are {edge_px:.0f} pixels wide): check the focus": edge_px > 7,
        "the board is under 300 pixels across: move the camera closer": max(cv2.boundingRect(mask)[2:]) < 300,
    }
    return [message for message, found in faults.items() if found]


def _noise(grey: Mask, mask: Mask) -> float:
    """The deviation of a pixel from its neighbours, by the median, which edges do not sway."""
    residue = cv2.Laplacian(grey, cv2.CV_16S)[::3, ::3][mask[::3, ::3] > 0]
    return float(np.median(np.abs(residue)) * 1.48 / 20**0.5)


def _edge_width_px(grey: Mask, mask: Mask) -> float:
    """The height of the steepest edges over their slope."""
    step, slope = (
        cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))[::3, ::3][mask[::3, ::3] > 0]
        for side in (21, 3)
    )
    steepest = slope >= max(1, np.percentile(slope, 99))
    return float(2 * np.median(step[steepest] / slope[steepest])) if steepest.any() else 0
