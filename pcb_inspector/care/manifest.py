"""A backup's list of contents. docs/care.md describes the format."""

import json
import os
import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError

from pcb_inspector.errors import InspectorError
from pcb_inspector.reading.files import MB, named, read_file
from pcb_inspector.store.files import replace_file

FORMAT_VERSION = 1
MANIFEST_NAME = "backup.json"
_LARGEST_BYTES = 500 * MB  # some three million files
_STEP_OUT = re.compile(r"\.{0,2}|.*\0.*" if os.name == "posix" else r"[. ]*|.*[\0\\:].*", re.DOTALL)


class BackupError(InspectorError):
    """A backup cannot be made, or cannot be restored."""


def _within_a_folder(name: str) -> str:
    if any(_STEP_OUT.fullmatch(step) for step in name.split("/")):
        raise ValueError(f"{name!r} is not a name within a folder")
    return name


class Content(BaseModel, frozen=True):
    bytes: int
    sha256: str


class Manifest(BaseModel, frozen=True):
    format: int = FORMAT_VERSION
    created: AwareDatetime
    data_folder: str  # where it was, on the computer that made the backup
    outside_recipes: dict[str, str]  # where each was, by its folder in the backup
    files: dict[Annotated[str, AfterValidator(_within_a_folder)], Content] = Field(min_length=1)

    @property
    def bytes(self) -> int:
        return sum(content.bytes for content in self.files.values())


def read_manifest(backup: Path) -> Manifest:
    path = backup / MANIFEST_NAME
    if not path.is_file():
        raise ValueError(f"it is not a whole backup, since it has no {MANIFEST_NAME}")
    with named(MANIFEST_NAME):
        content = read_file(path, _LARGEST_BYTES)
    try:
        fields = json.loads(content)
        if fields["format"] > FORMAT_VERSION:
            raise BackupError(f"the backup {backup} has a newer format than this program's: update PCB Inspector")
        return Manifest.model_validate(fields)
    except ValidationError as error:
        raise ValueError(f"{MANIFEST_NAME} is damaged: {error.errors()[0]['msg']}") from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ValueError(f"{MANIFEST_NAME} is damaged") from error


def write_manifest(backup: Path, manifest: Manifest) -> None:
    # The json module carries file names that are not Unicode, and pydantic does not.
    replace_file(backup / MANIFEST_NAME, json.dumps(manifest.model_dump(), indent=1, default=str).encode())
