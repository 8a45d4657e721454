"""Tries a change to a recipe on stored boards. Nothing is recorded."""

from dataclasses import dataclass

from pcb_inspector.autoencoder.runtime import Device, open_inspector
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.paths import as_text
from pcb_inspector.store.confirmed import known_verdict
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import Recipe, load_recipe
from pcb_inspector.store.records import Record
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
    """Judges the `most` newest boards, and as many verified and bad ones. `draft` may also be an older revision."""
    in_force = load_recipe(draft.folder)
    records = newest_records(log, draft, most, only_verified=False)
    new = open_inspector(draft.reference, device=device)
    old = None if draft.fingerprint == in_force.fingerprint else open_inspector(in_force.reference, device=device)
    boards, flips = 0, []
    for record, frame in with_frames(log, records, progress, "Replaying stored boards"):
        after = new.inspect(frame, draft.threshold)
        if old is None:
            before = after.at_threshold(in_force.threshold)
        elif _was_scored_by(in_force, record):
            before = record.inspection().at_threshold(in_force.threshold)
        else:
            before = old.inspect(frame, in_force.threshold)
        boards += 1
        if before.verdict is not after.verdict:
            verdicts = (before.verdict, after.verdict, after.score, known_verdict(record))
            flips.append(Flip(record.id, record.source, record.serial, *verdicts))
    progress("Done", 1)
    return Replay(boards, tuple(sorted(flips, key=lambda flip: not flip.is_escape)), len(records) - boards)


def _was_scored_by(recipe: Recipe, record: Record) -> bool:
    """Another folder, or an earlier one at this path, may have the same name and revision number."""
    same_revision = (record.recipe_folder, record.revision) == (as_text(recipe.folder), recipe.revision)
    return same_revision and record.time >= recipe.created and record.score is not None
