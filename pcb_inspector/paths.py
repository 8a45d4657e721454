"""Where the shipped files and the user's data are, and how a path is written as text."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds these folders inside the package; a checkout has them beside it.
_SHIPPED = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
MODELS = _SHIPPED / "models"
RESOURCES = _SHIPPED / "resources"

OVERLAY_ENDING = ".overlay.jpg"  # marks our own pictures, so that a later run does not take them for boards


def data_folder() -> Path:
    """The home of the recipes and the log. Whoever writes there creates it."""
    if home := os.environ.get("PCB_INSPECTOR_HOME"):
        return Path(home).expanduser().absolute()
    return user_data_path("pcb-inspector", appauthor=False)


def as_text(path: Path | str) -> str:
    """A name that UTF-8 can hold: bytes that the file system could not decode become escapes."""
    return str(path).encode("utf-8", "backslashreplace").decode("utf-8")
