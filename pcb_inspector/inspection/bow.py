"""The smooth displacement that is left when a board has been turned and shifted: bow, perspective, lens distortion."""

import numpy as np

from pcb_inspector.inspection.values import Floats

_SHORTEST_WAVE_PX = 200  # anything shorter could bend round a defect and hide it
_MOST_WAVES = 6  # along the board's longer side
_OVERHANG = 0.1  # cosines are flat at their ends, so these lie outside the board
_STIFFNESS = 3.0


class BowModes:
    """A displacement is a sum of modes: three for a plane, then waves from the longest to the shortest."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._size = np.array(shape[1::-1], float)
        span = self._size * (1 + 2 * _OVERHANG)
        shortest = max(_SHORTEST_WAVE_PX, self._size.max() / _MOST_WAVES)
        orders = np.indices(tuple((2 * span / shortest).astype(int) + 1)).reshape(2, -1).T[1:]
        quickness = np.linalg.norm(orders * shortest / (2 * span), axis=1)  # 1 for the shortest wave
        kept = np.argsort(quickness, kind="stable")[: np.sum(quickness <= 1)]
        self._radians_per_px = np.pi * orders[kept] / span
        self.cost: Floats = np.concatenate([np.zeros(3), _STIFFNESS * (quickness[kept] ** 4 + 0.002)])  # of each mode

    def at(self, points: Floats) -> Floats:
        """(points, modes): each mode's value at each (x, y)."""
        return self._along(0, points[:, 0]) * self._along(1, points[:, 1])

    def on_grid(self, xs: Floats, ys: Floats, bow: Floats) -> Floats:
        """(ys, xs, 2): the displacement that the (modes, 2) amplitudes `bow` make on a grid."""
        across, down = self._along(0, xs), self._along(1, ys)
        return np.dstack([down * amplitudes @ across.T for amplitudes in bow.T])

    def _along(self, axis: int, positions: Floats) -> Floats:
        """Each mode is a function of x times a function of y. These are the values of one of the two."""
        plane = np.ones((len(positions), 3))
        plane[:, 1 + axis] = 2 * positions / self._size[axis] - 1
        phases = np.outer(positions + _OVERHANG * self._size[axis], self._radians_per_px[:, axis])
        return np.hstack([plane, np.cos(phases.astype(np.float32))])
