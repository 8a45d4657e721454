"""A greedy 45-degree router. It need not finish every net: a trace that is blocked dives through a via."""

import math
from typing import Any

from numpy.typing import NDArray

Cell = tuple[int, int]  # x, y on the routing grid

_STEPS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
_TURN_COST = 0.3  # in cells; without it, traces zigzag


def route(taken: NDArray[Any], start: Cell, goal: Cell, pad_reach: int) -> tuple[list[Cell], bool]:
    """Walks from one pad toward another, and marks the way in `taken`. Returns the path and whether it arrived."""
    rows, columns = taken.shape

    def within_pad(cell: Cell, pad: Cell) -> bool:
        return max(abs(cell[0] - pad[0]), abs(cell[1] - pad[1])) <= pad_reach

    def free(cell: Cell) -> bool:
        inside = 1 <= cell[0] < columns - 1 and 1 <= cell[1] < rows - 1
        return inside and (within_pad(cell, start) or within_pad(cell, goal) or not taken[cell[1], cell[0]])

    path, swept = [start], []
    heading = None
    while path[-1] != goal and len(path) < 1.4 * math.dist(start, goal) + 6:
        x, y = path[-1]
        options = []
        for way in range(8) if heading is None else [(heading + turn) % 8 for turn in (0, 1, -1)]:
            dx, dy = _STEPS[way]
            # A diagonal step also needs the two cells that it brushes.
            cells = [(x + dx, y + dy), *([(x + dx, y), (x, y + dy)] if dx and dy else [])]
            if cells[0] not in path and all(map(free, cells)):
                cost = math.dist(cells[0], goal) + math.hypot(dx, dy) * 0.6 + _TURN_COST * (way != heading)
                options.append((cost, way, cells))
        if not options:
            break
        _, heading, cells = min(options)
        path.append(cells[0])
        swept.append(cells)

    arrived = path[-1] == goal
    while not arrived and len(path) > 1 and not _room_for_via(taken, path[-1]):
        path.pop()
        swept.pop()
    for x, y in (cell for cells in swept for cell in cells):
        taken[y, x] = True
    if not arrived and len(path) > 1:
        x, y = path[-1]
        taken[y - 1 : y + 2, x - 1 : x + 2] = True
    return path, arrived


def _room_for_via(taken: NDArray[Any], cell: Cell) -> bool:
    x, y = cell
    return not taken[y - 1 : y + 2, x - 1 : x + 2].any()
