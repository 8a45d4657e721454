"""Boards whose parts sit a little differently each time, with three leads and a lamp that overhang the edge."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from pcb_inspector.autoencoder.runtime import open_inspector, open_restorer
from pcb_inspector.inspection.geometry import corners, grown, polygon_of
from pcb_inspector.inspection.values import Area, Frame, Verdict
from pcb_inspector.store.recipes import load_recipe, save_taught
from pcb_inspector.synthetic.capture import photograph, place
from pcb_inspector.synthetic.layout import draw_layout
from pcb_inspector.synthetic.render import choose_finish, render
from pcb_inspector.synthetic.samples import Sample
from pcb_inspector.teaching.lessons import Lessons
from pcb_inspector.teaching.outline import board_mask
from pcb_inspector.teaching.teach import teach

FIXTURE = 120.0
DESIGN = np.random.default_rng(3)
LAYOUT, FINISH = draw_layout(DESIGN, (600, 400), 14, assembled=True), choose_finish(DESIGN, "blue")


def module(seed, *, leads=(0, 0, 0), lamp=True, blob=False):
    """`leads` is how far each is bent, in pixels."""
    rng = np.random.default_rng(seed)
    board = render(LAYOUT, FINISH, rng, 0.7, play_px=4)
    board = cv2.copyMakeBorder(board, 0, 0, 110, 110, cv2.BORDER_CONSTANT, value=(FIXTURE,) * 3)
    for y, bend in zip((130, 190, 250), leads, strict=True):
        cv2.line(board, (130, y), (15, y + bend + int(rng.integers(-5, 6))), (235, 235, 235), 11)
    if lamp:
        cv2.ellipse(board, (745 + int(rng.integers(-5, 6)), 200), (55, 32), rng.normal(0, 3), 0, 360, (20, 20, 25), -1)
    if blob:
        cv2.circle(board, (420, 210), 20, (215, 215, 220), -1)
    return photograph(place(board, rng, FIXTURE, 0)[0], rng, blur_px=0.8, noise=1.5, light=0.03)


@pytest.fixture(scope="module")
def bench(bench_for):
    return bench_for([Sample(module(seed), ()) for seed in range(24)], 16)


def test_the_outline_takes_in_what_overhangs_and_leaves_out_the_fixture():
    frame = module(0)
    mask = board_mask(frame)
    assert mask[np.abs(frame.astype(int) - frame[0, 0]).max(2) > 60].mean() > 254
    assert cv2.countNonZero(mask) == pytest.approx(600 * 400 + 3 * 95 * 13 + 5000, rel=0.06)


def test_a_close_up_with_no_fixture_is_board_all_over():
    assert board_mask(module(0)[110:400, 220:680]).all()


def test_the_recipe_adapts_and_passes_good_modules(bench):
    assert bench.taught.report.parts_move
    assert len(bench.taught.report.left_out) <= 1  # a part at the far end of its play can look like a fault
    assert sum(bench.inspect(frame).verdict is Verdict.OK for frame in bench.good) >= len(bench.good) - 1


@pytest.mark.parametrize(
    ("fault", "x_range"),
    [({"lamp": False}, (720, 880)), ({"leads": (0, 34, 0)}, (40, 180)), ({"blob": True}, (420, 520))],
)
def test_a_missing_part_a_bent_lead_and_a_solder_blob_are_called(bench, fault, x_range):
    x0, _, x1, _ = bench.inspect(module(99, **fault)).calls[0].box
    assert x_range[0] < (x0 + x1) / 2 < x_range[1]


def test_the_coarse_view_honours_an_ignored_area_and_a_learned_variant(bench):
    blob = bench.inspect(module(99, blob=True))
    lessons = Lessons(bench.reference, open_restorer(bench.reference.model))
    lessons.excuse(blob.calls, blob.pictures, 1, [])
    area = Area(polygon_of(corners(grown(blob.calls[0].golden_box, 8))))
    for seed, change in ((98, {"areas": (area,)}), (99, {"learned": lessons.learned()})):
        inspector = open_inspector(replace(bench.reference, **change))
        boards = [Frame("x", module(seed, blob=True, lamp=lamp)) for lamp in (True, False)]
        assert [inspector.inspect(board, 1).verdict for board in boards] == [Verdict.OK, Verdict.NG]


def test_a_module_that_lacks_a_part_is_left_out_of_the_teaching():
    frames = [Frame(str(seed), module(seed, lamp=seed != 0)) for seed in range(10)]
    assert [left.source for left in teach(frames, quick=True).report.left_out] == ["0"]


def test_the_coarse_view_is_saved_with_the_recipe(bench, tmp_path):
    loaded = load_recipe(save_taught(tmp_path / "module", bench.taught).folder).reference
    assert np.array_equal(loaded.exemplars, bench.reference.exemplars)
    assert np.array_equal(loaded.coarse_tolerance, bench.reference.coarse_tolerance)
