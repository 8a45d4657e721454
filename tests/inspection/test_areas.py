"""Outlines, areas, codes and the minimum size, on a recipe that was taught without them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.inspection.areas import cell_weights, filled, outline_of
from pcb_inspector.inspection.calls import find_marks
from pcb_inspector.inspection.chain import measured_call
from pcb_inspector.inspection.excuses import excuse_faint
from pcb_inspector.inspection.geometry import corners, grown, overlap, polygon_of, window_of
from pcb_inspector.inspection.values import Area, Call, Frame, Inspection, Kind, Verdict

BLOT, OTHER_BLOT = (300, 200, 330, 230), (600, 400, 630, 430)  # in the frame


def blotted(pixels, *boxes):
    pixels = pixels.copy()
    for box in boxes:
        pixels[window_of(box)] = (20, 20, 220)
    return pixels


def inspect(green, pixels, masked=(), **changes):
    return open_inspector(replace(green.reference, **changes)).inspect(Frame("x", pixels, masked=masked), 1)


@pytest.fixture(scope="module")
def board(green):
    return blotted(green.good[0], BLOT, OTHER_BLOT)


@pytest.fixture(scope="module")
def plain(green, board):
    return green.inspect(board)


@pytest.fixture(scope="module")
def place(plain):
    """Round the first blot, in the golden image."""
    return grown(call_on(plain, BLOT).golden_box, 10)


def call_on(inspection, box):
    return next((call for call in inspection.calls if overlap(call.box, box)), None)


def area(box, sensitivity=0.0):
    return Area(polygon_of(corners(box)), sensitivity)


def test_an_ignored_area_hides_its_own_difference_only_and_is_still_shown(green, board, place):
    inspection = inspect(green, board, areas=(area(place),))
    assert [overlap(call.box, OTHER_BLOT) is not None for call in inspection.calls] == [True]
    assert inspection.pictures.board[window_of(place)][..., 2].max() > 180


def test_a_defect_that_reaches_out_of_an_ignored_area_is_called(green, board, place):
    assert call_on(inspect(green, board, areas=(area((*place[:2], place[0] + 25, place[3])),)), BLOT)


def test_an_ignored_area_may_differ_over_half_the_board(green):
    covered = green.good[0].copy()
    covered[60:580, 60:480] = np.random.default_rng(0).integers(0, 255, (520, 420, 3))
    assert green.inspect(covered).verdict is not Verdict.OK
    assert inspect(green, covered, areas=(area((0, 0, 480, 700)),)).verdict is Verdict.OK


@pytest.mark.parametrize("sensitivity", [0.5, 2])
def test_sensitivity_multiplies_the_scores_inside_and_no_others(green, board, plain, place, sensitivity):
    inspection = inspect(green, board, areas=(area(grown(place, 20), sensitivity),))
    assert call_on(inspection, BLOT).score == pytest.approx(sensitivity * call_on(plain, BLOT).score)
    assert call_on(inspection, OTHER_BLOT).score == call_on(plain, OTHER_BLOT).score


def test_the_later_area_holds_and_a_border_cell_is_the_more_sensitive():
    weights = cell_weights([area((0, 0, 40, 40), 2), area((10, 0, 29, 40), 0.5)], (40, 48))
    assert list(weights[5]) == [2, 2, 2, 0.5, 0.5, 0.5, 0.5, 2, 2, 2, 2, 1]


def test_only_what_lies_within_a_drawn_outline_is_inspected(green, board):
    inspection = inspect(green, board, outline=area((30, 30, 480, 540)).points)
    assert [overlap(call.box, BLOT) is not None for call in inspection.calls] == [True]


def test_the_found_outline_becomes_a_few_corners(green):
    mask = green.reference.mask
    outline = outline_of(mask)
    assert len(outline) <= 12
    assert cv2.countNonZero(filled(outline, mask.shape) ^ mask) < 0.02 * cv2.countNonZero(mask)
    assert outline_of(np.full_like(mask, 255)) is None


def test_a_code_is_masked_at_its_taught_place_and_nowhere_else(green, board, place):
    both = (grown(BLOT, 4), grown(OTHER_BLOT, 4))
    inspection = inspect(green, board, both, code_places=(place,))
    assert not call_on(inspection, BLOT)
    assert call_on(inspection, OTHER_BLOT)
    assert call_on(inspect(green, board, code_places=(place,)), BLOT)  # no code was read there
    assert call_on(inspect(green, board, ((0, 0, 900, 700),), code_places=(place,)), OTHER_BLOT)


def test_a_minimum_size_in_the_recipe_is_the_same_as_one_tried_afterwards(green, board, plain):
    inspection = inspect(green, board, min_size_px=60)
    assert (inspection.verdict, inspection.calls, inspection.hidden) == (Verdict.OK, (), plain.calls)
    assert inspection.score == plain.at_min_size(60).score
    assert inspection.at_min_size(0).score == plain.score


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.floats(0.2, 10), st.floats(1, 50)), max_size=5),
    st.floats(0.2, 10),
    st.lists(st.floats(0, 50), min_size=1, max_size=3),
)
def test_verdict_calls_and_hidden_agree_after_any_trials(marks, threshold, sizes):
    box = (0, 0, 1, 1)
    candidates = tuple(Call(box, box, score, Kind.OTHER, length, 1, 1) for score, length in sorted(marks)[::-1])
    tried = first = Inspection("x", 1, 0, max(marks, default=(0.1,))[0], candidates)
    for size in sizes:
        tried = tried.at_min_size(size).at_threshold(threshold)
    assert (tried.verdict is Verdict.NG) == bool(tried.calls)
    assert sorted(map(id, tried.calls + tried.hidden)) == sorted(map(id, first.at_threshold(threshold).calls))
    assert tried.at_min_size(0).score == first.score


def specks(*places_and_scores):
    boxes = (((x, 0, x + 4, 4), score) for x, score in places_and_scores)
    calls = tuple(Call(box, box, score, Kind.OTHER, 4, 4, 16) for box, score in boxes)
    return Inspection("x", 1, 0, calls[0].score, calls).at_min_size(25)


def test_the_minimum_size_hides_lone_specks_but_not_the_pieces_of_a_broken_scratch():
    assert specks((0, 2), (15, 1.8), (30, 1.5)).score == 2
    assert len(specks((0, 2), (15, 1.8), (30, 1.5)).calls) == 3
    assert len(specks((0, 2), (100, 2), (110, 2)).hidden) == 3
    assert specks((0, 2), (25, 0.3)).verdict is Verdict.OK  # noise beside it is no piece of it


def test_a_bold_speck_does_not_make_a_large_stain_small():
    restored, scores = np.full((80, 80, 3), 100, np.uint8), np.zeros((20, 20), np.float32)
    board = restored.copy()
    board[20:68, 20:68], board[40:46, 40:46], scores[5:17, 5:17] = 90, 255, 2
    (mark,) = find_marks(scores, board, restored)
    inspection = Inspection("x", 1, 0, 2, (measured_call(mark, Kind.OTHER, mark.box, None),))
    assert inspection.calls[0].length_px == pytest.approx(6)
    assert [inspection.at_min_size(size).verdict for size in (30, 50)] == [Verdict.NG, Verdict.OK]


def test_an_error_stays_an_error_at_any_size():
    assert Inspection("x", 1, 0, reason="dark").at_min_size(5).verdict is Verdict.ERROR


def test_a_ceiling_takes_a_faint_mark_and_leaves_a_stronger_one_whole():
    scores = np.array([[0.3, 0.5, 0.3, 0, 0.3, 0.9, 0.5, 0, 0.5, 0.25]], np.float32)
    excuse_faint(scores, np.array([[0.6] * 9 + [0]], np.float32))
    assert scores[0] == pytest.approx([0, 0, 0, 0, 0.3, 0.9, 0.5, 0, 0.25, 0.25])
