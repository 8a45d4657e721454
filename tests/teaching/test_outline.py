"""Whatever the outline leaves out is never inspected, so it must hold all of the board."""

import cv2
import numpy as np
import pytest

from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.inspection.values import Frame, Verdict
from pcb_inspector.synthetic.capture import photograph, place
from pcb_inspector.synthetic.layout import draw_layout
from pcb_inspector.synthetic.render import MASK_COLOURS, choose_finish, render
from pcb_inspector.teaching.outline import board_mask
from pcb_inspector.teaching.untaught import untaught_reference


def drawn(colour, size=(400, 304)):
    rng = np.random.default_rng(1)
    return render(draw_layout(rng, size, 16), choose_finish(rng, colour), rng, 0.3)


def shot(board, fixture, seed=0, turn_deg=0):
    rng = np.random.default_rng(seed)
    scene, pose = place(board, rng, fixture, turn_deg)
    truth = cv2.warpAffine(np.full(board.shape[:2], 255, np.uint8), pose, scene.shape[1::-1])
    return photograph(scene, rng, blur_px=0.6, noise=1.5, light=0.03), cv2.erode(truth, np.ones((7, 7))) > 0


def verdict(golden, frame):
    return open_inspector(untaught_reference(golden)).inspect(Frame("x", frame), 1).verdict


@pytest.mark.parametrize("colour", MASK_COLOURS)
def test_every_board_is_wholly_inside_its_outline_on_any_fixture(colour):
    for fixture in (15, 30, 60, 100, 150, 220):
        frame, truth = shot(drawn(colour), fixture)
        assert board_mask(frame)[truth].mean() > 0.995 * 255, fixture


@pytest.mark.parametrize(("border", "colour", "fixture"), [((0, 0, 0, 100), 26, 20), ((30,) * 4, 200, 170)])
def test_a_tab_or_rail_near_the_fixtures_colour_is_board(border, colour, fixture):
    frame, truth = shot(cv2.copyMakeBorder(drawn("green"), *border, cv2.BORDER_CONSTANT, value=(colour,) * 3), fixture)
    assert board_mask(frame)[truth].mean() > 0.995 * 255


def test_a_board_with_no_outline_may_still_move_on_its_fixture():
    def grey(seed, turn_deg):
        return cv2.cvtColor(shot(drawn("green"), 100, seed, turn_deg)[0][..., 1], cv2.COLOR_GRAY2BGR)

    golden = cv2.copyMakeBorder(grey(0, 0), *(60,) * 4, cv2.BORDER_REPLICATE)
    assert board_mask(golden).all()
    assert {verdict(golden, grey(seed, 10 * seed)) for seed in range(1, 5)} == {Verdict.OK}


def test_a_close_up_may_slip_only_a_little_out_of_view():
    board = drawn("green", (900, 700))
    golden, near, far = (board[100:580, x : x + 640].clip(0, 255).astype(np.uint8) for x in (200, 205, 230))
    assert (verdict(golden, near), verdict(golden, far)) == (Verdict.OK, Verdict.ERROR)


@pytest.mark.parametrize("size", [(67, 65), (701, 65), (65, 13600)])
def test_odd_and_thin_pictures_match_themselves(size):
    noise = np.random.default_rng(0).integers(0, 256, (size[1] // 8, size[0] // 8, 3), np.uint8)
    picture = cv2.resize(noise, size, interpolation=cv2.INTER_NEAREST)
    assert verdict(picture, picture) is Verdict.OK
