"""Loading, saving and revising recipes; other packages also find them through here. Any thread may call these."""

import hashlib
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np

from pcb_inspector.inspection.geometry import polygon_of
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Area, CameraSettings, Learned, Polygon, Reference
from pcb_inspector.paths import as_text
from pcb_inspector.store.assets import Assets, read_assets, read_learned, write_assets, write_learned
from pcb_inspector.store.errors import RecipeError, explained
from pcb_inspector.store.files import create_folder
from pcb_inspector.store.recipe_folders import (
    check_target,
    existing_recipe,
    fit_name,
    list_recipes,
    named_recipe,
    recipes_folder,
    resolve_recipe,
)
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

__all__ = [
    "Changes",
    "Recipe",
    "changed",
    "check_target",
    "existing_recipe",
    "fit_name",
    "list_recipes",
    "load_recipe",
    "named_recipe",
    "read_reference",
    "recipes_folder",
    "resolve_recipe",
    "revise",
    "save_taught",
]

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
