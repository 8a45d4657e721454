"""Ordinary changes in a frame pass. A frame on which a defect could hide is an ERROR that names its cause."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.inspection.values import Frame, Verdict
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching.outline import board_mask


def scaled(frame, gain):
    return (frame * gain).clip(0, 255).astype(np.uint8)


def shifted(frame, x):
    return cv2.warpAffine(frame, np.float32([[1, 0, x], [0, 1, 0]]), frame.shape[1::-1], borderValue=(150,) * 3)


def dirty_fixture(frame):
    dirty = frame.copy()
    cv2.circle(dirty, (12, 12), 8, (0, 0, 0), -1)
    cv2.line(dirty, (0, frame.shape[0] - 6), (500, frame.shape[0] - 4), (255, 255, 255), 3)
    return dirty


def other_fixture(level):
    def change(frame):
        # Only the fixture and the pads are bright in red; the fixture is the part that reaches the border.
        share = (frame[..., 2] / frame[0, 0, 2]).clip(0, 1) * (cv2.erode(board_mask(frame), np.ones((15, 15))) == 0)
        return (frame + share[..., None] * (level - 150.0)).clip(0, 255).astype(np.uint8)

    return change


HARMLESS = {
    "dimmer": lambda frame: scaled(frame, 0.65),
    "brighter": lambda frame: scaled(frame, 1.3),
    "uneven light": lambda frame: scaled(frame, np.linspace(0.75, 1.2, frame.shape[1])[:, None]),
    "warmer light": lambda frame: scaled(frame, np.array([0.88, 1, 1.12])),
    "gamma": lambda frame: scaled((frame / 255) ** 0.85, 255),
    "softer": lambda frame: cv2.GaussianBlur(frame, (0, 0), 0.9),
    "noisier": lambda frame: scaled(frame + np.random.default_rng(0).normal(0, 4, frame.shape), 1),
    "dirty fixture": dirty_fixture,
    "darker fixture": other_fixture(60),
    "lighter fixture": other_fixture(220),
    "larger frame": lambda frame: cv2.copyMakeBorder(frame, 300, 10, 20, 500, cv2.BORDER_REPLICATE),
}

ACCIDENTS = {
    "too dark": lambda frame: frame // 12,
    "overexposed": lambda frame: scaled(frame, 5.0),
    "blurred": lambda frame: cv2.GaussianBlur(frame, (0, 0), 4),
    "no board": lambda frame: np.full_like(frame, 150),
    "out of view": lambda frame: shifted(frame, 110),
    "mirrored": lambda frame: cv2.flip(frame, 0),
    "too small": lambda frame: cv2.resize(frame, None, fx=0.1, fy=0.1),
    "70% of its taught size": lambda frame: cv2.resize(frame, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA),
    "150% of its taught size": lambda frame: cv2.resize(frame, None, fx=1.5, fy=1.5),
    "grey": lambda frame: cv2.cvtColor(frame[..., 1], cv2.COLOR_GRAY2BGR),
    "colour": lambda frame: np.ascontiguousarray(frame[..., [0, 2, 1]]),
    "another product": lambda _: sample_boards(5, good=1, bad=0, size=(800, 560))[0].pixels,
}


@pytest.mark.parametrize("change", HARMLESS)
def test_harmless_changes_neither_raise_a_call_nor_hide_one(green, change):
    assert green.inspect(HARMLESS[change](green.good[0])).verdict is Verdict.OK
    assert green.inspect(HARMLESS[change](green.bad[0].pixels)).verdict is Verdict.NG


@pytest.mark.parametrize("cause", ACCIDENTS)
def test_an_accident_is_an_error_that_names_its_cause(green, cause):
    inspection = green.inspect(ACCIDENTS[cause](green.good[0]))
    assert inspection.verdict is Verdict.ERROR
    assert cause in inspection.reason


@pytest.mark.parametrize("region", [np.s_[:, :300], np.s_[420:], np.s_[200:450, 300:600], np.s_[380:460, 420:500]])
def test_blur_over_a_part_of_the_board_is_never_ok(green, region):
    frame = green.good[0].copy()
    frame[region] = cv2.GaussianBlur(frame, (0, 0), 5)[region]
    assert green.inspect(frame).verdict is not Verdict.OK


def test_a_map_that_is_not_a_number_is_never_ok(green):
    tolerance = green.reference.tolerance.copy()
    tolerance[50, 50] = np.nan
    inspection = open_inspector(replace(green.reference, tolerance=tolerance)).inspect(Frame("x", green.good[0]), 1)
    assert inspection.verdict is Verdict.ERROR
    assert "not a number" in inspection.reason
