"""Which cameras there are, and the way from an ID to one of them."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pcb_inspector.sources.camera.driver import Driver, cause_of
from pcb_inspector.sources.camera.values import CameraError, CameraInfo, Transport

_PRODUCERS_VARIABLE = "GENICAM_GENTL64_PATH"

_logger = logging.getLogger(__name__)


def list_cameras(
    producers: Iterable[Path] = (),
    transports: Iterable[Transport] = (),
    on_problem: Callable[[str], None] = _logger.warning,
) -> list[CameraInfo]:
    """A search for network cameras is a broadcast: call this only when a user asks.

    A library or producer that cannot be used is told to `on_problem`, and hides no other's cameras.
    """
    cameras: list[CameraInfo] = []
    problems: list[str] = []
    for transport in dict.fromkeys(transports or Transport):
        if transport is Transport.GENICAM:
            for producer in find_producers(producers):
                with _noting(problems), _vendor_errors(transport, f"{producer} could not search"):
                    from pcb_inspector.sources.camera import gentl

                    cameras += gentl.list_cameras(producer)
        else:
            with _noting(problems), _vendor_errors(transport, f"pylon could not search for {transport} cameras"):
                from pcb_inspector.sources.camera import basler

                cameras += basler.list_cameras(transport)
    for problem in dict.fromkeys(problems):
        on_problem(problem)
    return cameras


def open_camera(camera_id: str, producers: Iterable[Path] = ()) -> Driver:
    """Searches only the transport, or the producer, that the ID names. Raises CameraError."""
    transport, producer_name, serial = split_id(camera_id)
    driver: Driver | None
    with _vendor_errors(transport, f"the camera {camera_id} cannot be opened, perhaps because it is in use"):
        if transport is Transport.GENICAM:
            from pcb_inspector.sources.camera import gentl

            driver = gentl.open_camera(_producer_named(producer_name, producers), serial)
        else:
            from pcb_inspector.sources.camera import basler

            driver = basler.open_camera(transport, serial)
    if driver is None:
        hint = "set PYLON_CAMEMU=1" if transport is Transport.EMULATOR else "check its cable and power"
        raise CameraError(f"the camera {camera_id} is not found: {hint}")
    return driver


def split_id(camera_id: str) -> tuple[Transport, str, str]:
    """The transport, the producer's name if there is one, and the serial number. Raises CameraError."""
    transport, _, rest = camera_id.strip().partition(":")
    producer_name, _, serial = rest.partition(":") if transport.lower() == Transport.GENICAM else ("", "", rest)
    if transport.lower() not in tuple(Transport) or not serial:
        raise CameraError(f"{camera_id!r} is not a camera ID such as usb:40012345; `pcb-inspector cameras` lists them")
    return Transport(transport.lower()), producer_name, serial


def find_producers(chosen: Iterable[Path] = ()) -> list[Path]:
    """The chosen .cti files, then those that makers' installers announce. A folder stands for the files in it."""
    announced = [
        Path(entry.strip('" ')) for entry in os.environ.get(_PRODUCERS_VARIABLE, "").split(os.pathsep) if entry
    ]
    files: list[Path] = []
    for place in (*map(Path, chosen), *filter(Path.exists, announced)):
        files += sorted(place.glob("*.[cC][tT][iI]")) if place.is_dir() else [place]
    by_name: dict[str, Path] = {}  # an ID holds only the name, so the first of a name is the one
    for file in files:
        by_name.setdefault(file.stem.casefold(), file.parent.resolve() / file.name)
    return list(by_name.values())


def _producer_named(name: str, chosen: Iterable[Path]) -> Path:
    for producer in find_producers(chosen):
        if producer.stem.casefold() == name.casefold():
            return producer
    raise CameraError(
        f"the GenTL producer {name}.cti is not found: choose it, or add its folder to {_PRODUCERS_VARIABLE}"
    )


@contextmanager
def _vendor_errors(transport: Transport, what_failed: str) -> Iterator[None]:
    try:
        yield
    except CameraError:
        raise
    except ImportError as error:
        kind, library = ("GenICam", "harvesters") if transport is Transport.GENICAM else ("Basler", "pypylon")
        raise CameraError(f"{kind} cameras need the library {library}: pip install {library} ({error})") from error
    except Exception as error:  # each library has several roots to its errors
        raise CameraError(f"{what_failed}: {cause_of(error)}") from error


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except CameraError as error:
        problems.append(str(error))
