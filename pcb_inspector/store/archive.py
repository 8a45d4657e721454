"""A whole recipe as one ZIP file, to take to another station. What is imported is trusted in nothing."""

import io
import tempfile
import zipfile
from contextlib import nullcontext, suppress
from pathlib import Path

from pcb_inspector.reading.files import named, open_file, read_text
from pcb_inspector.reading.zips import LARGEST_ZIP_BYTES, read_members
from pcb_inspector.store.assets import ASSET_NAME, read_asset, read_network
from pcb_inspector.store.errors import RecipeError, explained
from pcb_inspector.store.files import create_folder, replace_file
from pcb_inspector.store.recipes import (
    Recipe,
    check_target,
    fit_name,
    load_recipe,
    named_recipe,
    read_reference,
)
from pcb_inspector.store.revisions import Revision, append_revision, is_recipe_file, latest_revision, read_revision

ARCHIVE_SUFFIX = ".pcbrecipe"

_NAME_FILE = "name.txt"
_LARGEST_NAME_BYTES = 10_000


class RecipeExistsError(RecipeError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"there is already a recipe named {folder.name}: choose another name, or update that one")
        self.folder = folder


def export_recipe(name_or_dir: str | Path, file: Path) -> None:
    """Writes every revision, so that the history travels too."""
    recipe, content = load_recipe(name_or_dir), io.BytesIO()  # a damaged recipe must not spread
    with explained(f"cannot export the recipe to {file}"):
        if file.exists() and not _is_export(file):
            raise ValueError("something else has that name, and would be lost")
        with zipfile.ZipFile(content, "w", strict_timestamps=False) as archive:
            archive.writestr(_NAME_FILE, recipe.name)
            for path in sorted(recipe.folder.iterdir()):
                if is_recipe_file(path.name):
                    archive.write(path, path.name)
        replace_file(file, content.getvalue())


def import_recipe(
    file: Path, name_or_dir: str | Path | None = None, *, update: bool = False, who: str | None = None, why: str = ""
) -> Recipe:
    """A new recipe keeps its name, history and revision numbers. With `update`, one that exists gains a revision."""
    with explained(f"cannot import {file}"), tempfile.TemporaryDirectory() as temporary:
        unpacked = Path(temporary)
        name = _unpack(file, unpacked)
        assets = [path for path in unpacked.iterdir() if ASSET_NAME.fullmatch(path.name)]
        newest = _checked(unpacked, assets)
        folder = check_target(named_recipe(name) if name_or_dir is None else name_or_dir)
        if not latest_revision(folder):
            with nullcontext(folder) if folder.exists() else create_folder(folder) as target:
                # The newest revision first: an interruption must not leave an older one in force.
                _copy([*assets, *sorted(unpacked.glob("revision-*"), reverse=True)], target)
        elif update:
            _copy(assets, folder)
            reason = f"imported revision {latest_revision(unpacked)} from {file.name}"
            append_revision(folder, newest.signed(who, reason + (f": {why.strip()}" if why.strip() else "")))
        else:
            raise RecipeExistsError(folder)
    return load_recipe(folder)


def _is_export(file: Path) -> bool:
    """Spreadsheets and documents are ZIP files too."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        return _NAME_FILE in archive.namelist()
    return False


def _copy(files: list[Path], folder: Path) -> None:
    for path in files:
        replace_file(folder / path.name, path.read_bytes())


def _unpack(file: Path, folder: Path) -> str:
    """Returns the recipe's name, made fit for a folder."""
    with open_file(file, LARGEST_ZIP_BYTES) as packed:
        for name, content in read_members(packed, _checked_name):
            (folder / name).write_bytes(content)
    if not (folder / _NAME_FILE).exists():
        raise ValueError("it is not a recipe file")
    with named(_NAME_FILE):
        return fit_name(read_text(folder / _NAME_FILE, _LARGEST_NAME_BYTES)) or "Imported"


def _checked_name(name: str) -> bool:
    if name != _NAME_FILE and not is_recipe_file(name):
        raise ValueError(f"it holds {name!r}, which is no part of a recipe")
    return True


def _checked(folder: Path, assets: list[Path]) -> Revision:
    """The newest revision, once it has loaded. Any model could come into force by a roll back, so all are checked."""
    if not (number := latest_revision(folder)):
        raise ValueError("it holds no revision")
    for path in assets:
        (read_network if path.suffix == ".onnx" else read_asset)(folder, path.name)
    newest = read_revision(folder, number)
    read_reference(folder, newest)
    return newest
