"""The plain values that cameras are described by."""

from dataclasses import dataclass, field
from enum import StrEnum

from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.sources.source import SourceError

DEFAULT_LINE = "Line1"


class CameraError(SourceError):
    """A camera cannot be used: its library is missing, it is not there, or it refuses."""


class Trigger(StrEnum):
    SOFTWARE = "software"  # a key, a pedal, a scanner or the PLC
    HARDWARE = "hardware"  # the camera's own input line
    AUTO = "auto"  # a board has arrived and is still


class Transport(StrEnum):
    """The first part of a camera's ID. All but the last are Basler's."""

    USB = "usb"
    GIGE = "gige"
    EMULATOR = "emulator"
    GENICAM = "genicam"


@dataclass(frozen=True)
class CameraInfo:
    id: str  # holds the serial number, so it stays the same on another port or address
    vendor: str
    model: str
    serial: str
    transport: Transport


@dataclass(frozen=True)
class Controls:
    """What a camera is set to, and the least and most it can be set to. None where it has no such control."""

    settings: CameraSettings = field(default_factory=CameraSettings)
    exposure_us: tuple[float, float] | None = None
    gain_db: tuple[float, float] | None = None
    white_balance: tuple[float, float] | None = None


@dataclass(frozen=True)
class CameraState:
    connected: bool = False
    fault: str | None = None  # why it is not connected; None before it is opened and after it is closed
    warning: str | None = None  # a setting that the camera could not take, or why live pictures fail
    triggers: int = 0
    missed: int = 0  # triggers for which no picture was taken or kept
    failed: int = 0  # triggers whose picture was damaged, or never came
    reconnects: int = 0
    info: CameraInfo | None = None
    controls: Controls = field(default_factory=Controls)
