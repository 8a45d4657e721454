"""From a recipe's name to its folder. Any thread may call these."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from natsort import natsorted

from pcb_inspector.paths import data_folder, portable_name
from pcb_inspector.store.assets import ASSET_NAME
from pcb_inspector.store.errors import RecipeError, explained
from pcb_inspector.store.files import is_draft, nearest
from pcb_inspector.store.revisions import latest_revision, read_revision

_LONGEST_NAME = 80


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


def check_target(name_or_dir: str | Path) -> Path:
    """The folder that `save_taught` would write to. Call it before teaching, so that a refusal wastes no work."""
    folder = resolve_recipe(name_or_dir)
    with explained(f"cannot save a recipe in {folder}"):
        if number := latest_revision(folder):
            with suppress(ValueError):  # teaching anew mends a damaged recipe; only a newer format is refused
                read_revision(folder, number)
        elif folder.exists() and not all(is_draft(path) or ASSET_NAME.match(path.name) for path in folder.iterdir()):
            raise RecipeError(f"{folder} holds other files and is not a recipe: choose a new or empty folder")
        tempfile.TemporaryFile(dir=nearest(folder)).close()
    return folder
