"""Finding, loading, saving and revising recipes. Any thread may call these."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from natsort import natsorted

from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Reference
from pcb_inspector.paths import as_text, data_folder
from pcb_inspector.store.assets import ASSET_NAME, read_assets, write_assets
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.files import create_folder, is_draft
from pcb_inspector.store.revisions import (
    Revision,
    add_revision,
    check_scale,
    check_threshold,
    latest_revision,
    read_revision,
)
from pcb_inspector.teaching.report import Taught, TeachReport


@dataclass(frozen=True, eq=False)
class Recipe:
    """One revision of one product's recipe."""

    name: str
    folder: Path
    revision: int
    reference: Reference
    threshold: float
    mm_per_px: float | None
    report: TeachReport
    created: datetime  # of this revision, in UTC
    why: str


def recipes_folder() -> Path:
    return data_folder() / "recipes"


def list_recipes() -> list[Path]:
    """The recipes in the data folder, by name."""
    with _explained(f"cannot list the recipes in {recipes_folder()}"):
        return natsorted(path for path in recipes_folder().glob("*") if not is_draft(path) and latest_revision(path))


def resolve_recipe(name_or_dir: str | Path) -> Path:
    """A Path, or text with a slash, is a folder. A bare name is in the data folder, unless that recipe is here."""
    if not str(name_or_dir).strip():
        raise RecipeError("a recipe needs a name")
    with _explained(f"cannot use {name_or_dir} as a recipe"):
        folder = Path(os.path.expanduser(name_or_dir)).resolve()  # noqa: PTH111 (Path's raises on "~lot 7")
        if isinstance(name_or_dir, Path) or name_or_dir in ("..", "~") or Path(name_or_dir).name != name_or_dir:
            return folder
        stored = (recipes_folder() / name_or_dir).resolve()
        if not latest_revision(folder):
            return stored
        if latest_revision(stored) and stored != folder:
            raise RecipeError(f"two recipes are named {name_or_dir}: give the folder, {folder} or {stored}")
        return folder


def load_recipe(name_or_dir: str | Path) -> Recipe:
    """The newest revision. A damaged one is refused, never passed over for an older one."""
    folder = resolve_recipe(name_or_dir)
    with _explained(f"cannot read the recipe {folder}"):
        number = latest_revision(folder)
        if not number:
            known = ", ".join(path.name for path in list_recipes()) or "none yet"
            raise RecipeError(f"there is no recipe at {folder} (recipes by name: {known})")
        revision = read_revision(folder, number)
        return _recipe(folder, number, revision, read_assets(folder, revision.assets))


def check_target(name_or_dir: str | Path) -> Path:
    """The folder that `save_taught` would write to. Call it before teaching, so that a refusal wastes no work."""
    folder = resolve_recipe(name_or_dir)
    with _explained(f"cannot save a recipe in {folder}"):
        if number := latest_revision(folder):
            with suppress(ValueError):  # teaching anew mends a damaged recipe; only a newer format is refused
                read_revision(folder, number)
        elif folder.exists() and not all(is_draft(path) or ASSET_NAME.match(path.name) for path in folder.iterdir()):
            raise RecipeError(f"{folder} holds other files and is not a recipe: choose a new or empty folder")
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    return folder


def save_taught(name_or_dir: str | Path, taught: Taught, mm_per_px: float | None = None) -> Recipe:
    """Makes a recipe, or adds a revision to the one that is there."""
    check_scale(mm_per_px)
    folder = check_target(name_or_dir)
    with (
        _explained(f"cannot save a recipe in {folder}"),
        nullcontext(folder) if folder.exists() else create_folder(folder) as target,
    ):
        revision = Revision(
            created=datetime.now(UTC),
            why="taught" if taught.report.fine_tuned else "taught without training",
            threshold=DEFAULT_THRESHOLD,
            mm_per_px=mm_per_px,
            assets=write_assets(target, taught.reference),
            report=taught.report,
        )
        number = latest_revision(target) + 1
        while not _try_adding(target, number, revision):
            number += 1
    return _recipe(folder, number, revision, taught.reference)


def revise(recipe: Recipe, *, threshold: float) -> Recipe:
    """Saves a new threshold as the next revision, which shares the old one's `reference`."""
    changes = {
        "threshold": float(check_threshold(threshold)),
        "created": datetime.now(UTC),
        "why": f"threshold changed from {recipe.threshold:g} to {threshold:g}",
    }
    with _explained(f"cannot revise the recipe {recipe.folder}"):
        saved = read_revision(recipe.folder, latest_revision(recipe.folder))
        revision = saved.model_copy(update=changes)
        # Building on an outdated revision would silently undo somebody's teaching.
        if saved.created != recipe.created or not _try_adding(recipe.folder, recipe.revision + 1, revision):
            raise RecipeError(f"the recipe {recipe.name} has changed since it was opened: open it again")
    return _recipe(recipe.folder, recipe.revision + 1, revision, recipe.reference)


def _try_adding(folder: Path, number: int, revision: Revision) -> bool:
    try:
        add_revision(folder, number, revision)
    except FileExistsError:
        return False
    return True


def _recipe(folder: Path, number: int, revision: Revision, reference: Reference) -> Recipe:
    return Recipe(
        name=as_text(folder.name),
        folder=folder,
        revision=number,
        reference=reference,
        threshold=revision.threshold,
        mm_per_px=revision.mm_per_px,
        report=revision.report,
        created=revision.created,
        why=revision.why,
    )


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RecipeError(f"{failure}: {error.strerror or error}") from error
    except ValueError as error:
        raise RecipeError(f"{failure}: {error}") from error
