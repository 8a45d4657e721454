"""A reference from one golden picture, with no teaching at all."""

from collections.abc import Sequence

import numpy as np

from pcb_inspector.autoencoder.runtime import BASE_LIMIT
from pcb_inspector.inspection.checks import check_large_enough, check_not_blank
from pcb_inspector.inspection.values import CELL_PX, Box, Image, Reference
from pcb_inspector.teaching.line_up import whole_cells
from pcb_inspector.teaching.outline import board_mask, is_binarised


def untaught_reference(golden: Image, masked: Sequence[Box] = ()) -> Reference:
    """Judges every place by the base model's own limit. `masked` is where the golden picture has codes."""
    check_large_enough(golden)
    if not is_binarised(golden):  # one tile of a scan may rightly be plain
        check_not_blank(golden)
    golden = whole_cells(golden)
    cells = golden.shape[0] // CELL_PX, golden.shape[1] // CELL_PX
    return Reference(golden, board_mask(golden), np.full(cells, BASE_LIMIT, np.float32), code_places=tuple(masked))
