"""What a user says about a product before it is taught."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pcb_inspector.inspection.geometry import polygon_of
from pcb_inspector.inspection.values import Area, Floats, Polygon


@dataclass(frozen=True)
class Markup:
    """In the pixels of one good board's upright frame."""

    outline: Polygon | None = None  # None leaves teaching to find it
    areas: tuple[Area, ...] = ()
    min_size_px: float = 0.0
    drawn_on: str | None = None  # that frame's source; None is the first

    @property
    def has_drawings(self) -> bool:
        return bool(self.outline or self.areas)

    def moved(self, move: Callable[[Floats], Floats]) -> "Markup":
        """`move` takes and gives (n, 2) points."""
        outline = self.outline and polygon_of(move(np.array(self.outline)))
        areas = tuple(replace(area, points=polygon_of(move(np.array(area.points)))) for area in self.areas)
        return replace(self, outline=outline, areas=areas)

    def shifted(self, dx: int, dy: int) -> "Markup":
        return self.moved(lambda points: points + np.array([dx, dy]))


NO_MARKUP = Markup()
