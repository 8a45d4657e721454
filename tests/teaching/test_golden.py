"""The quick ways to a golden image give what the plain ones do."""

import numpy as np
import pytest

from pcb_inspector.teaching.golden import MOST_AVERAGED, Others, golden_of, median_of
from pcb_inspector.teaching.line_up import whole_cells
from pcb_inspector.teaching.scratch import in_memory
from pcb_inspector.teaching.stack import KeptBoard

COUNTS = [2, 3, 4, 5, 8, 16, 17, 20]


def pictures(count):
    """Few levels, so that boards often tie for the darkest."""
    return np.random.default_rng(count).choice(np.uint8([0, 1, 77, 130, 255]), (count, 75, 21, 3))


@pytest.mark.parametrize("count", [1, *COUNTS])
def test_the_golden_image_is_the_mean_without_the_extremes(count):
    ranked = np.sort(pictures(count)[:MOST_AVERAGED], axis=0)
    mean = (ranked[1:-1] if count >= 3 else ranked).mean(0)
    assert np.abs(golden_of(list(map(in_memory, pictures(count)))) - mean).max() <= 0.5


@pytest.mark.parametrize("count", COUNTS)
def test_the_golden_image_without_a_board_is_that_of_the_others(count):
    boards = list(map(in_memory, pictures(count)))
    others = Others(boards)
    for index in range(count):
        assert np.array_equal(others.golden_without(index), golden_of(boards[:index] + boards[index + 1 :]))


@pytest.mark.parametrize("count", COUNTS)
def test_the_median_is_that_of_the_first_nine(count):
    expected = np.median(pictures(count)[:9], axis=0).astype(np.uint8)
    assert np.array_equal(median_of(list(map(in_memory, pictures(count)))), expected)


def test_any_part_of_a_cropped_board_reads_as_if_it_had_been_cropped_and_padded_whole():
    rng, (picture,) = np.random.default_rng(0), pictures(1)
    board = KeptBoard("board", in_memory(picture), in_memory(picture[..., 0]), ())
    for _ in range(200):
        top, left, height, width = rng.integers((0, 0, 1, 1), (70, 20, 90, 30))
        window = np.s_[top : top + height, left : left + width]
        cut, expected = board.cut(window).pixels, whole_cells(picture[window])
        y, x = rng.integers(expected.shape[:2])
        assert cut.shape == expected.shape
        assert np.array_equal(cut.part(np.s_[y : y + 9, x : x + 9]), expected[y : y + 9, x : x + 9])
