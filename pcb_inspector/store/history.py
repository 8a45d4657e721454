"""A recipe's revisions, and going back to one of them."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pcb_inspector.store.errors import RecipeError, explained
from pcb_inspector.store.recipes import Recipe, check_target, existing_recipe, load_recipe
from pcb_inspector.store.revisions import append_revision, differences, read_revision, revision_numbers


@dataclass(frozen=True)
class Entry:
    revision: int
    created: datetime  # in UTC
    who: str
    why: str
    changes: tuple[str, ...]  # from the revision before, in words
    threshold: float | None
    damaged: bool = False  # then `why` is the cause, and the time is when it was noticed


def history(name_or_dir: str | Path) -> list[Entry]:
    """Oldest first. It reads no pictures, and a damaged revision does not hide the others."""
    folder, previous = existing_recipe(name_or_dir), None
    entries = []
    with explained(f"cannot read the recipe {folder}"):
        for number in revision_numbers(folder):
            try:
                saved = read_revision(folder, number)
            except (ValueError, RecipeError) as error:
                entries.append(Entry(number, datetime.now(UTC), "", str(error), (), None, damaged=True))
                continue
            changes = differences(previous, saved) if previous else ()
            entries.append(Entry(number, saved.created, saved.who, saved.why, changes, saved.threshold))
            previous = saved
    return entries


def roll_back(name_or_dir: str | Path, revision: int, *, who: str | None = None, why: str = "") -> Recipe:
    """Puts an older revision in force again, as a new one: the records of those between still name what judged them."""
    folder = check_target(load_recipe(name_or_dir, revision).folder)  # loading shows that all its files are whole
    reason = f"rolled back to revision {revision}" + (f": {why.strip()}" if why.strip() else "")
    with explained(f"cannot revise the recipe {folder}"):
        number = append_revision(folder, read_revision(folder, revision).signed(who, reason))
    return load_recipe(folder, number)
