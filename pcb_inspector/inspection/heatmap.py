"""The heatmap's fixed scale and its colours, shared by the window and the overlay pictures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcb_inspector.inspection.values import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, Floats

# Logarithmic, so that one level is the same 2 % of the score at every threshold.
_COLDEST = LOWEST_THRESHOLD / 2
_HOTTEST = HIGHEST_THRESHOLD * 2
_LEVELS_PER_LOG = 255 / np.log(_HOTTEST / _COLDEST)

# Score as a multiple of the threshold, then red, green, blue, opacity.
# Cyan and magenta, because no solder mask, copper or silkscreen has either colour.
_STOPS = np.array(
    [
        (0.6, 0, 220, 255, 0),
        (0.999, 0, 220, 255, 120),
        (1.0, 255, 0, 255, 170),
        (2.0, 255, 70, 190, 180),
        (5.0, 255, 220, 0, 190),
    ]
)


def heat_levels(defect_map: Floats) -> NDArray[Any]:
    """Scores as uint8 levels on one scale for every board. A NaN is shown as hottest."""
    scores = np.clip(np.nan_to_num(defect_map, nan=_HOTTEST), _COLDEST, _HOTTEST)
    levels: NDArray[Any] = np.rint(np.log(scores / _COLDEST) * _LEVELS_PER_LOG).astype(np.uint8)
    return levels


def heat_colours(threshold: float) -> NDArray[Any]:
    """(256, 4) uint8 RGBA for each level: clear when cold, cyan near the threshold, magenta to yellow from it up."""
    # Counted from the threshold's own level, so that a cell which is called is never coloured as one that is not.
    multiples = np.exp((np.arange(256) - int(heat_levels(np.array([threshold]))[0])) / _LEVELS_PER_LOG)
    channels = [np.interp(multiples, _STOPS[:, 0], channel) for channel in _STOPS[:, 1:].T]
    return np.stack(channels, axis=1).round().astype(np.uint8)
