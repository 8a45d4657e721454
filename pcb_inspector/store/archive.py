"""A whole recipe as one ZIP file, to take to another station. What is imported is trusted in nothing."""

import io
import shutil
import tempfile
import zipfile
import zlib
from contextlib import nullcontext, suppress
from pathlib import Path

from pcb_inspector.store.assets import ASSET_NAME, read_asset
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.files import create_folder, replace_file
from pcb_inspector.store.recipes import (
    Recipe,
    check_target,
    explained,
    fit_name,
    load_recipe,
    named_recipe,
    read_reference,
)
from pcb_inspector.store.revisions import REVISION_NAME, Revision, append_revision, latest_revision, read_revision

ARCHIVE_SUFFIX = ".pcbrecipe"

_NAME_FILE = "name.txt"
_MOST_FILES = 20_000
_MOST_BYTES = 4 * 2**30
_MOST_TEXT_BYTES = 8 * 2**20
_MOST_GROWTH = 20  # exports are not compressed, and a recipe's files would hardly shrink
_HARMLESS_BYTES = 32 * 2**20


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
                if _belongs(path.name):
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


def _belongs(name: str) -> bool:
    """No such name holds a separator, so none can lead out of a folder."""
    return bool(ASSET_NAME.fullmatch(name) or REVISION_NAME.fullmatch(name))


def _copy(files: list[Path], folder: Path) -> None:
    for path in files:
        replace_file(folder / path.name, path.read_bytes())


def _unpack(file: Path, folder: Path) -> str:
    """Returns the recipe's name, made fit for a folder."""
    try:
        with zipfile.ZipFile(file) as archive:
            _check_members(archive.infolist(), file.stat().st_size)
            for member in archive.infolist():
                # zipfile stops at the size that a member states, and checks its CRC.
                with archive.open(member) as source, (folder / member.filename).open("xb") as target:
                    shutil.copyfileobj(source, target)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # the last for a password
        raise ValueError(f"it is not a recipe file, or is damaged ({error})") from error
    name = (folder / _NAME_FILE).read_text("utf-8-sig")
    (folder / _NAME_FILE).unlink()
    return fit_name(name) or "Imported"


def _check_members(members: list[zipfile.ZipInfo], packed_bytes: int) -> None:
    if _NAME_FILE not in (member.filename for member in members):
        raise ValueError("it is not a recipe file")
    if len(members) > _MOST_FILES:
        raise ValueError(f"it holds over {_MOST_FILES} files")
    for member in members:
        if member.filename != _NAME_FILE and not _belongs(member.filename):
            raise ValueError(f"it holds {member.filename!r}, which is no part of a recipe")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without limit
            raise ValueError(f"{member.filename} is compressed in a way that is not supported")
        if not ASSET_NAME.fullmatch(member.filename) and member.file_size > _MOST_TEXT_BYTES:
            raise ValueError(f"{member.filename} is too large")
    total = sum(member.file_size for member in members)
    if total > min(_MOST_BYTES, max(_HARMLESS_BYTES, _MOST_GROWTH * packed_bytes)):
        raise ValueError(f"it would unpack to {total / 2**20:.0f} MB, which is too large")


def _checked(folder: Path, assets: list[Path]) -> Revision:
    """The newest revision, once it has loaded. Any model could come into force by a roll back, so all are checked."""
    if not (number := latest_revision(folder)):
        raise ValueError("it holds no revision")
    for path in assets:
        read_asset(folder, path.name)
    newest = read_revision(folder, number)
    read_reference(folder, newest)
    for path in folder.glob("*.onnx"):
        _check_model(path)
    return newest


def _check_model(path: Path) -> None:
    """A model must be plain layers with their weights inside. ONNX could also loop for ever, or read other files."""
    import onnx  # slow to load, and needed nowhere else outside training

    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except Exception as error:  # protobuf's own, which onnx does not export
        raise ValueError(f"{path.name} is not a model") from error
    graph = model.graph
    attributes = [attribute for node in graph.node for attribute in node.attribute]
    tensors = [*graph.initializer, *(tensor for each in attributes for tensor in (each.t, *each.tensors))]
    sparse = graph.sparse_initializer or any(each.HasField("sparse_tensor") for each in attributes)
    nested = model.functions or any(each.HasField("g") or each.graphs for each in attributes)
    if sparse or nested or any(node.domain for node in graph.node) or any(each.external_data for each in tensors):
        raise ValueError(f"{path.name} is more than plain layers and their weights")
