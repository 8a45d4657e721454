"""What an evaluation hands back, and the examples that it keeps for a report."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from pcb_inspector.inspection.values import Box, Image

EXAMPLES = 12  # of each sort


@dataclass(frozen=True, eq=False)
class Example:
    """One row of a sheet. Boxes are in its pictures."""

    title: str
    score: float
    seen: Image = field(repr=False)
    restored: Image = field(repr=False)
    called: Image = field(repr=False)  # true on each cell that reaches the threshold
    labels: tuple[Box, ...]


class Examples:
    """Keeps the most telling of each sort, one for each source image, so that a sheet does not repeat itself."""

    def __init__(self) -> None:
        self._kept: dict[str, dict[str, tuple[float, Example]]] = defaultdict(dict)

    def offer(self, sort: str, example: Example, interest: float) -> None:
        kept = self._kept[sort]
        if example.title not in kept or interest > kept[example.title][0]:
            kept[example.title] = interest, example
        if len(kept) > EXAMPLES:
            del kept[min(kept, key=lambda title: kept[title][0])]

    def by_sort(self) -> dict[str, list[Example]]:
        return {
            sort: [example for _, example in sorted(kept.values(), key=lambda pair: -pair[0])]
            for sort, kept in self._kept.items()
        }


@dataclass(frozen=True, eq=False)
class Outcome:
    figures: dict[str, Any]  # as `evaluate --json` prints them
    bad_scores: list[float]
    good_scores: list[float]
    examples: Examples
