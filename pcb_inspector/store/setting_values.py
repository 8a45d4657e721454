"""What can be set, by section, with its limits and defaults."""

import platform
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    SecretStr,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from pcb_inspector.store.alarms import AlarmLimits
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.retention import Retention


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
    timeout_s: float = Field(default=2.0, ge=0.1, le=600)  # a PLC that is silent for longer counts as gone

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
