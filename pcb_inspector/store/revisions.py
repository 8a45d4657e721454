"""The numbered JSON files of a recipe. They are added, and never changed or removed."""

import json
import math
import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, ValidationError

from pcb_inspector.inspection.values import HIGHEST_THRESHOLD, LOWEST_THRESHOLD
from pcb_inspector.store.assets import Assets
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.files import create_file
from pcb_inspector.teaching.report import TeachReport

FORMAT_VERSION = 1
_REVISION_NAME = re.compile(r"revision-([0-9]{4,})\.json")


def check_threshold(threshold: float) -> float:
    if not LOWEST_THRESHOLD <= threshold <= HIGHEST_THRESHOLD:  # a NaN fails too
        raise RecipeError(f"the threshold must be from {LOWEST_THRESHOLD:g} to {HIGHEST_THRESHOLD:g}, not {threshold}")
    return threshold


def check_scale(mm_per_px: float | None) -> float | None:
    if mm_per_px is not None and not 0 < mm_per_px < math.inf:
        raise RecipeError(f"the scale must be above 0 mm per pixel, not {mm_per_px}")
    return mm_per_px


class Revision(BaseModel, frozen=True, extra="forbid", ser_json_inf_nan="constants", revalidate_instances="always"):
    """Validating the report again turns its numpy numbers into plain ones."""

    format: int = FORMAT_VERSION
    created: AwareDatetime
    why: str
    threshold: Annotated[float, AfterValidator(check_threshold)]
    mm_per_px: Annotated[float | None, AfterValidator(check_scale)]
    assets: Assets
    report: TeachReport


def latest_revision(folder: Path) -> int:
    """0 when the folder is not a recipe."""
    matches = (_REVISION_NAME.fullmatch(path.name) for path in folder.glob("revision-*.json"))
    return max((int(match[1]) for match in matches if match), default=0)


def add_revision(folder: Path, number: int, revision: Revision) -> None:
    """Raises FileExistsError when that number is taken."""
    create_file(_path(folder, number), (revision.model_dump_json(indent=2) + "\n").encode())


def read_revision(folder: Path, number: int) -> Revision:
    """Raises ValueError, with the cause, when the file is damaged, and RecipeError when its format is newer."""
    path = _path(folder, number)
    try:
        fields = json.loads(path.read_bytes())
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


def _path(folder: Path, number: int) -> Path:
    return folder / f"revision-{number:04}.json"
