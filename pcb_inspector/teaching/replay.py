"""Tries a change to a recipe on stored boards. Nothing is recorded."""

from dataclasses import dataclass

from pcb_inspector.autoencoder.runtime import Device, open_inspector
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import Recipe, load_recipe
from pcb_inspector.teaching.report import Progress
from pcb_inspector.teaching.stored import newest_records, with_frames

MOST_REPLAYED = 200


@dataclass(frozen=True)
class Flip:
    record_id: int
    source: str
    serial: str | None
    before: Verdict  # by the recipe in force, which may be newer than the record
    after: Verdict
    score: float | None  # after
    human: Verdict | None

    @property
    def is_escape(self) -> bool:
        """Whether a board that a person found bad would pass."""
        return self.after is Verdict.OK and self.human is Verdict.NG


@dataclass(frozen=True)
class Replay:
    boards: int
    flips: tuple[Flip, ...]  # escapes first, then the newest
    skipped: int  # records whose pixels are gone


def replay(
    draft: Recipe,
    log: Log,
    *,
    most: int = MOST_REPLAYED,
    device: Device = "auto",
    progress: Progress = lambda *_: None,
) -> Replay:
    """Judges the `most` newest boards, and as many verified ones, since a good week would crowd out every bad board.

    `draft` is a changed recipe, or an older revision.
    """
    in_force = load_recipe(draft.folder)
    both = (*newest_records(log, draft, most, verified=False), *newest_records(log, draft, most, verified=True))
    records = sorted({record.id: record for record in both}.values(), key=lambda record: -record.id)
    new = open_inspector(draft.reference, device=device)
    old = None if draft.fingerprint == in_force.fingerprint else open_inspector(in_force.reference, device=device)
    boards, flips = 0, []
    for record, frame in with_frames(log, records, progress, "Replaying stored boards"):
        after = new.inspect(frame, draft.threshold)
        if old is None:
            before = after.at_threshold(in_force.threshold)
        elif record.revision == in_force.revision and record.time >= in_force.created and record.score is not None:
            before = record.inspection().at_threshold(in_force.threshold)
        else:
            before = old.inspect(frame, in_force.threshold)
        boards += 1
        if before.verdict is not after.verdict:
            verdicts = (before.verdict, after.verdict, after.score, record.human_verdict)
            flips.append(Flip(record.id, record.source, record.serial, *verdicts))
    progress("Done", 1)
    return Replay(boards, tuple(sorted(flips, key=lambda flip: not flip.is_escape)), len(records) - boards)
