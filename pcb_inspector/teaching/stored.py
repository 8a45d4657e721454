"""The boards that the log still holds for a recipe, to be judged again without a new record."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pcb_inspector.inspection.values import Frame
from pcb_inspector.store.confirmed import newest_bad
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.evidence import read_frame
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.store.records import Record
from pcb_inspector.store.search import RecordFilter, Review, search
from pcb_inspector.teaching.report import Progress


def newest_records(log: Log, recipe: Recipe, most: int, *, only_verified: bool) -> list[Record]:
    """Newest first. The `most` newest boards, verified boards and bad boards: a good week would crowd out the others.

    By the recipe's name, which outlasts a move of the data folder.
    """
    wanted = RecordFilter(recipe=recipe.name)
    records = [*newest_bad(log, wanted, most), *search(log, replace(wanted, review=Review.VERIFIED), limit=most)]
    if not only_verified:
        records += search(log, wanted, limit=most)
    return sorted({record.id: record for record in records}.values(), key=lambda record: -record.id)


def with_frames(
    log: Log, records: Sequence[Record], progress: Progress, stage: str, shares: tuple[float, float] = (0, 1)
) -> Iterator[tuple[Record, Frame]]:
    """Those that still have their pixels, one at a time. Progress runs from the first share to the second."""
    for done, record in enumerate(records):
        progress(stage, shares[0] + (shares[1] - shares[0]) * done / len(records))
        try:
            frame = read_frame(log, record)
        except RecordError:
            continue  # one damaged file must not bar all the other boards
        if frame:
            yield record, frame
