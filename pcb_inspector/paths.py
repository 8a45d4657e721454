"""Where the shipped files and the user's data are, and how a path is written as text."""

import os
import re
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds these folders inside the package; a checkout has them beside it.
_SHIPPED = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
MODELS = _SHIPPED / "models"
RESOURCES = _SHIPPED / "resources"

OVERLAY_ENDING = ".overlay.jpg"  # marks our own pictures, so that a later run does not take them for boards

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_DEVICE_NAME = re.compile(r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[1-9¹²³]) *(\.|$)", re.IGNORECASE)


def data_folder() -> Path:
    """The home of the recipes and the log. Whoever writes there creates it."""
    if home := os.environ.get("PCB_INSPECTOR_HOME"):
        return Path(home).expanduser().absolute()
    return user_data_path("pcb-inspector", appauthor=False)


def as_text(path: Path | str) -> str:
    """A name that UTF-8 can hold: bytes that the file system could not decode become escapes."""
    return str(path).encode("utf-8", "backslashreplace").decode("utf-8")


def portable_name(text: str) -> str:
    """Without what Windows and its disks refuse: some characters, and a device's name such as AUX before any dot."""
    name = _NOT_IN_A_NAME.sub("_", text)
    return f"_{name}" if _DEVICE_NAME.match(name) else name
