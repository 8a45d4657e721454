"""Turns false calls into the least that stops them: a low ceiling, or a variant of the golden image."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.inspection.areas import board_mask_of, cell_weights
from pcb_inspector.inspection.calls import label_marks
from pcb_inspector.inspection.defect_map import Restorer
from pcb_inspector.inspection.excuses import excuse_variants
from pcb_inspector.inspection.geometry import Window, area_of, disc, grown, moved_box, overlap, window_of
from pcb_inspector.inspection.values import (
    CELL_PX,
    DEFAULT_THRESHOLD,
    LEAST_SENSITIVITY,
    LOWEST_THRESHOLD,
    Box,
    Call,
    Floats,
    Learned,
    Mask,
    Pictures,
    Reference,
    Variant,
)
from pcb_inspector.store.assets import LARGEST_VARIANT_PX, MOST_VARIANTS
from pcb_inspector.teaching.features import Cell, Features

_HEADROOM = 1.3  # the next false call at a place may be a little stronger
_REACH_CELLS = 4  # and a little aside
_VARIANT_MARGIN_CELLS = 2
# A ceiling hides all that is under it, so it never rises over what the taught threshold passes anyway.
_HIGHEST = DEFAULT_THRESHOLD


@dataclass(frozen=True, eq=False)
class _FaintMark:
    peak_cell: Cell
    cells: Box  # round the mark and its reach, counted in cells
    levels: Floats  # the ceiling that it asks for in those cells


class Lessons:
    """Gathers one board after another, on top of what was learned before. Scores here are before any sensitivity."""

    def __init__(self, reference: Reference, restore: Restorer) -> None:
        self._reference, self._restore = reference, restore
        weights = cell_weights(reference.areas, reference.golden.shape)
        self._weights = np.ones_like(reference.tolerance) if weights is None else np.where(weights > 0, weights, 1)
        self._ceiling = reference.learned.ceiling if reference.learned else np.zeros_like(reference.tolerance)
        self._variants = list(reference.learned.variants if reference.learned else ())
        self._features = Features(reference.golden, board_mask_of(reference))
        self._limit = np.full_like(reference.tolerance, np.inf)  # of the ceiling, set by confirmed defects
        self._marks: list[_FaintMark] = []
        self._defects: list[tuple[Window, float]] = []  # the cells of each, and the ceiling it allows

    def excuse(self, calls: Sequence[Call], pictures: Pictures, threshold: float, suspect: Sequence[Box]) -> None:
        """No variant takes in a `suspect` box of the frame."""
        labels = label_marks(pictures.defect_map)[0]
        scores = pictures.defect_map / self._weights
        self._apply(self._variants, scores, pictures)
        for call in calls:
            mark = labels == labels.flat[np.argmax(pictures.defect_map == np.float32(call.score))]
            if (scores[mark] * self._weights[mark]).max() < threshold:
                continue  # a variant has seen to it
            if scores[mark].max() >= _HIGHEST:
                self._try_variant(mark, scores, pictures, suspect)
                continue
            cells = _box_round(mark, _REACH_CELLS)
            own = np.where(mark[window_of(cells)], scores[window_of(cells)], 0)
            row, column = divmod(int(own.argmax()), own.shape[1])
            levels = np.minimum(cv2.dilate(own, disc(_REACH_CELLS)) * _HEADROOM, _HIGHEST)
            self._marks.append(_FaintMark((cells[1] + row, cells[0] + column), cells, levels))

    def keep_finding(self, defect: Call) -> None:
        """Holds the ceiling there well below it, so that the next one like it is found too."""
        near = window_of(grown(defect.golden_box, _REACH_CELLS * CELL_PX), CELL_PX)
        allowed = defect.score / float(self._weights[near].max(initial=LEAST_SENSITIVITY)) / _HEADROOM
        self._limit[near] = np.minimum(self._limit[near], allowed)
        cells = window_of(defect.golden_box, CELL_PX)
        self._defects.append((cells, allowed))
        earlier = self._ceiling[cells]
        if (earlier > allowed).any():  # that lesson was too bold, and may have spread
            row, column = (span.start + side // 2 for span, side in zip(cells, earlier.shape, strict=True))
            if (alike := self._features.like((row, column))) is not None:
                self._ceiling = np.where(alike, np.minimum(self._ceiling, allowed), self._ceiling)

    def drop_variants_of(self, defect: Box) -> None:
        """Those that may be a picture of this very defect, as they lie mostly on it."""
        near = grown(defect, _REACH_CELLS * CELL_PX)
        self._variants = [each for each in self._variants if 2 * area_of(overlap(each.box, near)) < area_of(each.box)]

    def forget_at(self, defect: Box) -> None:
        near = grown(defect, _REACH_CELLS * CELL_PX)
        self._limit[window_of(near, CELL_PX)] = 0
        self._variants = [variant for variant in self._variants if not overlap(variant.box, near)]

    def learned(self) -> Learned | None:
        ceiling = np.maximum(self._ceiling, self._over_features())
        for mark in self._marks:
            here = window_of(mark.cells)
            ceiling[here] = np.maximum(ceiling[here], mark.levels)
        ceiling = np.minimum(ceiling, self._limit)
        return Learned(ceiling, tuple(self._variants)) if self._variants or ceiling.any() else None

    def _over_features(self) -> Floats:
        """Faint false calls follow a feature more than a place, so every place with that feature gets their ceiling."""
        ceiling = np.zeros_like(self._ceiling)
        for mark in self._marks:
            if (alike := self._features.like(mark.peak_cell)) is not None:
                alike &= self._weights <= self._weights[mark.peak_cell]  # an area was made more sensitive on purpose
                allowed = (allowed for cells, allowed in self._defects if alike[cells].any())
                level = min([float(mark.levels.max()), *allowed])
                np.maximum(ceiling, level, out=ceiling, where=alike)
        return ceiling

    def _try_variant(self, mark: Mask, scores: Floats, pictures: Pictures, suspect: Sequence[Box]) -> None:
        x0, y0, x1, y1 = (edge * CELL_PX for edge in _box_round(mark, _VARIANT_MARGIN_CELLS))
        box = (x0, y0, x1, y1)
        in_frame = moved_box(box, pictures.to_frame)
        too_much = len(self._variants) >= MOST_VARIANTS or area_of(box) > LARGEST_VARIANT_PX**2
        if too_much or any(overlap(in_frame, other) for other in suspect):
            return
        variant, before = Variant(box, pictures.board[window_of(box)].copy()), scores[mark].max()
        self._apply([variant], scores, pictures)
        if scores[mark].max() < before / 2:  # it does nothing for a model that ignores the golden image
            self._variants.append(variant)

    def _apply(self, variants: Sequence[Variant], scores: Floats, pictures: Pictures) -> None:
        warm = LOWEST_THRESHOLD / float(self._weights.max())
        excuse_variants(scores, pictures.board, self._reference, self._restore, variants, warm)


def _box_round(mark: Mask, margin: int) -> Box:
    x, y, width, height = cv2.boundingRect(mark.view(np.uint8))
    rows, columns = mark.shape
    return max(0, x - margin), max(0, y - margin), min(columns, x + width + margin), min(rows, y + height + margin)
