"""How a recipe or a model does on whole boards that are known to be good or bad."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict

import numpy as np

from pcb_inspector.inspection.geometry import area_of, moved_box, window_of
from pcb_inspector.inspection.values import CELL_PX, Box, Call, Frame, Inspection, Verdict
from pcb_inspector.sources.folder import read_frames
from pcb_inspector.teaching.report import Progress
from pcb_inspector.training.datasets import Sample
from pcb_inspector.training.labels import Label, check_fit
from pcb_inspector.training.metrics import Confusion, Rate, auroc
from pcb_inspector.training.outcomes import Example, Examples, Outcome
from pcb_inspector.training.pairs import boxes_within, load_pair
from pcb_inspector.training.patches import PATCH_PX

_SLACK_PX = 8
_MOST_AREAS = 9  # a call that is far larger than a label has not located it


def board_test(
    samples: Sequence[Sample], inspect: Callable[[Frame], Inspection], threshold: float, progress: Progress
) -> Outcome:
    """A board that could not be inspected counts as not passed, yet never as a detection."""
    tally = _Tally()
    with closing(read_frames(sample.image for sample in samples)) as frames:
        for done, (sample, frame) in enumerate(zip(samples, frames, strict=True)):
            progress("Inspecting boards", done / len(samples))
            tally.add(sample, inspect(frame), _labels(sample, frame))
    bad, good, counts = tally.scores[True], tally.scores[False], tally.counts
    bad_boards = sum(sample.is_bad for sample in samples)
    good_boards = len(samples) - bad_boards
    confusion = Confusion.of(bad, good, threshold)
    figures = {
        "boards": len(samples),
        "escapes": Rate(confusion.fn, bad_boards).fields(),
        "good_rejected": Rate(good_boards - confusion.tn, good_boards).fields(),
        "errors": tally.errors,
        **confusion.measures(),
        **asdict(confusion),
        "auroc": auroc(bad, good),
        "threshold": threshold,
        "defects_found": Rate(tally.found.total(), tally.labelled.total()).fields(),
        "calls_true": Rate(tally.found.total(), counts["calls"]).fields(),
        "kinds_right": Rate(counts["named right"], counts["named"]).fields(),
        "false_calls": counts["false calls"],
        "found_by_kind": {kind: Rate(tally.found[kind], of).fields() for kind, of in sorted(tally.labelled.items())},
        "wrong": tally.wrong,
    }
    return Outcome(figures, bad, good, tally.examples)


def match(calls: Sequence[Call], labels: Sequence[Label]) -> dict[int, Call]:
    """For each label that was found, by its index, the strongest call that found it. No call serves two."""
    found: dict[int, Call] = {}
    for call in sorted(calls, key=lambda call: -call.score):
        free = [index for index, label in enumerate(labels) if index not in found and _finds(call.box, label.box)]
        if free:
            distances = [np.hypot(*(_centre(call.box) - _centre(labels[index].box))) for index in free]
            found[free[int(np.argmin(distances))]] = call
    return found


class _Tally:
    def __init__(self) -> None:
        self.scores: dict[bool, list[float]] = {True: [], False: []}  # by whether the board is bad
        self.errors: list[dict[str, object]] = []
        self.wrong: list[dict[str, object]] = []
        self.labelled: Counter[str] = Counter()
        self.found: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        self.examples = Examples()

    def add(self, sample: Sample, inspection: Inspection, labels: Sequence[Label] | None) -> None:
        self.labelled.update(label.kind or "unnamed" for label in labels or ())
        if inspection.score is None:
            self.errors.append({"image": sample.name, "reason": inspection.reason})
            return
        self.scores[sample.is_bad].append(inspection.score)
        is_ng = inspection.verdict is Verdict.NG
        if is_ng != sample.is_bad:
            self.wrong.append({"image": sample.name, "verdict": inspection.verdict, "score": inspection.score})
        if labels is not None:
            self._add_calls(sample, inspection, labels)
        else:
            strongest = inspection.candidates[0].box if inspection.candidates else (0, 0, 1, 1)
            self._show("found" if is_ng else "missed", sample, inspection, (), strongest, inspection.score)

    def _add_calls(self, sample: Sample, inspection: Inspection, labels: Sequence[Label]) -> None:
        found = match(inspection.calls, labels)
        self.counts["calls"] += len(inspection.calls)
        for index, label in enumerate(labels):
            call = found.get(index)
            if call:
                self.found[label.kind or "unnamed"] += 1
                self.counts.update({"named": label.kind is not None, "named right": call.kind is label.kind})
            near = (candidate.score for candidate in inspection.candidates if _finds(candidate.box, label.box))
            self._show("found" if call else "missed", sample, inspection, labels, label.box, max(near, default=0))
        for call in inspection.calls:
            if not any(_finds(call.box, label.box) for label in labels):
                self.counts["false calls"] += 1
                self._show("false-calls", sample, inspection, labels, call.box, call.score)

    def _show(
        self, sort: str, sample: Sample, inspection: Inspection, labels: Sequence[Label], box: Box, score: float
    ) -> None:
        pictures = inspection.pictures
        assert pictures is not None
        from_frame = np.linalg.inv(pictures.to_frame)
        size = np.array(pictures.board.shape[1::-1])
        sides = np.minimum(size, PATCH_PX)
        x, y = np.clip(_centre(moved_box(box, from_frame)) - sides / 2, 0, size - sides) // CELL_PX * CELL_PX
        part = int(x), int(y), int(x + sides[0]), int(y + sides[1])
        cells = pictures.defect_map[window_of(part, CELL_PX)]
        seen, restored = (picture[window_of(part)].copy() for picture in (pictures.board, pictures.restored))
        boxes = boxes_within((moved_box(label.box, from_frame) for label in labels), part)
        example = Example(sample.name, score, seen, restored, cells >= inspection.threshold, boxes)
        self.examples.offer(sort, example, score if sort == "false-calls" else -score)


def _labels(sample: Sample, frame: Frame) -> Sequence[Label] | None:
    """None for a bad board whose defects are not located."""
    if not sample.is_bad:
        return ()
    if sample.labels and sample.labels.defects:
        if frame.pixels is None:
            return sample.labels.defects
        return check_fit(sample.labels, sample.image, frame.pixels.shape[1], frame.pixels.shape[0])
    return (load_pair(sample).defects or None) if sample.reference and frame.pixels is not None else None


def _finds(call: Box, label: Box) -> bool:
    def holds_centre(outer: Box, inner: Box) -> bool:
        near, far = np.reshape(outer, (2, 2))
        return bool(((near - _SLACK_PX <= _centre(inner)) & (_centre(inner) <= far + _SLACK_PX)).all())

    return (holds_centre(call, label) or holds_centre(label, call)) and area_of(call) <= _MOST_AREAS * area_of(label)


def _centre(box: Box) -> np.ndarray:
    centre: np.ndarray = np.reshape(box, (2, 2)).mean(0)
    return centre
