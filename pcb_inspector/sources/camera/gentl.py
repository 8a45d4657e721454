"""Any GenICam camera, through harvesters and its maker's GenTL producer."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from genicam import genapi, gentl
from harvesters.core import Callback, Harvester

from pcb_inspector.sources.camera.driver import BUFFERS, Grab
from pcb_inspector.sources.camera.pixels import RawPicture
from pcb_inspector.sources.camera.values import CameraError, CameraInfo, Transport

_SHORTEST_WAIT_S = 0.001  # to harvesters, no timeout means for ever
_PRESENCE_EVERY_S = 0.5

# A process can load a producer only once, and a new search would close its open cameras. So its users share it.
_harvesters: dict[Path, Any] = {}
_users: Counter[Path] = Counter()
_sharing = threading.Lock()
_quiet = logging.Logger("harvesters", logging.CRITICAL)  # it prints a traceback for each fault that we report anyway


def list_cameras(producer: Path) -> list[CameraInfo]:
    with _loaded(producer) as harvester:
        return [_describe(device, producer) for device in harvester.device_info_list]


def try_producer(producer: Path) -> None:
    """Loads and unloads one that is not in use, with no search for cameras. Raises CameraError."""
    if not producer.is_file():
        raise CameraError(f"no such GenTL producer: {producer}")
    trial = gentl.GenTLProducer.create_producer()
    try:
        trial.open(str(producer))
    except gentl.GenericException as error:
        raise CameraError(f"{producer} is not a GenTL producer that this computer can load") from error
    trial.close()


def open_camera(producer: Path, serial: str) -> "GenTLDriver | None":
    """Not on the main thread, where harvesters would take over Ctrl+C."""
    with ExitStack() as held:
        harvester = held.enter_context(_loaded(producer))
        for device in harvester.device_info_list:
            if (info := _describe(device, producer)).serial == serial:
                acquirer = harvester.create(device)
                held.callback(acquirer.destroy)
                return GenTLDriver(info, acquirer, held)
    return None


class _Flag(Callback):  # type: ignore[misc]  # harvesters has no types
    raised = False

    def emit(self, context: object = None) -> None:
        self.raised = True


class GenTLDriver:
    def __init__(self, info: CameraInfo, acquirer: Any, held: ExitStack) -> None:
        """Takes over what `held` holds."""
        self.info = info
        self._acquirer = acquirer
        self._nodes = acquirer.remote_device.node_map
        self._pixel_format = ""
        self._incomplete = _Flag()
        self._answered_at = time.monotonic()
        if "Off" in self.choices("GenDCStreamingMode"):  # plain pictures, not containers of them
            self.write("GenDCStreamingMode", "Off")
        acquirer.num_buffers = max(BUFFERS, acquirer.min_num_buffers)
        # harvesters drops an incomplete buffer, and otherwise says only that nothing came.
        acquirer.add_callback(acquirer.Events.INCOMPLETE_BUFFER, self._incomplete)
        self._held = held.pop_all()

    def read(self, name: str) -> Any:
        return self._nodes.get_node(name).value if self._can(genapi.is_readable, name) else None

    def write(self, name: str, value: Any) -> bool:
        if writable := self._can(genapi.is_writable, name):
            self._nodes.get_node(name).value = value
        return writable

    def limits(self, name: str) -> tuple[float, float]:
        return self._nodes.get_node(name).min, self._nodes.get_node(name).max

    def choices(self, name: str) -> tuple[str, ...]:
        return tuple(self._nodes.get_node(name).symbolics) if self._can(genapi.is_readable, name) else ()

    def start(self) -> None:
        self._pixel_format = self.read("PixelFormat")
        self._acquirer.start()

    def stop(self) -> None:
        self._acquirer.stop()

    def fire(self) -> None:
        self._nodes.TriggerSoftware.execute()

    def fetch(self, timeout_s: float) -> Grab | None:
        self._incomplete.raised = False
        # Raw, because harvesters' own arrays keep the padding of each row.
        buffer = self._acquirer.try_fetch(timeout=max(timeout_s, _SHORTEST_WAIT_S), is_raw=True)
        if buffer is None:
            return Grab(None, "the buffer is incomplete") if self._incomplete.raised else None
        try:
            return Grab(self._copy_of(buffer), number=_told(buffer, "frame_id"))
        finally:
            buffer.parent.queue_buffer(buffer)

    def is_present(self) -> bool:
        """GenTL has no standard word for an unplug, but a camera that is gone answers no question."""
        if time.monotonic() - self._answered_at > _PRESENCE_EVERY_S:
            try:
                self._nodes.Width.get_value(False, True)  # past the cache
            except (genapi.GenericException, gentl.GenericException):
                return False
            self._answered_at = time.monotonic()
        return True

    def close(self) -> None:
        self._held.close()

    def _can(self, access: Any, name: str) -> bool:
        return bool(self._nodes.has_node(name) and access(self._nodes.get_node(name)))

    def _copy_of(self, buffer: Any) -> RawPicture:
        """The buffer's memory is overwritten as soon as it is queued again."""
        start, end = _told(buffer, "image_offset") or 0, _told(buffer, "size_filled") or None
        width, height = _told(buffer, "width") or self.read("Width"), _told(buffer, "height") or self.read("Height")
        content = bytes(memoryview(buffer.raw_buffer)[start:end])
        return RawPicture(content, self._pixel_format, width, height, _told(buffer, "padding_x") or 0)


def _told(subject: Any, name: str) -> Any:
    """None for what this producer does not say."""
    try:
        return getattr(subject, name)
    except gentl.GenericException:
        return None


def _describe(device: Any, producer: Path) -> CameraInfo:
    told = {name: value or "" for name, value in device.property_dict.items()}
    serial = told["serial_number"] or told["id_"]
    camera_id = f"{Transport.GENICAM}:{producer.stem}:{serial}"
    return CameraInfo(camera_id, told["vendor"], told["model"], serial, Transport.GENICAM)


@contextmanager
def _loaded(producer: Path) -> Iterator[Any]:
    with _sharing:
        if not _users[producer]:
            _harvesters[producer] = _load(producer)
        _users[producer] += 1
    try:
        yield _harvesters[producer]
    finally:
        with _sharing:
            _users[producer] -= 1
            if not _users[producer]:
                _harvesters.pop(producer).reset()


def _load(producer: Path) -> Any:
    harvester = Harvester(logger=_quiet)
    harvester.add_file(str(producer))
    harvester.update()
    if not harvester.device_info_list:  # harvesters says nothing of a file that it could not load
        harvester.reset()
        try_producer(producer)
    return harvester
