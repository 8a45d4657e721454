"""Learning from verified calls and replaying changes, through the real log."""

import shutil

import cv2
import numpy as np
import pytest

import pcb_inspector
from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.inspection.geometry import moved_box, overlap
from pcb_inspector.inspection.values import Frame, Kind, Verdict
from pcb_inspector.store.evidence import evidence_path
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import changed, load_recipe, revise
from pcb_inspector.store.search import RecordFilter, search
from pcb_inspector.store.verification import mark_missed, verify_call
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching.cost import cost_of
from pcb_inspector.teaching.learn import learn
from pcb_inspector.teaching.replay import replay

STAMP = (140, 100, 200, 130)  # in the golden image
FAINT = 0.25  # the opacity of a speck that scores below 1


class Line:
    """One small product whose supplier has begun to stamp it, and an operator who knows every defect."""

    def __init__(self, folder):
        samples = sample_boards(2, good=9, bad=4, size=(360, 280))
        self.recipe = pcb_inspector.teach([sample.pixels for sample in samples[:3]], folder / "product", quick=True)
        self.good, self.bad = samples[3:9], samples[9:]
        self._inspector = open_inspector(self.recipe.reference)

    def drawn_on(self, sample, draw):
        """`draw` marks a mask of the golden image, and returns the ink's colour and opacity."""
        to_frame = self._inspector.inspect(Frame("x", sample.pixels), 1).pictures.to_frame
        mask = np.zeros(self.recipe.reference.mask.shape, np.uint8)
        colour, opacity = draw(mask)
        ink = cv2.warpPerspective(mask, to_frame, sample.pixels.shape[1::-1])[..., None] / 255 * opacity
        pixels = (sample.pixels * (1 - ink) + np.array(colour) * ink).astype(np.uint8)
        return type(sample)(pixels, sample.defects), moved_box(STAMP, to_frame)

    def stamped(self, sample):
        return self.drawn_on(sample, stamp)[0]


def stamp(mask):
    cv2.putText(mask, "V2", (STAMP[0] + 4, STAMP[3] - 4), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 255, 2)
    return (230, 230, 230), 1


def speck(x, y, radius, opacity):
    return lambda mask: (cv2.circle(mask, (x, y), radius, 255, -1), ((10, 10, 10), opacity))[1]


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    return Line(tmp_path_factory.mktemp("line"))


@pytest.fixture
def recipe(line, tmp_path):
    return load_recipe(shutil.copytree(line.recipe.folder, tmp_path / "product"))


@pytest.fixture
def log():
    with Log() as log:
        yield log


def is_real(call, sample):
    return any(overlap(call.box, defect.box) for defect in sample.defects)


def verify(log, recipe, samples, real=is_real):
    boards = list(pcb_inspector.inspect([sample.pixels for sample in samples], recipe=recipe))
    for sample, board in zip(samples, boards, strict=True):
        for number, call in enumerate(board.calls, 1):
            verify_call(log, board.record_id, number, real=real(call, sample), who="Shift A")
    return boards


def judged(recipe, samples):
    """The count of false calls, and the defects found."""
    inspector, false, found = open_inspector(recipe.reference), 0, set()
    for sample in samples:
        calls = inspector.inspect(Frame("x", sample.pixels), recipe.threshold).calls
        false += sum(not is_real(call, sample) for call in calls)
        found |= {defect.box for defect in sample.defects if any(overlap(call.box, defect.box) for call in calls)}
    return false, found


def test_half_the_boards_teach_away_the_false_calls_of_the_others_and_no_defect_is_lost(line, recipe, log):
    recipe = revise(recipe, threshold=0.3)
    boards = [line.stamped(sample) for sample in (*line.good, *line.bad)]
    verify(log, recipe, boards[::2])
    lesson = learn(recipe, log)
    assert (lesson.boards, lesson.false_calls_left, lesson.defects_found) == (5, 0, lesson.defects)
    assert (load_recipe(recipe.folder).revision, len(search(log, RecordFilter()))) == (2, 5)

    revise(lesson.draft)
    learned = load_recipe(recipe.folder)
    (false_before, found_before), (false_after, found_after) = (judged(r, boards[1::2]) for r in (recipe, learned))
    assert false_before >= 4
    assert 2 * false_after <= false_before
    assert found_before
    assert found_before <= found_after
    assert learned.fingerprint == lesson.draft.fingerprint != recipe.fingerprint
    assert not learn(learned, log).changes_anything


def test_a_learned_place_still_shows_a_defect_and_passes_boards_without_the_stamp(line, recipe, log):
    verify(log, recipe, [line.stamped(line.good[0])])
    draft = learn(recipe, log).draft
    assert judged(draft, [line.stamped(line.good[1]), line.good[2]])[0] == 0
    damaged = line.drawn_on(line.stamped(line.good[1]), speck(155, 118, 5, 1))[0]
    assert judged(draft, [damaged])[0] == 1


def test_faint_false_calls_raise_a_ceiling_that_a_real_defect_there_exceeds(line, recipe, log):
    recipe = revise(recipe, threshold=0.3)
    faint = [line.drawn_on(sample, speck(155, 118, 3, FAINT))[0] for sample in line.good[:3]]
    scores = [board.score for board in verify(log, recipe, faint[:2])]
    assert 0.3 <= min(scores) <= max(scores) < 1
    lesson = learn(recipe, log)
    draft = lesson.draft
    assert (draft.reference.learned.variants, judged(recipe, faint[2:])[0], judged(draft, faint[2:])[0]) == ((), 1, 0)
    assert 0 < cost_of(draft).dulled_share < 0.12
    assert cost_of(draft).highest_passed == pytest.approx(min(1.3 * max(scores), 1), rel=0.01)
    assert cost_of(changed(draft, threshold=1)).dulled_share == 0
    bold = Frame("x", line.drawn_on(line.good[2], speck(155, 118, 4, 1))[0].pixels)
    before, after = (open_inspector(each.reference).inspect(bold, 1).calls for each in (recipe, draft))
    assert before == after != ()


def test_what_one_person_confirmed_is_not_unlearned_by_anothers_false(line, recipe, log):
    stamped = [line.stamped(sample) for sample in line.good[:2]]
    verify(log, recipe, stamped[:1], real=lambda *_: True)
    verify(log, recipe, stamped[1:])
    lesson = learn(recipe, log)
    assert lesson.defects_found == lesson.defects > 0
    assert judged(lesson.draft, stamped[:1])[0] == judged(recipe, stamped[:1])[0]


def test_a_missed_defect_takes_back_the_lesson_that_hid_it(line, recipe, log):
    stamped = [line.stamped(sample) for sample in line.good[:2]]
    verify(log, recipe, stamped[:1])
    recipe = revise(learn(recipe, log).draft)
    (passed,) = verify(log, recipe, stamped[1:])
    assert passed.verdict is Verdict.OK
    mark_missed(log, passed.record_id, STAMP, Kind.OTHER, who="Shift A")
    lesson = learn(recipe, log)
    assert (lesson.changes_anything, lesson.defects_found) == (True, 1)


def test_a_variant_has_no_say_on_a_board_that_does_not_look_like_it(line, recipe, log):
    verify(log, recipe, [line.stamped(line.good[0])])
    draft = learn(recipe, log).draft
    assert cost_of(draft).variants == 1
    damaged = Frame("x", line.drawn_on(line.good[1], speck(196, 104, 3, 0.6))[0].pixels)
    before, after = (open_inspector(each.reference).inspect(damaged, 1) for each in (recipe, draft))
    assert overlap(before.calls[0].golden_box, draft.reference.learned.variants[0].box)
    assert np.array_equal(before.pictures.defect_map, after.pictures.defect_map)


@pytest.mark.parametrize("evidence_is_gone", [False, True])
def test_a_defect_that_was_wrongly_dismissed_is_found_again_once_the_answer_is_mended(
    line, recipe, log, evidence_is_gone
):
    damaged = [line.drawn_on(sample, speck(155, 118, 5, 1))[0] for sample in line.good[:2]]
    (board,) = verify(log, recipe, damaged[:1])
    recipe = revise(learn(recipe, log).draft)
    assert judged(recipe, damaged[1:])[0] == 0
    verify_call(log, board.record_id, 1, real=True, who="Shift B")
    if evidence_is_gone:
        evidence_path(log, board.record_id).unlink()
    assert judged(learn(recipe, log).draft, damaged[1:])[0] == 1


def test_a_defect_counts_on_a_half_answered_board_that_newer_ones_have_crowded_out(line, recipe, log, monkeypatch):
    monkeypatch.setattr("pcb_inspector.teaching.learn.MOST_BOARDS", 1)
    first, second = (line.drawn_on(sample, speck(155, 118, 5, 1))[0] for sample in line.good[:2])
    (bad,) = pcb_inspector.inspect([line.drawn_on(first, speck(250, 200, 3, 0.6))[0].pixels], recipe=recipe)
    (number,) = (n for n, call in enumerate(bad.calls, 1) if overlap(call.golden_box, STAMP))
    assert verify_call(log, bad.record_id, number, real=True, who="Shift A").human_verdict is None
    verify(log, recipe, [second])
    lesson = learn(recipe, log)
    assert (lesson.defects, lesson.defects_found, judged(lesson.draft, [first])[0]) == (1, 1, 1)
    flips = replay(changed(recipe, threshold=10), log, most=1).flips
    assert [flip.record_id for flip in flips if flip.is_escape] == [bad.record_id]


def test_a_missed_defect_under_the_threshold_is_found_when_that_is_lowered(line, recipe, log):
    faint = line.drawn_on(line.good[0], speck(155, 118, 3, FAINT))[0]
    (dismissed,) = verify(log, revise(recipe, threshold=0.3), [faint])
    recipe = revise(load_recipe(recipe.folder), threshold=1)
    (passed,) = verify(log, recipe, [faint])
    assert (dismissed.verdict, passed.verdict) == (Verdict.NG, Verdict.OK)
    mark_missed(log, passed.record_id, (150, 113, 160, 123), Kind.OTHER, who="Shift A")
    assert judged(changed(learn(recipe, log).draft, threshold=0.3), [faint])[0] == 1


def test_a_replay_does_not_take_a_namesakes_score_for_its_own(line, recipe, log, tmp_path):
    namesake = load_recipe(shutil.copytree(recipe.folder, tmp_path / "elsewhere" / recipe.name))
    recipe = revise(recipe, threshold=1.1)
    (board,) = verify(log, revise(namesake, min_size_px=200), [line.stamped(line.good[0])])
    assert board.verdict is Verdict.OK
    (flip,) = replay(changed(recipe, min_size_px=200), log).flips
    assert (flip.before, flip.after) == (Verdict.NG, Verdict.OK)


def test_nothing_is_learned_from_unverified_boards(line, recipe, log):
    list(pcb_inspector.inspect([line.stamped(line.good[0]).pixels], recipe=recipe))
    lesson = learn(recipe, log)
    assert (lesson.boards, lesson.changes_anything) == (0, False)


def test_a_board_whose_evidence_is_damaged_is_counted_and_passed_over(line, recipe, log):
    first, _ = verify(log, recipe, line.bad[:2])
    evidence_path(log, first.record_id).write_bytes(b"damaged")
    for outcome in (learn(recipe, log), replay(recipe, log)):
        assert (outcome.boards, outcome.skipped) == (1, 1)


def test_a_replay_lists_each_flip_with_escapes_first_and_records_nothing(line, recipe, log):
    bad, stamped, _ = verify(log, recipe, [line.bad[0], line.stamped(line.good[0]), line.good[1]])
    lax = replay(changed(recipe, threshold=10), log)
    assert lax.boards == 3
    assert [(flip.record_id, flip.before, flip.after, flip.is_escape) for flip in lax.flips] == [
        (bad.record_id, Verdict.NG, Verdict.OK, True),
        (stamped.record_id, Verdict.NG, Verdict.OK, False),
    ]
    draft = learn(recipe, log).draft
    assert [flip.record_id for flip in replay(draft, log).flips] == [stamped.record_id]

    revise(draft)
    (back,) = replay(load_recipe(recipe.folder, 1), log, most=1).flips  # the newest board, and the newest verified one
    assert (back.record_id, back.before, back.after) == (stamped.record_id, Verdict.OK, Verdict.NG)
    assert len(search(log, RecordFilter())) == 3
