"""What the doctor checks, and what a check says. It imports nothing that could be broken."""

from enum import StrEnum
from typing import NamedTuple

# Each is "module:function". The function takes the device, and yields findings.
CHECKS = {
    "runtime": "care.runtime_check:check_runtime",
    "device": "care.runtime_check:check_device",
    "teaching": "care.runtime_check:check_teaching",
    "window": "gui.probe:check_window",
    "cameras": "care.camera_check:check_cameras",
    "folder": "care.folder_check:check_folder",
    "log": "care.log_check:check_log",
}
REINSTALL = "Install PCB Inspector again. That leaves the data folder as it is."


class Level(StrEnum):
    OK = "OK"
    WARNING = "WARNING"  # the station works
    FAULT = "FAULT"


class Finding(NamedTuple):
    level: Level
    text: str
    advice: str = ""


def sound(text: str) -> Finding:
    return Finding(Level.OK, text)


def warning(text: object, advice: str) -> Finding:
    return Finding(Level.WARNING, str(text), advice)


def fault(text: object, advice: str) -> Finding:
    return Finding(Level.FAULT, str(text), advice)
