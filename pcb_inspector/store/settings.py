"""The station's settings: one INI file in the data folder, which people may edit. Any thread may call these."""

import configparser
import io
import os
import re
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import SecretStr, ValidationError

from pcb_inspector.errors import InspectorError
from pcb_inspector.paths import data_folder
from pcb_inspector.reading.files import MB, read_file, read_text
from pcb_inspector.store.files import make_folder, replace_file
from pcb_inspector.store.setting_values import Settings

LARGEST_FILE_BYTES = MB
_QUOTED_OR_COMMENTED = re.compile(r"""^(["']).*\1$|[ \t](;|#\D)""", re.MULTILINE)
_LISTS = ("producers", "recipes")


class SettingsError(InspectorError):
    """The settings cannot be read or saved."""


class RefusedValue(SettingsError):
    """One setting is out of range. It has no name when the fault lies in how several go together."""

    def __init__(self, section: str, name: str, cause: str) -> None:
        super().__init__(f"{f'[{section}] {name}'.strip()}: {cause}")
        self.section, self.name, self.cause = section, name, cause


def settings_path() -> Path:
    return data_folder() / "settings.ini"


def load_settings(*, mend: bool = True) -> Settings:
    """The defaults when there is no file; they open no connection. With `mend`, a password is made private."""
    path = settings_path()
    try:
        settings = settings_from(_parse(read_text(path, LARGEST_FILE_BYTES)))
        if mend and settings.mes.password:
            _keep_private(path)
        return settings
    except FileNotFoundError:
        return Settings()
    except OSError as error:
        raise SettingsError(f"cannot read the settings {path}: {error.strerror}") from error
    except (ValueError, SettingsError) as error:
        raise SettingsError(f"cannot use the settings {path}: {error}") from None


def settings_from(sections: Mapping[str, Mapping[str, Any]]) -> Settings:
    """Checks values as typed, by section and name. An empty one means the default."""
    given = {
        section: {name: value for name, value in values.items() if value != ""} for section, values in sections.items()
    }
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        section, name = map(str, (*first["loc"], "")[:2])
        cause = first["msg"].removeprefix("Value error, ").replace("Input should", "it should").split(", unable to")[0]
        if first["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            known = vars(getattr(Settings(), section) if name else Settings())
            cause = f"the name is unknown; there are {', '.join(known)}"
        raise RefusedValue(section, name, cause) from None


def save_settings(settings: Settings) -> None:
    """Only the owner may read the file, since it may hold a password."""
    parser, text = _parser(), io.StringIO()
    for section, values in settings:
        parser[section] = {name: as_typed(value) for name, value in vars(values).items()}
    parser.write(text)
    if settings_from(_parse(text.getvalue())) != settings:
        raise SettingsError("a setting cannot begin or end with a space, nor a line of a list begin with # or ;")
    path = settings_path()
    try:
        make_folder(path.parent)
        _keep_if_unusable(path)
        replace_file(path, text.getvalue().encode(), private=True)
    except OSError as error:
        raise SettingsError(f"cannot save the settings {path}: {error.strerror}") from error
    except ValueError as error:
        raise SettingsError(f"cannot replace the settings {path}: {error}") from error


def _keep_private(path: Path) -> None:
    """An editor leaves a new file open to every user of the computer."""
    if os.name == "posix" and path.stat().st_mode & stat.S_IROTH:
        try:
            path.chmod(stat.S_IRUSR | stat.S_IWUSR)
        except OSError as error:
            raise SettingsError("it holds a password, and every user may read it: use chmod o-r") from error


def _keep_if_unusable(path: Path) -> None:
    """One slip of the pen must not cost everything else that the file says."""
    try:
        load_settings()
    except SettingsError:
        replace_file(path.with_suffix(".unusable.ini"), read_file(path, 100 * LARGEST_FILE_BYTES), private=True)


def _parser() -> configparser.ConfigParser:
    return configparser.ConfigParser(interpolation=None, delimiters="=", default_section="")


def _parse(text: str) -> dict[str, dict[str, str]]:
    """Its errors give a line's number, never its text, which may be the password."""
    parser = _parser()
    try:
        parser.read_file(io.StringIO(text, newline=None))
    except configparser.MissingSectionHeaderError as error:
        raise SettingsError(f"line {error.lineno} comes before the first [section]") from None
    except configparser.ParsingError as error:
        raise SettingsError(f"line {error.errors[0][0]} is neither [section] nor name = value") from None
    except (configparser.DuplicateSectionError, configparser.DuplicateOptionError) as error:
        raise SettingsError(f"line {error.lineno} repeats an earlier section or name") from None
    sections = {section.strip().lower(): dict(parser[section]) for section in parser.sections()}
    if len(sections) < len(parser.sections()):
        raise SettingsError("a section is there twice")
    for section, values in sections.items():
        for name, value in values.items():
            if "\n" in value and name not in _LISTS:  # a swallowed `tls = yes` would bare the password
                raise RefusedValue(section, name, "the line after it is indented further, and so counts as part of it")
            if name != "password" and _QUOTED_OR_COMMENTED.search(value):  # they would become part of the value
                raise RefusedValue(section, name, "write the value with no quotes round it, and no comment after it")
    return sections


def as_typed(value: object) -> str:
    """One setting as it stands in the file."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case SecretStr():
            return value.get_secret_value()
        case tuple():
            return "".join(f"\n{item}" for item in value)
    return str(value)
