"""The station's optional PIN. It keeps operators from changes; it does not stop whoever may write the data folder."""

import hashlib
import hmac
import secrets
import unicodedata
from pathlib import Path

from pydantic import BaseModel, Field

from pcb_inspector.errors import InspectorError
from pcb_inspector.paths import as_text, data_folder
from pcb_inspector.reading.files import MB, read_text
from pcb_inspector.store.files import make_folder, replace_file

SHORTEST_PIN, LONGEST_PIN = 4, 64


class PinError(InspectorError):
    """The PIN is wrong or unfit, or its file cannot be used."""


class _Hashed(BaseModel, frozen=True):
    salt: str = Field(pattern="^[0-9a-f]{32}$")
    scrypt: str = Field(pattern="^[0-9a-f]{128}$")


def pin_is_set() -> bool:
    return _path().exists()


def pin_matches(pin: str) -> bool:
    """True also when no PIN is set. A damaged file unlocks nothing."""
    try:
        kept = _Hashed.model_validate_json(read_text(_path(), MB))
    except FileNotFoundError:
        return True
    except (OSError, ValueError) as error:
        raise PinError(f"the PIN's file {_path()} cannot be read: delete it, then set a new PIN") from error
    return hmac.compare_digest(_hash(pin, kept.salt), kept.scrypt)


def check_pin(pin: str) -> None:
    if not pin_matches(pin):
        raise PinError("the PIN is wrong")


def set_pin(new: str | None, *, current: str = "") -> None:
    """None removes the PIN."""
    check_pin(current)
    if new is not None and not SHORTEST_PIN <= len(new.strip()) <= LONGEST_PIN:
        raise PinError(f"a PIN has from {SHORTEST_PIN} to {LONGEST_PIN} characters")
    try:
        if new is None:
            _path().unlink(missing_ok=True)
        else:
            salt = secrets.token_hex(16)
            make_folder(data_folder())
            replace_file(_path(), _Hashed(salt=salt, scrypt=_hash(new, salt)).model_dump_json().encode())
    except OSError as error:
        raise PinError(f"cannot write {_path()}: {error.strerror or error}") from error


def _hash(pin: str, salt: str) -> str:
    typed = unicodedata.normalize("NFKC", as_text(pin).strip())  # an input method may give full-width digits
    return hashlib.scrypt(typed.encode(), salt=bytes.fromhex(salt), n=2**14, r=8, p=1).hex()


def _path() -> Path:
    return data_folder() / "pin.json"
