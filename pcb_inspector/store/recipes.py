"""Finding, loading, saving and revising recipes. Any thread may call these."""

import hashlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np
from natsort import natsorted

from pcb_inspector.inspection.geometry import polygon_of
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Area, CameraSettings, Learned, Polygon, Reference
from pcb_inspector.paths import as_text, data_folder, portable_name
from pcb_inspector.store.assets import ASSET_NAME, Assets, read_assets, read_learned, write_assets, write_learned
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.files import create_folder, is_draft
from pcb_inspector.store.recipe_limits import check_camera, check_drawings, check_markup
from pcb_inspector.store.revisions import (
    Revision,
    add_revision,
    append_revision,
    check_scale,
    check_threshold,
    differences,
    latest_revision,
    read_revision,
    revision_numbers,
)
from pcb_inspector.teaching.report import Taught, TeachReport

_LONGEST_NAME = 80
_PLAIN_FIELDS = ("outline", "areas", "min_size_px", "code_places")  # a Reference and a Revision hold these alike


@dataclass(frozen=True, eq=False)
class Recipe:
    """One revision of one product's recipe, or a draft that was `changed` from it."""

    name: str
    folder: Path
    revision: int
    reference: Reference
    threshold: float
    mm_per_px: float | None
    report: TeachReport
    created: datetime  # of this revision, in UTC
    why: str
    who: str = ""
    camera: CameraSettings = CameraSettings()  # noqa: RUF009 (it is frozen)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for recipes that give the same scores and candidates, whatever their thresholds."""
        reference, learned = self.reference, self.reference.learned
        variants = learned.variants if learned else ()
        digest = hashlib.sha256(repr((_plain(reference), self.mm_per_px, [v.box for v in variants])).encode())
        digest.update(reference.model or b"")
        arrays = [reference.golden, reference.mask, reference.tolerance, reference.coarse_tolerance]
        for array in (*arrays, *reference.exemplars, learned and learned.ceiling, *(v.pixels for v in variants)):
            digest.update(b"" if array is None else np.ascontiguousarray(array).data)
        return digest.hexdigest()[:16]


class Changes(TypedDict, total=False):
    """What a revision may change without teaching. Places and sizes are in the golden image's pixels."""

    threshold: float
    mm_per_px: float | None
    camera: CameraSettings
    outline: Polygon | None
    areas: Sequence[Area]
    min_size_px: float
    learned: Learned | None


def recipes_folder() -> Path:
    return data_folder() / "recipes"


def list_recipes() -> list[Path]:
    """The recipes in the data folder, by name."""
    with explained(f"cannot list the recipes in {recipes_folder()}"):
        return natsorted(path for path in recipes_folder().glob("*") if not is_draft(path) and latest_revision(path))


def fit_name(text: str) -> str:
    """The nearest name that a folder may have on any system. It may be empty."""
    return portable_name(text.strip().strip(". "))[:_LONGEST_NAME].strip(". ")


def named_recipe(name: str) -> Path:
    """The folder for a typed name, which is never taken for a path."""
    if not name.strip():
        raise RecipeError("a recipe needs a name")
    if fit_name(name) != name.strip():
        raise RecipeError(
            f'a name has at most {_LONGEST_NAME} characters, none of < > : " / \\ | ? *, and no dot at either end, '
            "and is not a Windows device such as AUX"
        )
    return recipes_folder() / name.strip()


def resolve_recipe(name_or_dir: str | Path) -> Path:
    """A Path, or text with a slash, is a folder. A bare name is in the data folder, unless that recipe is here."""
    if not str(name_or_dir).strip():
        raise RecipeError("a recipe needs a name")
    with explained(f"cannot use {name_or_dir} as a recipe"):
        folder = Path(os.path.expanduser(name_or_dir)).resolve()  # noqa: PTH111 (Path's raises on "~lot 7")
        if isinstance(name_or_dir, Path) or name_or_dir in ("..", "~") or Path(name_or_dir).name != name_or_dir:
            return folder
        stored = (recipes_folder() / name_or_dir).resolve()
        if not latest_revision(folder):
            return stored
        if latest_revision(stored) and stored != folder:
            raise RecipeError(f"two recipes are named {name_or_dir}: give the folder, {folder} or {stored}")
        return folder


def existing_recipe(name_or_dir: str | Path) -> Path:
    """The folder of a recipe that must be there."""
    folder = resolve_recipe(name_or_dir)
    with explained(f"cannot read the recipe {folder}"):
        if not latest_revision(folder):
            known = ", ".join(path.name for path in list_recipes()) or "none yet"
            raise RecipeError(f"there is no recipe at {folder} (recipes by name: {known})")
    return folder


def load_recipe(name_or_dir: str | Path, revision: int | None = None) -> Recipe:
    """That revision, or else the newest. A damaged one is refused, never passed over for an older one."""
    folder = existing_recipe(name_or_dir)
    with explained(f"cannot read the recipe {folder}"):
        numbers = revision_numbers(folder)
        number = numbers[-1] if revision is None else revision
        if number not in numbers:
            raise RecipeError(f"the recipe {folder.name} has no revision {number}: its newest is {numbers[-1]}")
        saved = read_revision(folder, number)
        return _recipe(folder, number, saved, read_reference(folder, saved))


def read_reference(folder: Path, saved: Revision) -> Reference:
    """Raises ValueError, with the cause, when the revision's files are not what was saved."""
    taught = read_assets(folder, saved.assets)
    learned = read_learned(folder, saved.learned, taught) if saved.learned else None
    reference = replace(taught, learned=learned, **_plain(saved))
    check_drawings(reference)
    return reference


def check_target(name_or_dir: str | Path) -> Path:
    """The folder that `save_taught` would write to. Call it before teaching, so that a refusal wastes no work."""
    folder = resolve_recipe(name_or_dir)
    with explained(f"cannot save a recipe in {folder}"):
        if number := latest_revision(folder):
            with suppress(ValueError):  # teaching anew mends a damaged recipe; only a newer format is refused
                read_revision(folder, number)
        elif folder.exists() and not all(is_draft(path) or ASSET_NAME.match(path.name) for path in folder.iterdir()):
            raise RecipeError(f"{folder} holds other files and is not a recipe: choose a new or empty folder")
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    return folder


def save_taught(
    name_or_dir: str | Path,
    taught: Taught,
    mm_per_px: float | None = None,
    *,
    camera: CameraSettings | None = None,
    who: str | None = None,
    why: str = "",
) -> Recipe:
    """Makes a recipe, or adds a revision to the one that is there. With no `camera`, that one's settings are kept."""
    check_scale(mm_per_px)
    check_drawings(taught.reference)
    folder = check_target(name_or_dir)
    with (
        explained(f"cannot save a recipe in {folder}"),
        nullcontext(folder) if folder.exists() else create_folder(folder) as target,
    ):
        camera = camera or _last_camera(target)
        assets = write_assets(target, taught.reference)
        revision = _revision(target, assets, taught, DEFAULT_THRESHOLD, mm_per_px, camera).signed(
            who, why.strip() or ("taught" if taught.report.fine_tuned else "taught without training")
        )
        number = append_revision(target, revision)
    return _recipe(folder, number, revision, replace(taught.reference, **_plain(revision)))


def changed(recipe: Recipe, **changes: Unpack[Changes]) -> Recipe:
    """A draft, to be tried before `revise` saves it. A new threshold, scale or camera keeps the same `reference`."""
    if unknown := changes.keys() - Changes.__optional_keys__:
        raise TypeError(f"a revision cannot change {', '.join(sorted(unknown))}")
    reference = recipe.reference
    if changes.keys() - {"threshold", "mm_per_px", "camera"}:
        outline, areas = changes.get("outline", reference.outline), changes.get("areas", reference.areas)
        check_markup(outline, areas, min_size_px := changes.get("min_size_px", reference.min_size_px))
        reference = replace(
            reference,
            outline=None if outline is None else polygon_of(outline),
            areas=tuple(Area(polygon_of(a.points), float(a.sensitivity), as_text(a.name)) for a in areas),
            min_size_px=float(min_size_px),
            learned=changes.get("learned", reference.learned),
        )
        check_drawings(reference)
    return replace(
        recipe,
        reference=reference,
        threshold=float(check_threshold(changes.get("threshold", recipe.threshold))),
        mm_per_px=check_scale(changes.get("mm_per_px", recipe.mm_per_px)),
        camera=check_camera(changes.get("camera", recipe.camera)),
    )


def revise(recipe: Recipe, *, who: str | None = None, why: str = "", **changes: Unpack[Changes]) -> Recipe:
    """Saves the recipe or draft, with these changes, as the next revision. With no `why`, the changes are described."""
    draft, folder = changed(recipe, **changes), recipe.folder
    outdated = RecipeError(f"the recipe {recipe.name} has changed since it was opened: open it again")
    with explained(f"cannot revise the recipe {folder}"):
        saved = read_revision(folder, latest_revision(folder))
        if saved.created != recipe.created:  # building on it would silently undo somebody's work
            raise outdated
        taught = Taught(draft.reference, saved.report)
        revision = _revision(folder, saved.assets, taught, draft.threshold, draft.mm_per_px, draft.camera)
        revision = revision.signed(who, why.strip() or "; ".join(differences(saved, revision)) or "saved unchanged")
        try:
            add_revision(folder, recipe.revision + 1, revision)
        except FileExistsError:
            raise outdated from None
    return _recipe(folder, recipe.revision + 1, revision, draft.reference)


def _last_camera(folder: Path) -> CameraSettings:
    for number in reversed(revision_numbers(folder)):
        with suppress(ValueError):  # teaching anew mends a damaged recipe
            return read_revision(folder, number).camera
    return CameraSettings()


def _plain(holder: Reference | Revision) -> dict[str, Any]:
    return {name: getattr(holder, name) for name in _PLAIN_FIELDS}


def _revision(
    folder: Path, assets: Assets, taught: Taught, threshold: float, mm_per_px: float | None, camera: CameraSettings
) -> Revision:
    """Not yet signed. What was learned is written to the folder."""
    reference = taught.reference
    return Revision(
        created=datetime.now(UTC),
        why="",
        threshold=threshold,
        mm_per_px=mm_per_px,
        assets=assets,
        report=taught.report,
        camera=camera,
        learned=write_learned(folder, reference.learned, reference) if reference.learned else None,
        **_plain(reference),
    )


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
        who=revision.who,
        camera=revision.camera,
    )


@contextmanager
def explained(failure: str) -> Iterator[None]:
    """Turns a fault of the disk, or a damaged file, into a RecipeError."""
    try:
        yield
    except OSError as error:
        raise RecipeError(f"{failure}: {error.strerror or error}") from error
    except ValueError as error:
        raise RecipeError(f"{failure}: {error}") from error
