"""The station's settings: one INI file in the data folder, which people may edit. Any thread may call these."""

import configparser
import io
import os
import platform
import re
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from pcb_inspector.errors import InspectorError
from pcb_inspector.paths import data_folder
from pcb_inspector.store.alarms import AlarmLimits
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.files import replace_file
from pcb_inspector.store.retention import Retention

LARGEST_FILE_BYTES = 1_000_000


class SettingsError(InspectorError):
    """The settings cannot be read or saved."""


class RefusedValue(SettingsError):
    """One setting is out of range. It has no name when the fault lies in how several go together."""

    def __init__(self, section: str, name: str, cause: str) -> None:
        super().__init__(f"{f'[{section}] {name}'.strip()}: {cause}")
        self.section, self.name, self.cause = section, name, cause


def _matching(pattern: str, rule: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(rule)
        return text

    return AfterValidator(check)


def _lines(value: object) -> object:
    return [line.strip() for line in value.splitlines() if line.strip()] if isinstance(value, str) else value


Host = Annotated[str, _matching(r"[\w.:%-]*", "give a host name or an IP address alone, with no quotes or spaces")]
Port = Annotated[int, Field(ge=1, le=65535)]


class _Section(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True):
    pass


class StationSettings(_Section, frozen=True):
    id: Annotated[str, _matching(r"[^/+#\x00-\x1f]{1,64}", "give 1 to 64 characters, without /, + or #")] = Field(
        default_factory=lambda: platform.node()[:64] or "station"
    )
    producers: Annotated[tuple[Path, ...], BeforeValidator(_lines)] = ()  # GenTL .cti files


class PlcSettings(_Section, frozen=True):
    enabled: bool = False
    address: Host = ""  # of this computer, on the PLC's network
    port: Port = 502
    timeout_s: float = Field(2.0, ge=0.1, le=600)  # a PLC that is silent for longer counts as gone

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.enabled and not self.address:
            raise ValueError("address is missing: give this computer's address on the PLC's network")
        return self


class MesSettings(_Section, frozen=True):
    enabled: bool = False
    host: Host = ""
    port: Port | None = None  # None is MQTT's own: 8883 with TLS, else 1883
    protocol: Literal["5", "3.1.1"] = "5"
    topic: Annotated[str, _matching(r"[^$+#\x00-\x1f][^+#\x00-\x1f]{0,999}", "give a topic without + or #")] = (
        "pcb-inspector/{station}/results"
    )
    username: str = ""
    password: SecretStr = SecretStr("")
    tls: bool = False
    ca_file: Path | None = None  # None trusts the system's authorities
    certificate_file: Path | None = None  # these two identify the station, where the broker asks for that
    key_file: Path | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.enabled and not self.host:
            raise ValueError("host is missing: give the broker's name or address")
        if self.password and not self.username:
            raise ValueError("a password needs a username")
        if self.key_file and not self.certificate_file:
            raise ValueError("a key file needs a certificate file")
        if (self.ca_file or self.certificate_file) and not self.tls:  # whoever names one expects encryption
            raise ValueError("a certificate is given, but TLS is off")
        return self


class RecipeRule(_Section, frozen=True):
    """A code that fits the pattern selects the recipe."""

    pattern: str = Field(min_length=1)
    recipe: str = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_line(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        pattern, arrow, recipe = (part.strip() for part in value.partition("->"))
        if not (pattern and arrow and recipe):
            raise ValueError(f"write each rule as PATTERN -> RECIPE, not {value!r}")
        return {"pattern": pattern, "recipe": recipe}

    def __str__(self) -> str:
        return f"{self.pattern} -> {self.recipe}"


class CodeSettings(_Section, frozen=True):
    enabled: bool = False  # read Data Matrix and QR codes on the boards
    serial_pattern: str = "*"  # tells the serial number from other codes
    serial_required: bool = False  # in production, a board without one is an ERROR
    recipes: Annotated[tuple[RecipeRule, ...], BeforeValidator(_lines)] = ()


def _as_value_error(value: object, build: ValidatorFunctionWrapHandler) -> object:
    """For the sections that are the log's own values, which check themselves."""
    try:
        return build(value)
    except RecordError as error:
        raise ValueError(error) from None


class Settings(_Section, frozen=True):
    station: StationSettings = Field(default_factory=StationSettings)
    plc: PlcSettings = PlcSettings()
    mes: MesSettings = MesSettings()
    codes: CodeSettings = CodeSettings()
    evidence: Annotated[Retention, WrapValidator(_as_value_error)] = Retention()
    alarms: Annotated[AlarmLimits, WrapValidator(_as_value_error)] = AlarmLimits()


def settings_path() -> Path:
    return data_folder() / "settings.ini"


def load_settings() -> Settings:
    """The defaults when there is no file. They open no connection."""
    path = settings_path()
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE_BYTES + 1)
        if len(content) > LARGEST_FILE_BYTES:
            raise SettingsError("the file is larger than 1 MB")
        settings = settings_from(_parse(content.decode("utf-8-sig")))
        if settings.mes.password:
            _keep_private(path)
        return settings
    except FileNotFoundError:
        return Settings()
    except OSError as error:
        raise SettingsError(f"cannot read the settings {path}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise SettingsError(f"cannot read the settings {path}: save the file as UTF-8") from None
    except SettingsError as error:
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
        cause = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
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
        path.parent.mkdir(parents=True, exist_ok=True)
        _keep_if_unusable(path)
        replace_file(path, text.getvalue().encode(), private=True)
    except OSError as error:
        raise SettingsError(f"cannot save the settings {path}: {error.strerror}") from error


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
        replace_file(path.with_suffix(".unusable.ini"), path.read_bytes(), private=True)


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
