import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcb_inspector.inspection.heatmap import heat_colours, heat_levels
from pcb_inspector.inspection.values import HIGHEST_THRESHOLD, LOWEST_THRESHOLD


def colour(score, threshold):
    return heat_colours(threshold)[heat_levels(np.array([score]))[0]].astype(int)


def test_the_scale_is_fixed_fine_and_shows_a_nan_as_hottest():
    assert heat_levels(np.array([0.5, 0.0]))[0] == heat_levels(np.array([0.5, 99.0]))[0]
    assert len(set(heat_levels(np.geomspace(0.2, 3, 100)))) == 100
    assert heat_levels(np.array([-1, 0, np.inf, np.nan], np.float32)).tolist() == [0, 0, 255, 255]


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(threshold=st.floats(LOWEST_THRESHOLD, HIGHEST_THRESHOLD), multiple=st.floats(1, 100))
def test_what_is_called_is_hot_and_a_good_board_is_clear(threshold, multiple):
    assert colour(threshold * multiple, threshold)[0] == 255
    assert colour(threshold * 0.95, threshold)[0] == 0
    assert colour(threshold * 0.5 / multiple, threshold)[3] == 0


@pytest.mark.parametrize("board", [(20, 110, 40), (170, 25, 25), (20, 50, 160), (15, 15, 15), (240, 240, 240)])
def test_heat_shows_on_every_solder_mask(board):
    for score in (1, 1.5, 2, 3, 5, 50):
        *rgb, opacity = colour(score, 1.0)
        assert np.abs(np.subtract(rgb, board)).max() * opacity / 255 > 70
