"""Tries a recipe on boards from folders or from the log. Nothing here writes a record, and nothing is Qt."""

from dataclasses import dataclass
from pathlib import Path

from pcb_inspector.autoencoder.runtime import Device, open_inspector
from pcb_inspector.inspection.chain import Inspector
from pcb_inspector.inspection.values import Frame, Inspection, Verdict
from pcb_inspector.line.identity import with_taught_codes
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.store import evidence
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.store.search import read_record

Origin = Path | int  # an image file, or a record in the log


@dataclass(frozen=True)
class Specimen:
    origin: Origin
    name: str
    good: bool


@dataclass(frozen=True)
class Trial:
    """One board whose truth is known, as a recipe judges it."""

    specimen: Specimen
    inspection: Inspection

    @property
    def is_escape(self) -> bool:
        return not self.specimen.good and self.inspection.verdict is Verdict.OK

    @property
    def is_false_call(self) -> bool:
        return self.specimen.good and self.inspection.verdict is Verdict.NG


def rejudged(inspection: Inspection, recipe: Recipe) -> Inspection:
    return inspection.at_min_size(recipe.reference.min_size_px).at_threshold(recipe.threshold)


def scores_alike(one: Recipe, other: Recipe) -> bool:
    """Whether `rejudged` is enough to go from one to the other. Unlike a fingerprint, this reads no pixels."""
    first, second = one.reference, other.reference
    same_teaching = first.golden is second.golden and first.learned is second.learned
    return same_teaching and (first.outline, first.areas) == (second.outline, second.areas)


def sizes_alike(one: Recipe, other: Recipe) -> bool:
    """Whether the calls' sizes in millimetres hold too."""
    return scores_alike(one, other) and one.mm_per_px == other.mm_per_px


def fetch(origin: Origin, recipe: Recipe) -> Frame:
    if isinstance(origin, Path):
        return with_taught_codes(read_frame(origin), recipe.reference)
    with Log() as log:
        record = read_record(log, origin)
        return evidence.read_frame(log, record) or Frame(record.source, None, "its picture is no longer kept")


class Judge:
    """Keeps its inspector for as long as the recipe allows. Use it from one thread."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._open: tuple[Recipe, Inspector] | None = None

    def inspect(self, origin: Origin, recipe: Recipe) -> Inspection:
        if not (self._open and sizes_alike(self._open[0], recipe)):
            self._open = recipe, open_inspector(recipe.reference, mm_per_px=recipe.mm_per_px, device=self._device)
        return rejudged(self._open[1].inspect(fetch(origin, recipe), recipe.threshold), recipe)
