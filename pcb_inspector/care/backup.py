"""Copies the data folder while a run goes on.

What refers to other things is copied before them: reviews, then the log, then recipes, which only ever grow.
Evidence alone can go meanwhile, and is then struck from the copy of the log, as it was from the log itself.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pcb_inspector.care.copying import Copier, check_room
from pcb_inspector.care.manifest import BackupError, Manifest, write_manifest
from pcb_inspector.care.onlooker import Onlooker
from pcb_inspector.diagnostics import diagnostics_folder
from pcb_inspector.errors import InspectorError
from pcb_inspector.paths import data_folder
from pcb_inspector.store.database import side_files
from pcb_inspector.store.errors import explained
from pcb_inspector.store.evidence import evidence_path
from pcb_inspector.store.files import create_folder, is_draft
from pcb_inspector.store.log import Log, log_path
from pcb_inspector.store.recipes import resolve_recipe
from pcb_inspector.store.reviews import reviews_path
from pcb_inspector.store.revisions import REVISION_NAME, is_recipe_file, latest_revision
from pcb_inspector.store.settings import load_settings
from pcb_inspector.teaching.report import Progress

OUTSIDE_RECIPES = "outside-recipes"


@dataclass(frozen=True)
class Backup:
    folder: Path
    manifest: Manifest
    records: int
    evidence_gone: int  # files that were pruned meanwhile; and offline or demo ones, which users may delete
    evidence_lost: list[int]  # records of production whose file should be there, and is missing or of another size
    recipes_gone: list[Path]  # outside the data folder, and no longer there


def back_up(place: Path, *, evidence: bool = True, progress: Progress = lambda *_: None) -> Backup:
    """Makes a new folder in `place`. It has its name only once all of it is on the disk."""
    created = datetime.now(UTC)
    with (
        explained(f"cannot back up to {place}", BackupError),
        tempfile.TemporaryDirectory() as temporary,
        ExitStack() as stack,
    ):
        home, scratch = data_folder().resolve(), Path(temporary)
        _check_places(home, place.resolve())
        # Not straight into `place`: that may be a network share, where SQLite's locks do not work.
        for path, noun in ((reviews_path(), "review file"), (log_path(), "log")):
            if path.exists():
                _snapshot(path, noun, scratch / path.name)
        log = stack.enter_context(Log(scratch / log_path().name))
        listed = log.read("SELECT inspection_id, bytes FROM evidence ORDER BY inspection_id")  # as pruning goes
        files = {path.relative_to(home).as_posix(): path for path in _plain_files(home, place.resolve())}
        outside, recipes_gone = _outside_recipes(log, home)
        for name, recipe in outside.items():
            files |= {f"{name}/{path.name}": path for path in _entries(recipe) if is_recipe_file(path.name)}
        size = sum(path.stat().st_size for path in (*files.values(), *scratch.iterdir()))
        size += sum(row["bytes"] for row in listed) if evidence else 0
        check_room(place, size)

        folder = _free_name(place / f"pcb-inspector-{created.astimezone():%Y-%m-%d-%H%M%S}")
        with create_folder(folder) as draft:
            copier = Copier(draft, size, progress)
            sizes = {record_id: _copy_evidence(log, record_id, home, copier) for record_id, _ in listed if evidence}
            absent = {record_id for record_id, _ in listed if sizes.get(record_id) is None}
            lost = _still_due([record_id for record_id, size in listed if sizes.get(record_id, size) != size])
            with log.writing() as connection:
                connection.executemany("DELETE FROM evidence WHERE inspection_id = ?", zip(absent))
            records = log.read("SELECT count(*) FROM inspections")[0][0]
            log.close()
            for name, path in (files | {path.name: path for path in scratch.iterdir()}).items():
                copier.copy(path, name)
            origins = {name: str(recipe) for name, recipe in outside.items()}
            manifest = Manifest(created=created, data_folder=str(home), outside_recipes=origins, files=copier.finish())
            write_manifest(draft, manifest)
    return Backup(folder, manifest, records, len(absent - set(lost)) if evidence else 0, lost, recipes_gone)


def _check_places(home: Path, place: Path) -> None:
    if not (log_path().exists() or (home.is_dir() and any(_plain_files(home, place)))):
        raise BackupError(f"there is nothing to back up in {home}; is this the account that runs the station?")
    if place.is_relative_to(home):
        raise ValueError(f"it lies in the data folder {home}, and would be lost with it")


def _snapshot(path: Path, noun: str, target: Path) -> None:
    with Onlooker(path, noun) as original:
        original.copy_to(target)
    with Onlooker(target, f"copy of the {noun}") as copy:
        if damage := copy.damage():
            raise ValueError(f"the {noun} {path} is damaged ({damage}): run `pcb-inspector doctor`")


def _plain_files(home: Path, place: Path) -> Iterator[Path]:
    """All but the databases and the evidence, so that what a later version adds is not forgotten."""
    apart = {home / "evidence", home / diagnostics_folder().name}
    for database in (home / log_path().name, home / reviews_path().name):
        apart |= {database, *side_files(database)}

    def walk(folder: Path, above: set[Path]) -> Iterator[Path]:
        for path in _entries(folder):
            if path in apart or is_draft(path):
                continue
            if path.is_file():
                yield path
            elif path.is_dir() and path.resolve() not in above:  # links are followed, but not in a circle
                yield from walk(path, above | {path.resolve()})

    return walk(home, {home, place})


def _entries(folder: Path) -> list[Path]:
    """A revision is written after its files, so the second listing has all that the first one's revisions need."""
    first, second = set(folder.iterdir()), sorted(folder.iterdir())
    return [path for path in second if path in first or not REVISION_NAME.fullmatch(path.name)]


def _outside_recipes(log: Log, home: Path) -> tuple[dict[str, Path], list[Path]]:
    """Those that a record, a lot or a rule names, by their folder in the backup; and those that are gone."""
    query = "SELECT DISTINCT recipe_folder FROM inspections UNION SELECT recipe_folder FROM lots"
    named = {Path(folder) for (folder,) in log.read(query) if folder}
    with suppress(InspectorError):  # settings that cannot be used are still copied
        named |= {resolve_recipe(rule.recipe) for rule in load_settings(mend=False).codes.recipes}
    linked = {path.resolve() for path in home.glob("recipes/*")}
    outside = sorted(folder for folder in named - linked if not folder.is_relative_to(home))
    there = [folder for folder in outside if latest_revision(folder)]
    # After a restore, the data folder has some of these numbers already.
    places = (name for number in count(1) if not os.path.lexists(home / (name := f"{OUTSIDE_RECIPES}/{number}")))
    return {f"{next(places)}/{folder.name}": folder for folder in there}, [f for f in outside if f not in there]


def _copy_evidence(log: Log, record_id: int, home: Path, copier: Copier) -> int | None:
    """Returns the file's size, or None when there is no file."""
    name = evidence_path(log, record_id).relative_to(log.path.parent).as_posix()
    try:
        return copier.copy(home / name, name).bytes
    except FileNotFoundError:
        if (home / name).exists():  # then it is the backup's disk that has gone
            raise
        if (link := home / "evidence").is_symlink() and not link.exists():
            raise ValueError(f"{link} leads nowhere: connect its disk, or use --no-evidence") from None
        return None


def _still_due(record_ids: list[int]) -> list[int]:
    """Those of production whose evidence the log itself lists even now, so that it was not pruned."""
    if not record_ids:
        return []
    with Onlooker(log_path(), "log") as log:
        with suppress(InspectorError):  # pruning removes a file a moment before its row, under the lock
            log.try_lock()
        due = {record_id for (record_id,) in log.read("SELECT inspection_id FROM evidence WHERE production")}
    return [record_id for record_id in record_ids if record_id in due]


def _free_name(folder: Path) -> Path:
    others = (folder.with_name(f"{folder.name}-{number}") for number in count(2))
    return next(other for other in others if not other.exists()) if folder.exists() else folder
