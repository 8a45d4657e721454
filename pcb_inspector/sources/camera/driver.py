"""What each vendor's library must offer. Everything else about cameras is written once, on top of this."""

from dataclasses import dataclass
from typing import Any, Protocol

from pcb_inspector.sources.camera.pixels import RawPicture
from pcb_inspector.sources.camera.values import CameraInfo

BUFFERS = 4  # each is copied and handed back at once, so a few are enough
HEARTBEAT_MS = 2000  # a network camera that is silent for this long counts as unplugged


@dataclass(frozen=True)
class Grab:
    """One buffer that came from the camera: a picture, or what is wrong with it."""

    picture: RawPicture | None
    fault: str = ""
    number: int | None = None  # as the camera counts its pictures, where it says


class Features(Protocol):
    """A camera's features, by their standard GenICam names."""

    def read(self, name: str) -> Any:
        """None when the camera has no such feature."""

    def write(self, name: str, value: Any) -> bool:
        """False when the camera has no such feature, or has locked it."""

    def limits(self, name: str) -> tuple[float, float]:
        """Of a number that can be read."""

    def choices(self, name: str) -> tuple[str, ...]:
        """Of an enumeration; none when the camera has no such feature."""


class Driver(Features, Protocol):
    """One open camera, used by one thread. Once the camera is gone, any call may raise its library's own errors."""

    info: CameraInfo

    def start(self) -> None: ...

    def stop(self) -> None:
        """Also drops every picture that has not been fetched."""

    def fire(self) -> None:
        """The software trigger."""

    def fetch(self, timeout_s: float) -> Grab | None:
        """The oldest buffer, or None if none came in time."""

    def is_present(self) -> bool: ...

    def close(self) -> None: ...


def cause_of(error: Exception) -> str:
    """GenICam's errors end with a place in the vendor's source code, which tells a user nothing."""
    return str(error).split(" : ")[0].strip().rstrip(".") or type(error).__name__
