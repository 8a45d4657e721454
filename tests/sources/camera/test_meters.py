import cv2
import numpy as np
import pytest

from pcb_inspector.sources.camera.meters import balanced, clipped_in, focus_of, with_ghost


def test_focus_falls_with_blur_and_ignores_exposure(product):
    board = cv2.imread(str(product.golden))
    focus = [focus_of(cv2.GaussianBlur(board, (0, 0), blur_px)) for blur_px in (0.3, 0.7, 1.5, 3)]
    assert focus == sorted(focus, reverse=True)
    assert focus_of(board // 2) == pytest.approx(focus_of(board), rel=0.05)


def test_one_channel_at_its_limit_is_clipped():
    assert clipped_in(np.uint8([[(253, 253, 253), (0, 255, 0)]])).tolist() == [[0, 255]]


def test_the_ghost_lies_in_the_middle_whichever_is_larger():
    ghosted = with_ghost(np.zeros((6, 4, 3), np.uint8), np.full((2, 8, 3), 100, np.uint8), 0.5)
    assert ghosted[:, :, 0].tolist() == [[0] * 4] * 2 + [[50] * 4] * 2 + [[0] * 4] * 2


def test_a_grey_card_gives_the_ratios_that_make_it_grey():
    assert balanced(np.full((8, 8, 3), (50, 100, 200), np.uint8), (1.5, 1, 1)) == pytest.approx((0.75, 1, 2))
    assert balanced(np.full((8, 8, 3), (50, 100, 255), np.uint8), (1, 1, 1)) is None
