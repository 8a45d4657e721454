import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcb_inspector.inspection.prepare import Preparer
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.synthetic.samples import sample_boards


def posed(golden, angle_deg, bow_px, scale=1.0):
    """The golden image turned and bowed by a known map, and that map from frame to golden points."""
    turn = cv2.getRotationMatrix2D((0, 0), angle_deg, 1 / scale)[:, :2]

    def to_golden(points):
        flat = (points - (590.3, 607.8)) @ turn.T + np.array(golden.shape[1::-1]) / 2
        return flat + bow_px * np.sin(flat[..., ::-1] / 190 + (1, 2))

    where = to_golden(np.dstack(np.meshgrid(np.arange(1200.0), np.arange(1200.0)))).astype(np.float32)
    return cv2.remap(golden, where, None, cv2.INTER_CUBIC, borderValue=(150, 150, 150)), to_golden


@settings(max_examples=12, deadline=None, derandomize=True)
@given(angle_deg=st.floats(-180, 180), bow_px=st.floats(0, 3), scale=st.floats(0.95, 1.05))
def test_any_rotation_and_a_bow_are_found_to_a_fraction_of_a_pixel(green, angle_deg, bow_px, scale):
    frame, to_golden = posed(green.reference.golden, angle_deg, bow_px, scale)
    _, pose = Preparer(green.reference.golden, green.reference.mask).place(frame)
    points = np.argwhere(green.reference.mask)[::997, ::-1].astype(float)
    errors = np.linalg.norm(to_golden(pose.to_frame(points)) - points, axis=1)
    assert np.median(errors) < 0.15
    assert np.percentile(errors, 95) < 0.5


def test_a_board_with_too_few_landmarks_to_correct_its_turn_gets_no_rough_guess(bench_for):
    """Half a degree off, its edges differ all round, and these defects drown in that."""
    samples = sample_boards(0, good=3, bad=39, size=(128, 96), pitch_px=8)
    tiny = bench_for(samples, 3)
    assert [tiny.inspect(samples[number].pixels).verdict for number in (10, 41)] == [Verdict.NG] * 2


@pytest.mark.parametrize("angle_deg", [0, 37, 90, 180, 251])
def test_a_call_lies_on_its_defect_in_the_frame_at_any_rotation(green, angle_deg):
    frame, _ = posed(green.reference.golden, angle_deg, 1.5)
    assert green.inspect(frame).verdict is Verdict.OK
    cv2.circle(frame, (640, 560), 9, (230, 60, 230), -1)
    (call,) = green.inspect(frame).calls
    assert np.abs(np.reshape(call.box, (2, 2)).mean(0) - (640.5, 560.5)).max() <= 1.5


def test_a_result_does_not_depend_on_the_boards_before_it(green):
    first = green.inspect(green.bad[0].pixels)
    green.inspect(cv2.rotate(green.good[0], cv2.ROTATE_180))
    again = green.inspect(green.bad[0].pixels)
    assert (again.score, again.calls) == (first.score, first.calls)
