"""The numbered JSON files of a recipe. They are added, and never changed or removed."""

import getpass
import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError, model_validator

from pcb_inspector.inspection.values import HIGHEST_THRESHOLD, LOWEST_THRESHOLD, Area, Box, CameraSettings, Polygon
from pcb_inspector.paths import as_text
from pcb_inspector.reading.files import MB, named, read_text
from pcb_inspector.store.assets import ASSET_NAME, Assets, LearnedAssets
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.files import create_file
from pcb_inspector.store.recipe_limits import check_camera, check_markup
from pcb_inspector.teaching.report import TeachReport

FORMAT_VERSION = 3
REVISION_NAME = re.compile(r"revision-([0-9]{4,})\.json")
_LARGEST_BYTES = 32 * MB  # the most areas, each with the most corners, take half of it
_MOST_CODES = 2000
_HIGHEST_NUMBER = 10**9
_COARSEST_MM_PER_PX = 10**9  # only so that sizes stay finite: a scale in the wrong unit must not cost a recipe
_TIMES = Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))  # what every system can show


def check_threshold(threshold: float) -> float:
    if not LOWEST_THRESHOLD <= threshold <= HIGHEST_THRESHOLD:  # a NaN fails too
        raise RecipeError(f"the threshold must be from {LOWEST_THRESHOLD:g} to {HIGHEST_THRESHOLD:g}, not {threshold}")
    return threshold


def check_scale(mm_per_px: float | None) -> float | None:
    if mm_per_px is not None and not 0 < mm_per_px <= _COARSEST_MM_PER_PX:
        limits = f"above 0 mm per pixel and at most {_COARSEST_MM_PER_PX:,}"
        raise RecipeError(f"the scale must be {limits}, not {mm_per_px}")
    return mm_per_px


class Revision(BaseModel, frozen=True, extra="forbid", ser_json_inf_nan="constants", revalidate_instances="always"):
    """Validating the report again turns its numpy numbers into plain ones."""

    format: int = FORMAT_VERSION
    created: Annotated[AwareDatetime, _TIMES]
    why: str
    threshold: Annotated[float, AfterValidator(check_threshold)]
    mm_per_px: Annotated[float | None, AfterValidator(check_scale)]
    assets: Assets
    report: TeachReport
    # Format 1 lacks these, and means what the defaults do.
    who: str = ""
    camera: Annotated[CameraSettings, AfterValidator(check_camera)] = CameraSettings()
    outline: Polygon | None = None
    areas: tuple[Area, ...] = ()
    min_size_px: float = 0.0
    code_places: Annotated[tuple[Box, ...], Field(max_length=_MOST_CODES)] = ()
    learned: LearnedAssets | None = None

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        check_markup(self.outline, self.areas, self.min_size_px)
        return self

    def signed(self, who: str | None, why: str) -> Self:
        """The same content as a revision that is made now. With no `who`, the login name stands in."""
        who = as_text(login_name() if who is None else who).strip()
        signature = {"format": FORMAT_VERSION, "created": datetime.now(UTC), "who": who, "why": as_text(why).strip()}
        return self.model_copy(update=signature)


def differences(old: Revision, new: Revision) -> tuple[str, ...]:
    """What changed, in words."""
    words = ["teaching changed"] * (old.assets != new.assets)
    for name, field, unit in (
        ("threshold", "threshold", ""),
        ("scale", "mm_per_px", " mm per pixel"),
        ("minimum size", "min_size_px", " px"),
    ):
        before, after = (f"{value:g}{unit}" if (value := getattr(each, field)) else "none" for each in (old, new))
        words += [f"{name} changed from {before} to {after}"] * (before != after)
    for name, field in (("outline", "outline"), ("areas", "areas"), ("camera settings", "camera")):
        words += [f"{name} changed"] * (getattr(old, field) != getattr(new, field))
    if old.learned != new.learned:
        words.append("learned false calls changed" if new.learned else "learned false calls forgotten")
    return tuple(words)


def is_recipe_file(name: str) -> bool:
    """No such name holds a separator, so none can lead out of a folder."""
    return bool(ASSET_NAME.fullmatch(name) or REVISION_NAME.fullmatch(name))


def revision_numbers(folder: Path) -> list[int]:
    matches = (REVISION_NAME.fullmatch(path.name) for path in folder.glob("revision-*.json"))
    return sorted(int(match[1]) for match in matches if match)


def latest_revision(folder: Path) -> int:
    """0 when the folder is not a recipe."""
    return max(revision_numbers(folder), default=0)


def add_revision(folder: Path, number: int, revision: Revision) -> None:
    """Raises FileExistsError when that number is taken."""
    create_file(_path(folder, number), (revision.model_dump_json(indent=2) + "\n").encode())


def append_revision(folder: Path, revision: Revision) -> int:
    """Adds it after whatever is newest, and returns its number."""
    while True:
        with suppress(FileExistsError):
            add_revision(folder, number := latest_revision(folder) + 1, revision)
            return number


def read_revision(folder: Path, number: int) -> Revision:
    """Raises ValueError, with the cause, when the file is damaged, and RecipeError when its format is newer."""
    path = _path(folder, number)
    with named(path.name):
        if number > _HIGHEST_NUMBER:
            raise ValueError("its number is too high")
        text = read_text(path, _LARGEST_BYTES)
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path.name} is not JSON ({error})") from error
    version = fields.get("format") if isinstance(fields, dict) else None
    if not isinstance(version, int) or version < 1:
        raise ValueError(f"{path.name} states no format version")
    if version > FORMAT_VERSION:
        raise RecipeError(
            f"the recipe {folder} has format {version}, newer than this program's {FORMAT_VERSION}: "
            "update PCB Inspector"
        )
    try:
        return Revision.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{path.name}, {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except RecipeError as error:
        raise ValueError(f"{path.name}: {error}") from error


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # an account with no name, as in a container or a Windows service
        return ""


def _path(folder: Path, number: int) -> Path:
    return folder / f"revision-{number:04}.json"
