import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.inspection.values import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, Frame, Kind, Verdict
from pcb_inspector.synthetic.render import MASK_COLOURS
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching.untaught import untaught_reference

WHITE = (235, 235, 235)


def stain(frame, centre, radius, gain):
    shape = cv2.GaussianBlur(cv2.circle(np.zeros(frame.shape), centre, radius, (1, 1, 1), -1), (0, 0), 3)
    frame[:] = frame * (1 + shape * (gain - 1))


FAULTS = {
    "scratch": lambda frame: cv2.line(frame, (150, 140), (700, 480), (150, 190, 150), 2, cv2.LINE_AA),
    "fibre": lambda frame: cv2.ellipse(frame, (420, 330), (60, 25), 20, 0, 230, WHITE, 1, cv2.LINE_AA),
    "speck": lambda frame: cv2.circle(frame, (300, 90), 2, WHITE, -1),
    "stain": lambda frame: stain(frame, (420, 330), 70, 0.55),
    "quarter covered": lambda frame: cv2.rectangle(frame, (120, 100), (520, 380), (90, 40, 160), -1),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_one_fault_of_any_size_is_one_call(green, fault):
    frame = green.good[0].copy()
    FAULTS[fault](frame)
    x, y, width, height = cv2.boundingRect((cv2.absdiff(frame, green.good[0]).max(2) > 15).view(np.uint8))
    (call,) = green.inspect(frame).calls
    assert np.abs(np.subtract(call.box, (x, y, x + width, y + height))).max() <= 4 + 0.06 * max(width, height)


@pytest.mark.parametrize("side", range(4))
def test_a_chip_in_the_edge_of_the_board_counts(green, side):
    frame = np.rot90(green.good[0], side).copy()
    row = frame.shape[0] // 2
    edge = int(np.argmax(frame[row, :, 2] < 80))
    cv2.circle(frame, (edge, row), 6, frame[row, 3].tolist(), -1)
    (call,) = green.inspect(frame).calls
    assert abs(call.box[0] - edge) <= 4


def test_a_call_is_measured_in_pixels_and_millimetres(green):
    frame = green.good[0].copy()
    cv2.fillPoly(frame, [np.rint(cv2.boxPoints(((400, 300), (60, 12), 30))).astype(np.int32)], (200, 30, 200))
    (call,) = open_inspector(green.reference, mm_per_px=0.05).inspect(Frame("x", frame), 1).calls
    assert (call.length_mm, call.width_mm) == pytest.approx((3.05, 0.65), abs=0.12)
    assert call.area_mm2 == pytest.approx(61 * 13 * 0.05**2, rel=0.12)
    assert call.kind is Kind.OTHER
    assert green.inspect(frame).calls[0].length_mm is None


@settings(max_examples=10, deadline=None, derandomize=True)
@given(threshold=st.floats(LOWEST_THRESHOLD, HIGHEST_THRESHOLD))
def test_judging_again_equals_inspecting_again_and_ng_always_has_a_call(green, threshold):
    frame = Frame("x", green.bad[1].pixels)
    direct = open_inspector(green.reference).inspect(frame, threshold)
    again = green.inspect(frame.pixels).at_threshold(threshold)
    assert (again.verdict, again.calls) == (direct.verdict, direct.calls)
    assert (direct.verdict is Verdict.NG) == bool(direct.calls)


@pytest.mark.parametrize("colour", MASK_COLOURS)
def test_every_mask_colour_is_inspected(bench_for, colour):
    bench = bench_for(sample_boards(9, good=6, bad=5, mask_colour=colour), 3)
    assert [bench.inspect(frame).verdict for frame in bench.good] == [Verdict.OK] * 3
    assert bench.share_found() >= (0.5 if colour == "white" else 0.8)  # copper barely shows through white mask


def test_a_monochrome_product_is_inspected_from_grey_and_from_colour_frames(bench_for):
    samples = sample_boards(9, good=4, bad=3)
    in_colour = samples[3].pixels.copy()
    for sample in samples:
        sample.pixels[:] = cv2.cvtColor(sample.pixels, cv2.COLOR_BGR2GRAY)[..., None]
    bench = bench_for(samples, 3)
    assert bench.inspect(bench.good[0]).verdict is bench.inspect(in_colour).verdict is Verdict.OK
    assert [bench.inspect(sample.pixels).verdict for sample in bench.bad] == [Verdict.NG] * 3


def scan(traces):
    """A binarised tile of straight traces: nothing in it tells how far it has slid along them."""
    tile = np.full((400, 402, 3), 255, np.uint8)
    for y in traces:
        tile[y : y + 14] = 0
    return tile


@pytest.mark.parametrize("traces", [range(40, 360, 36), [184], []])
def test_a_binarised_tile_needs_no_keypoints(traces):
    inspector = open_inspector(untaught_reference(scan(traces)))
    tile = scan([y + 2 for y in traces])
    assert inspector.inspect(Frame("x", tile), 1).verdict is Verdict.OK
    cv2.circle(tile, (393, 8), 4, (0, 0, 0), -1)
    assert [call.box[:2] for call in inspector.inspect(Frame("x", tile), 1).calls] == [pytest.approx((389, 4), abs=2)]


def test_the_kinds_of_copper_faults_are_named():
    golden = np.full((420, 520, 3), (20, 60, 12), np.uint8)
    laminate, copper = golden[0, 0].tolist(), (35, 115, 22)
    for y in range(0, 420, 60):
        golden[y : y + 24] = copper
    board = golden.copy()
    cv2.rectangle(board, (60, 58), (72, 86), laminate, -1)
    cv2.rectangle(board, (200, 82), (210, 122), copper, -1)
    cv2.circle(board, (340, 120), 11, laminate, -1)
    cv2.circle(board, (100, 240), 13, copper, -1)
    cv2.line(board, (240, 282), (290, 282), copper, 9)
    cv2.circle(board, (420, 312), 5, laminate, -1)
    board, golden = (cv2.GaussianBlur(picture, (0, 0), 0.9) for picture in (board, golden))
    calls = open_inspector(untaught_reference(golden)).inspect(Frame("x", board), 1).calls
    expected = ["open_circuit", "short", "mouse_bite", "spur", "spurious_copper", "pin_hole"]
    assert [call.kind for call in sorted(calls, key=lambda call: call.box[1])] == expected


def test_scores_go_on_rising_with_size_and_with_contrast(green):
    def score(radius, level):
        return green.inspect(cv2.circle(green.good[0].copy(), (560, 120), radius, (level, 40, level), -1)).score

    assert 1 < score(4, 250) < score(10, 250) < score(25, 250)
    assert score(25, 60) < score(25, 130) < score(25, 250)
