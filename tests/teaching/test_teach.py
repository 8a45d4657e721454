import cv2
import numpy as np
import pytest

from pcb_inspector.autoencoder.runtime import Autoencoder, open_inspector, shipped_model
from pcb_inspector.errors import TeachError
from pcb_inspector.inspection.values import Frame, Verdict
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching import finetune
from pcb_inspector.teaching.teach import teach


@pytest.fixture(scope="module")
def samples():
    return sample_boards(6, good=8, bad=4)


@pytest.fixture(scope="module")
def good(samples):
    return [sample.pixels for sample in samples[:8]]


@pytest.fixture(scope="module")
def from_five(good, frames):
    return teach(frames(good[:5]), quick=True)


def verdicts(taught, pictures):
    inspector = open_inspector(taught.reference)
    return {inspector.inspect(Frame("x", getattr(picture, "pixels", picture)), 1).verdict for picture in pictures}


def test_five_good_boards_give_a_recipe_without_complaint(from_five, samples):
    report = from_five.report
    assert (len(report.boards), report.left_out, report.warnings, report.parts_move) == (5, (), (), False)
    assert len(report.good_scores) == 5
    assert max(report.good_scores) < 1
    assert 3 <= report.smallest_defect_px <= 12
    assert (verdicts(from_five, samples[5:8]), verdicts(from_five, samples[8:])) == ({Verdict.OK}, {Verdict.NG})


@pytest.mark.parametrize("count", [1, 2, 3])
def test_fewer_boards_will_do_with_a_warning(good, samples, frames, count):
    taught = teach(frames(good[:count]), quick=True)
    assert "too few" in taught.report.warnings[0]
    assert (verdicts(taught, good[5:]), verdicts(taught, samples[8:])) == ({Verdict.OK}, {Verdict.NG})


INTRUDERS = {
    "defective": lambda samples: samples[8].pixels,
    "another product": lambda _: sample_boards(7, good=1, bad=0)[0].pixels,
    "blurred": lambda samples: cv2.GaussianBlur(samples[7].pixels, (0, 0), 4),
    "out of view": lambda samples: samples[7].pixels[:, :500].copy(),
    "grey": lambda samples: cv2.cvtColor(samples[7].pixels[..., 1], cv2.COLOR_GRAY2BGR),
    "dark": lambda samples: samples[7].pixels // 4,
    "no board": lambda samples: np.full_like(samples[7].pixels, 150),
}


@pytest.mark.parametrize("place", [0, 3])
@pytest.mark.parametrize("intruder", INTRUDERS)
def test_an_intruder_is_named_and_does_not_move_the_threshold(from_five, good, samples, frames, intruder, place):
    taught = teach(frames([*good[:place], INTRUDERS[intruder](samples), *good[place:5]]), quick=True)
    assert [left.source for left in taught.report.left_out] == [f"board {place}"]
    ours, clean = taught.reference.tolerance, from_five.reference.tolerance
    assert ours.min() == pytest.approx(clean.min(), rel=0.02)
    assert np.percentile(ours, 99) == pytest.approx(np.percentile(clean, 99), rel=0.05)
    assert (verdicts(taught, good[5:]), verdicts(taught, samples[8:])) == ({Verdict.OK}, {Verdict.NG})


@pytest.mark.parametrize(("sound", "defective"), [(2, 1), (3, 2), (6, 2), (6, 4)])
def test_defective_boards_are_outvoted(good, samples, frames, sound, defective):
    taught = teach(frames([*samples[8 : 8 + defective], *good[:sound]]), quick=True)
    assert {left.source for left in taught.report.left_out} == {f"board {n}" for n in range(defective)}


def test_two_boards_with_the_same_defect_do_not_vouch_for_each_other(good, frames, from_five):
    inspector, pictures = open_inspector(from_five.reference), [picture.copy() for picture in good[:7]]
    for picture in pictures[5:]:
        to_frame = inspector.inspect(Frame("x", picture), 1).pictures.to_frame
        x, y, scale = to_frame @ (300, 200, 1)
        cv2.circle(picture, (round(x / scale), round(y / scale)), 8, (200, 40, 200), -1)
    assert {left.source for left in teach(frames(pictures), quick=True).report.left_out} == {"board 5", "board 6"}


def test_two_boards_that_disagree_are_refused(good, samples, frames):
    with pytest.raises(TeachError, match="board 0 and board 1 differ"):
        teach(frames([good[0], samples[8]]), quick=True)
    with pytest.raises(TeachError, match="do not agree on one product"):
        teach(frames([good[0], INTRUDERS["another product"](samples)]), quick=True)


def test_nothing_usable_is_refused_with_each_cause():
    unusable = [Frame("cut.jpg", None, "the file is cut short"), Frame("blank.png", np.zeros((300, 300, 3), np.uint8))]
    with pytest.raises(TeachError, match=r"(?s)cut\.jpg: the file is cut short.*blank\.png: .*no detail"):
        teach(unusable, quick=True)


POOR = {
    "dark": lambda picture: picture // 4,
    "burnt out": lambda picture: cv2.multiply(picture, (3.0,) * 3),
    "noisy": lambda picture: (picture + np.random.default_rng(0).normal(0, 12, picture.shape)).clip(0, 255),
    "soft": lambda picture: cv2.GaussianBlur(picture, (0, 0), 4),
    "under 300 pixels": lambda picture: cv2.resize(picture, None, fx=0.35, fy=0.35, interpolation=cv2.INTER_AREA),
}


@pytest.mark.parametrize("fault", POOR)
def test_poor_pictures_are_warned_of(good, frames, fault):
    warnings = teach(frames([POOR[fault](good[0]).astype(np.uint8)]), quick=True).report.warnings
    assert any(fault in warning for warning in warnings)


def test_a_place_that_varies_on_good_boards_is_tolerated_and_only_that_place(frames):
    golden = sample_boards(6, good=1, bad=0)[0].pixels

    def stamped(number, at=(330, 260)):
        board = cv2.rectangle(golden.copy(), (322, 243), (358, 266), (20, 90, 20), -1)
        return cv2.putText(board, str(number), at, cv2.FONT_HERSHEY_SIMPLEX, 0.5, (220, 220, 220))

    taught = teach(frames(stamped(number) for number in (38, 41, 57, 60, 92, 15)), quick=True)
    assert (taught.report.left_out, taught.report.parts_move) == ((), False)
    assert verdicts(taught, [stamped(74), stamped(26)]) == {Verdict.OK}
    assert verdicts(taught, [stamped(74, at=(200, 400))]) == {Verdict.NG}


def test_fine_tuning_changes_the_model_and_keeps_boards_back_for_the_threshold(good, samples, frames, monkeypatch):
    monkeypatch.setattr(finetune, "STEPS", 40)
    seen, shares, fine_tune = [], [], finetune.fine_tune
    monkeypatch.setattr(finetune, "fine_tune", lambda boards, *rest: seen.extend(boards) or fine_tune(boards, *rest))
    taught = teach(frames(good), progress=lambda _, share: shares.append(share))
    assert taught.report.fine_tuned
    assert taught.reference.model not in (None, shipped_model("base"))
    assert (len(seen), len(taught.report.good_scores)) == (5, 3)
    assert shares == sorted(shares)
    assert (verdicts(taught, good[5:]), verdicts(taught, samples[8:])) == ({Verdict.OK}, {Verdict.NG})

    clean = seen[0].whole()
    marred = cv2.circle(clean.copy(), (300, 200), 10, (60, 60, 200), -1)
    restored = Autoencoder(taught.reference.model).restore(marred, taught.reference.golden).image
    assert cv2.norm(restored, clean, cv2.NORM_L2SQR) < 0.2 * cv2.norm(marred, clean, cv2.NORM_L2SQR)


def test_the_same_boards_give_the_same_recipe(from_five, good, frames):
    again = teach(frames(good[:5]), quick=True)
    assert np.array_equal(again.reference.tolerance, from_five.reference.tolerance)
    assert again.report == from_five.report


def test_a_copy_of_a_board_has_no_vote(good, samples, frames):
    taught = teach(frames([samples[8], samples[8].pixels.copy(), *good[:2]]), quick=True)
    assert taught.report.boards == ("board 2", "board 3")
    assert taught.report.left_out[0].reason == "it is a copy of board 0"


def test_half_defective_is_refused(good, samples, frames):
    with pytest.raises(TeachError, match="half of these boards"):
        teach(frames([*good[:2], *samples[8:10]]), quick=True)


def test_unreadable_files_do_not_outvote_good_boards(good, frames):
    broken = [Frame(f"cut {n}", None, "the file is cut short") for n in range(4)]
    assert len(teach([*broken, *frames(good[:4])], quick=True).report.boards) == 4
