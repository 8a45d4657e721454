"""Asks for the station's PIN, before a command changes a recipe."""

import os
import sys
from getpass import getpass

from pcb_inspector.store.pin import PinError, check_pin, pin_is_set


def require_pin() -> str:
    """Returns the PIN, or nothing when none is set. Raises PinError when it is wrong."""
    if not pin_is_set():
        return ""
    pin = typed("PIN", "PCB_INSPECTOR_PIN")
    check_pin(pin)
    return pin


def typed(what: str, variable: str) -> str:
    """From the environment, or else the terminal. An option would show it to everyone who lists the processes."""
    if variable in os.environ:
        return os.environ[variable]
    if not sys.stdin.isatty():
        raise PinError(f"the {what} is needed: run this in a terminal, or set {variable}")
    try:
        return getpass(f"Enter the {what}: ")
    except EOFError:
        raise PinError(f"the {what} is needed") from None
