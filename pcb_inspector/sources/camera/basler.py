"""Basler cameras, through pypylon."""

import re
from pathlib import Path
from typing import Any

from pypylon import genicam, pylon

from pcb_inspector.paths import data_folder
from pcb_inspector.reading.files import MB, read_text
from pcb_inspector.sources.camera.driver import BUFFERS, HEARTBEAT_MS, Grab, cause_of
from pcb_inspector.sources.camera.pixels import RawPicture
from pcb_inspector.sources.camera.values import CameraError, CameraInfo, Transport

_DEVICE_CLASSES = {Transport.USB: "BaslerUsb", Transport.GIGE: "BaslerGigE", Transport.EMULATOR: "BaslerCamEmu"}
_TRIGGER_READY_MS = 1000
_LARGEST_FEATURE_BYTES = 5 * MB
_NO_BLOCK_ID = 2**64 - 1  # pylon's mark for a picture whose number is not known


def list_cameras(transport: Transport) -> list[CameraInfo]:
    return [_describe(device, transport) for device in _devices(transport)]


def open_camera(transport: Transport, serial: str) -> "BaslerDriver | None":
    device = next((device for device in _devices(transport) if device.GetSerialNumber() == serial), None)
    return None if device is None else BaslerDriver(device, transport)


def feature_file(serial: str) -> Path:
    """Saved from pylon Viewer, it sets what a recipe does not: pixel format, area, the input line's filter."""
    return data_folder() / "cameras" / f"{serial}.pfs"


class BaslerDriver:
    def __init__(self, device: Any, transport: Transport) -> None:
        self.info = _describe(device, transport)
        self._pixel_format = ""
        self._camera = pylon.InstantCamera(pylon.TlFactory.GetInstance().CreateDevice(device))
        try:
            self._camera.Open()
            self._camera.MaxNumBuffer.Value = BUFFERS
            if transport is Transport.GIGE:
                self._camera.GetTLNodeMap().GetNode("HeartbeatTimeout").TrySetValue(HEARTBEAT_MS)
            self._load_features()
        except BaseException:
            self.close()
            raise

    def read(self, name: str) -> Any:
        return node.Value if (node := self._node(name)).IsReadable() else None

    def write(self, name: str, value: Any) -> bool:
        if writable := bool((node := self._node(name)).IsWritable()):
            node.Value = value
        return writable

    def limits(self, name: str) -> tuple[float, float]:
        return self._node(name).Min, self._node(name).Max

    def choices(self, name: str) -> tuple[str, ...]:
        return tuple(node.Symbolics) if (node := self._node(name)).IsReadable() else ()

    def start(self) -> None:
        self._pixel_format = self.read("PixelFormat")
        self._camera.StartGrabbing(pylon.GrabStrategy_OneByOne)

    def stop(self) -> None:
        self._camera.StopGrabbing()

    def fire(self) -> None:
        if self._camera.CanWaitForFrameTriggerReady():
            self._camera.WaitForFrameTriggerReady(_TRIGGER_READY_MS, pylon.TimeoutHandling_Return)
        self._camera.ExecuteSoftwareTrigger()

    def fetch(self, timeout_s: float) -> Grab | None:
        result = self._camera.RetrieveResult(round(timeout_s * 1000), pylon.TimeoutHandling_Return)
        if not result.IsValid():
            return None
        with result:
            number = None if result.BlockID == _NO_BLOCK_ID else result.BlockID
            if not result.GrabSucceeded():  # it has pixels all the same, in part those of an earlier picture
                return Grab(None, result.GetErrorDescription(), number)
            content = bytes(result.GetImageMemoryView())
            picture = RawPicture(content, self._pixel_format, result.Width, result.Height, result.PaddingX)
            return Grab(picture, number=number)

    def is_present(self) -> bool:
        # Polled, since an event handler that is garbage-collected while registered crashes the process.
        return not self._camera.IsCameraDeviceRemoved()

    def close(self) -> None:
        self._camera.DestroyDevice()

    def _node(self, name: str) -> Any:
        return self._camera.GetNodeMap().GetNode(name)

    def _load_features(self) -> None:
        file = feature_file(self.info.serial)
        if not file.exists():
            return
        try:
            features = read_text(file, _LARGEST_FEATURE_BYTES)
            if not features.strip():  # pylon would load nothing, and say nothing
                raise ValueError("it is empty")
            if re.search(r"^[^#\n]*%", features, re.MULTILINE):  # pylon formats its errors with them, and crashes
                raise ValueError("a name or value has a % in it")
            # It also skips a last line that has no line break, and takes spaces at the end for part of a value.
            features = "".join(f"{line.rstrip(' ')}\n" for line in features.splitlines())
            pylon.FeaturePersistence.LoadFromString(features, self._camera.GetNodeMap(), True)
        except (OSError, ValueError, genicam.GenericException) as error:
            raise CameraError(f"the feature file {file} cannot be loaded: {cause_of(error)}") from error


def _devices(transport: Transport) -> list[Any]:
    """Asks this transport alone: a search for network cameras is a broadcast."""
    wanted = pylon.DeviceInfo()
    wanted.SetDeviceClass(_DEVICE_CLASSES[transport])
    return list(pylon.TlFactory.GetInstance().EnumerateDevices([wanted]))


def _describe(device: Any, transport: Transport) -> CameraInfo:
    serial = device.GetSerialNumber()
    return CameraInfo(f"{transport}:{serial}", device.GetVendorName(), device.GetModelName(), serial, transport)
