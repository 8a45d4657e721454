"""How far a ceiling rises and spreads, on made-up defect maps over a row of like pads."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from pcb_inspector.inspection.defect_map import Restoration
from pcb_inspector.inspection.values import CELL_PX, Area, Call, Kind, Learned, Pictures, Reference
from pcb_inspector.teaching.lessons import Lessons

RIMS = [(22, column) for column in (25, 75, 125, 175)]  # cells
GROUND = [(70, column) for column in (25, 75, 125)]
GOLDEN = np.full((400, 800, 3), (30, 110, 20), np.uint8)
for _, column in RIMS:
    cv2.circle(GOLDEN, (column * CELL_PX, 104), 16, (200, 200, 200), -1)
REFERENCE = Reference(GOLDEN, np.full(GOLDEN.shape[:2], 255, np.uint8), np.ones((100, 200), np.float32))


def call_at(cell, score):
    box = tuple(CELL_PX * edge for edge in (cell[1], cell[0], cell[1] + 1, cell[0] + 1))
    return Call(box, box, float(np.float32(score)), Kind.OTHER, 4, 4, 16)


def ceiling_after(false_calls, defects=(), reference=REFERENCE):
    """Each false call is a cell and a score."""
    lessons = Lessons(reference, lambda board, _: Restoration(board, np.zeros((1, 1))))
    for cell, score in false_calls:
        scores = np.zeros_like(REFERENCE.tolerance)
        scores[cell] = score
        everywhere = [(0, 0, 800, 400)]  # so that no variant is made
        lessons.excuse([call_at(cell, score)], Pictures(*[GOLDEN] * 3, scores, np.eye(3)), 0.3, everywhere)
    for defect in defects:
        lessons.keep_finding(call_at(*defect))
    learned = lessons.learned()
    return learned.ceiling if learned else np.zeros_like(REFERENCE.tolerance)


def test_a_faint_false_call_on_one_pad_excuses_every_such_pad_and_nothing_else():
    ceiling = ceiling_after([(RIMS[0], 0.4)])
    assert [ceiling[cell] for cell in RIMS] == pytest.approx([0.52] * 4)
    assert not ceiling[40:].any()


def test_a_ceiling_spreads_neither_over_plain_ground_nor_into_a_more_sensitive_area():
    keen = replace(REFERENCE, areas=(Area(((600, 0), (800, 0), (800, 400), (600, 400)), 2),))
    ceiling = ceiling_after([(GROUND[0], 0.4), (RIMS[0], 0.4)], reference=keen)
    assert [ceiling[cell] > 0 for cell in (*GROUND[:2], *RIMS[2:])] == [True, False, True, False]


def test_a_faint_confirmed_defect_holds_the_ceiling_down_on_every_like_pad():
    ceiling = ceiling_after([(RIMS[0], 0.6), (RIMS[1], 0.6)], [(RIMS[2], 0.5)])
    assert max(ceiling[RIMS[2]], ceiling[RIMS[3]]) < 0.4


def test_a_defect_confirmed_later_lowers_an_earlier_ceiling_on_every_like_pad():
    earlier = replace(REFERENCE, learned=Learned(ceiling_after([(RIMS[0], 0.6)])))
    assert ceiling_after([], reference=earlier)[RIMS[3]] > 0.7
    assert ceiling_after([], [(RIMS[2], 0.5)], reference=earlier)[RIMS[3]] < 0.4


@pytest.mark.parametrize(("score", "expected"), [(0.5, 0.65), (0.9, 1), (1.2, 0)])
def test_no_ceiling_rises_over_the_taught_threshold_however_often_a_place_fails(score, expected):
    assert ceiling_after([(GROUND[0], score)] * 3).max() == pytest.approx(expected)
