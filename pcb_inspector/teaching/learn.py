"""Learning from verified calls. It gives a draft, and neither saves nor records anything."""

from collections.abc import Sequence
from dataclasses import dataclass

from pcb_inspector.autoencoder.runtime import Device, open_inspector, open_restorer, shipped_model
from pcb_inspector.errors import TeachError
from pcb_inspector.inspection.geometry import grown, overlap
from pcb_inspector.inspection.values import LOWEST_THRESHOLD, Box, Call, Inspection
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import Recipe, changed
from pcb_inspector.store.records import Record
from pcb_inspector.teaching.lessons import Lessons
from pcb_inspector.teaching.report import Progress
from pcb_inspector.teaching.stored import newest_records, with_frames

MOST_BOARDS = 500
_SLACK_PX = 12  # a later revision may outline the same mark a little differently
_CHECKS = ((0.5, 0.9), (0.9, 0.95), (0.95, 1.0))  # each one's part of the progress; one nearly always does


@dataclass(frozen=True)
class Lesson:
    draft: Recipe  # for `replay`, and for `revise` to save
    changes_anything: bool
    boards: int
    false_calls: int  # verified as false, and made by the recipe without anything learned
    false_calls_left: int  # of those, the ones that the draft still makes
    defects: int  # confirmed or marked by a person
    defects_found: int  # by the draft: all that the recipe finds without anything learned
    skipped: int  # verified boards whose pixels are gone, or that the recipe cannot judge now


@dataclass(frozen=True)
class _Board:
    record: Record
    threshold: float
    false: list[Call]
    found: list[Call]  # the marks on confirmed defects, and the calls that nobody answered


def learn(recipe: Recipe, log: Log, *, device: Device = "auto", progress: Progress = lambda *_: None) -> Lesson:
    """Learns from the newest verified boards, then inspects them again to see that no confirmed defect is lost."""
    records = newest_records(log, recipe, MOST_BOARDS, only_verified=True)
    lessons = Lessons(recipe.reference, open_restorer(recipe.reference.model or shipped_model("base"), device))
    # Without what was learned before, so that a defect which that hides comes to light and is protected.
    inspector = open_inspector(changed(recipe, learned=None).reference, device=device)
    boards = {}
    for record, frame in with_frames(log, records, progress, "Learning from verified boards", (0, 0.5)):
        inspection = inspector.inspect(frame, min(recipe.threshold, record.threshold))
        if inspection.pictures:
            board = boards[record.id] = _sorted_out(record, inspection)
            suspect = [*_not_false(record), *(call.box for call in inspection.calls if call not in board.false)]
            lessons.excuse(board.false, inspection.pictures, board.threshold, suspect)
            for call in board.found:
                lessons.keep_finding(call)
    for record in (record for record in records if record.id not in boards):  # only places and scores are known
        for each in (each for each in record.calls if each.real):
            lessons.keep_finding(each.call)
            lessons.drop_variants_of(each.call.golden_box)
        for missed in record.missed:
            lessons.forget_at(missed.golden_box)

    for shares in _CHECKS:
        draft = changed(recipe, learned=lessons.learned())
        inspector = open_inspector(draft.reference, device=device)
        lost, left, found = [], 0, 0
        for record, frame in with_frames(log, [b.record for b in boards.values()], progress, "Checking", shares):
            board = boards[record.id]
            after = inspector.inspect(frame, board.threshold)
            lost += [call for call in board.found if _is_lost(call, after, recipe.threshold)]
            left += sum(_is_called(call.box, after) for call in board.false)
            found += sum(_is_called(box, after) for box in _confirmed(record))
        if not lost:
            progress("Done", 1)
            false = sum(len(board.false) for board in boards.values())
            defects = sum(len(_confirmed(board.record)) for board in boards.values())
            differs = draft.fingerprint != recipe.fingerprint
            return Lesson(draft, differs, len(boards), false, left, defects, found, len(records) - len(boards))
        for call in lost:
            lessons.forget_at(call.golden_box)
    raise TeachError("these false calls cannot be learned without losing a confirmed defect, so nothing was learned")


def _sorted_out(record: Record, inspection: Inspection) -> _Board:
    """Goes by boxes in the frame, which hold even when the recipe has been taught anew since."""
    excused = [each.call.box for each in record.calls if each.real is False]
    false, found = [], []
    for call in inspection.calls:
        if _touches(call.box, _not_false(record)):
            found.append(call)
        elif any(overlap(call.box, box) and overlap(call.box, grown(box, _SLACK_PX)) == call.box for box in excused):
            false.append(call)
    for box in (box for box in _confirmed(record) if not _is_called(box, inspection)):
        # Too faint for this threshold, but the engineer may lower it for that very defect.
        found += [call for call in inspection.at_threshold(LOWEST_THRESHOLD).calls if overlap(call.box, box)][:1]
    return _Board(record, inspection.threshold, false, found)


def _confirmed(record: Record) -> list[Box]:
    return [*(each.call.box for each in record.calls if each.real), *(each.box for each in record.missed)]


def _not_false(record: Record) -> list[Box]:
    """A call that nobody has answered may be real."""
    return [*_confirmed(record), *(each.call.box for each in record.calls if each.real is None)]


def _is_lost(defect: Call, after: Inspection, recipes_threshold: float) -> bool:
    """The record may have been judged more tightly than the recipe says. What was found at either must be so still."""
    threshold = recipes_threshold if defect.score >= recipes_threshold else min(after.threshold, defect.score)
    return not _is_called(defect.box, after.at_threshold(threshold))


def _is_called(box: Box, inspection: Inspection) -> bool:
    return _touches(box, [call.box for call in inspection.calls])


def _touches(box: Box, others: Sequence[Box]) -> bool:
    return any(overlap(box, other) for other in others)
