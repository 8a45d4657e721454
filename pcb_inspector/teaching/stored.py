"""The boards that the log still holds for a recipe, to be judged again without a new record."""

from collections.abc import Iterator, Sequence

from pcb_inspector.inspection.values import Frame
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.evidence import read_frame
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.store.records import Record
from pcb_inspector.store.search import RecordFilter, Review, search
from pcb_inspector.teaching.report import Progress


def newest_records(log: Log, recipe: Recipe, most: int, *, verified: bool = False) -> list[Record]:
    """By the recipe's name, which outlasts a move of the data folder."""
    return search(log, RecordFilter(recipe=recipe.name, review=Review.VERIFIED if verified else None), limit=most)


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
