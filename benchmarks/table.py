"""Figures beside their targets, as Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np


@dataclass
class Table:
    title: str
    method: str
    columns: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)

    def add(self, *cells: str) -> None:
        self.rows.append(cells)

    def __str__(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        return f"### {self.title}\n\n{self.method}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.00995 else 0}f} ms"


def whole_s(seconds: float) -> str:
    return f"{seconds:.{1 if seconds < 9.95 else 0}f} s"


def mb(size_bytes: float) -> str:
    return f"{size_bytes / 1e6:,.{1 if size_bytes < 9.95e6 else 0}f} MB"


def times(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 10 else 0}f} x"


def judged(figure: str, met: bool) -> str:
    """The column's heading states the target."""
    return f"{figure}, met" if met else f"{figure}, **missed**"


def within(seconds: float, target_s: float) -> str:
    return judged(ms(seconds), seconds <= target_s)


def spread(steps_s: Sequence[float], target_s: float | None = None) -> str:
    """The median and the 95th percentile, by which it is judged."""
    middle_s, slow_s = np.percentile(steps_s, [50, 95])
    figures = f"{ms(middle_s)}, {ms(slow_s)}"
    return figures if target_s is None else judged(figures, slow_s <= target_s)
