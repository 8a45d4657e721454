"""The patch test: where its patches lie, and what a network makes of them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from pcb_inspector.autoencoder.unguided import UnguidedAutoencoder
from pcb_inspector.inspection.equalise import preprocessed
from pcb_inspector.inspection.geometry import overlap, window_of
from pcb_inspector.inspection.values import Box, Floats, Image
from pcb_inspector.inspection.workers import on_all_cores
from pcb_inspector.training.datasets import Sample
from pcb_inspector.training.labels import DatasetError
from pcb_inspector.training.pairs import Pair, boxes_within, load_pair

PATCH_PX = 400
DEFECT_PATCHES, NORMAL_PATCHES = 2000, 1900
_AT_ONCE = 64  # with few test images, one image's patches would fill gigabytes


@dataclass(frozen=True)
class Outline:
    """A pair without its pixels."""

    sample: Sample
    size: tuple[int, int]
    defects: tuple[Box, ...]
    strays: tuple[Box, ...]

    @classmethod
    def of(cls, pair: Pair) -> "Outline":
        height, width = pair.board.shape[:2]
        return cls(pair.sample, (width, height), tuple(label.box for label in pair.defects), pair.strays)

    @property
    def fitting(self) -> list[Box]:
        """The defects that a patch can hold whole."""
        return [box for box in self.defects if max(box[2] - box[0], box[3] - box[1]) <= PATCH_PX]

    def is_clean(self, box: Box) -> bool:
        return not any(overlap(box, mark) for mark in (*self.defects, *self.strays))


@dataclass(frozen=True)
class Patch:
    sample: Sample
    box: Box
    is_defect: bool
    from_reference: bool = False  # no other image of the design is clean there


@dataclass(frozen=True, eq=False)
class Restored:
    """All in the network's own preprocessing."""

    patch: Patch
    seen: Image = field(repr=False)
    target: Image = field(repr=False)
    restored: Image = field(repr=False)
    labels: tuple[Box, ...]  # the labelled boxes, as far as they lie in the patch
    evidence: Floats = field(repr=False)  # for each cell


def choose_patches(outlines: Sequence[Outline], seed: int, defects: int = DEFECT_PATCHES) -> list[Patch]:
    """Every defect gets the same number of patches, give or take one. There are 19 normal ones to 20 of those."""
    rng = np.random.default_rng(seed)
    fitting = [(outline, box) for outline in outlines for box in outline.fitting]
    if not fitting:
        raise DatasetError(f"none of the {len(outlines)} images has a defect that fits a patch of {PATCH_PX} pixels")
    turns = np.resize(rng.permutation(len(fitting)), defects)
    placed = [(outline, _place(box, outline.size, rng)) for outline, box in (fitting[turn] for turn in turns)]
    normal: list[Patch] = []
    for index in rng.permutation(defects):
        outline, box = placed[index]
        clean = [o for o in outlines if _same_design(o, outline) and o.is_clean(box)]
        other = clean[rng.integers(len(clean))] if clean else outline
        normal.append(Patch(other.sample, box, is_defect=False, from_reference=not clean))
    normal.sort(key=lambda patch: patch.from_reference)  # those are the first to be dropped
    normal = normal[: max(1, defects * NORMAL_PATCHES // DEFECT_PATCHES)]
    return [Patch(outline.sample, box, is_defect=True) for outline, box in placed] + normal


def restore_patches(patches: Sequence[Patch], network: UnguidedAutoencoder) -> Iterator[list[Restored]]:
    """A few at a time. The network sees each patch alone, with nothing round it."""
    by_sample = defaultdict(list)
    for patch in patches:
        by_sample[patch.sample].append(patch)
    for sample, its_patches in by_sample.items():
        restore = _restorer(load_pair(sample), network)
        for start in range(0, len(its_patches), _AT_ONCE):
            yield on_all_cores(restore, its_patches[start : start + _AT_ONCE])


def _restorer(pair: Pair, network: UnguidedAutoencoder) -> Callable[[Patch], Restored]:
    board, target, reference = (preprocessed(p, pair.table) for p in (pair.board, pair.target(), pair.reference))

    def restore(patch: Patch) -> Restored:
        part = window_of(patch.box)
        seen = (reference if patch.from_reference else board)[part].copy()
        restored, evidence = network.restore_patch(seen)
        clean = target[part].copy() if patch.is_defect else seen
        boxes = boxes_within([label.box for label in pair.defects], patch.box) if patch.is_defect else ()
        return Restored(patch, seen, clean, restored, boxes, evidence)

    return restore


def _same_design(one: Outline, other: Outline) -> bool:
    return one.sample.design == other.sample.design and one.size == other.size


def _place(defect: Box, size: tuple[int, int], rng: Generator) -> Box:
    """Anywhere that holds the whole defect. A picture smaller than a patch is taken whole."""
    sides = np.minimum(size, PATCH_PX)
    x, y = rng.integers(np.maximum(defect[2:] - sides, 0), np.minimum(defect[:2], size - sides), endpoint=True)
    return int(x), int(y), int(x + sides[0]), int(y + sides[1])
