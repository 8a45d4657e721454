"""Cameras without hardware. `emulator` is pylon's own, serving a test's pictures. It opens no socket."""

import os
import shutil
import threading
from itertools import count
from pathlib import Path

import cv2
import genicam
import pytest

from harness.camera import CAMERA, serve
from harness.waiting import PATIENCE_S, wait_for
from pcb_inspector.sources.camera import basler, connection, grabber, shots, source
from pcb_inspector.sources.camera.values import Transport


class Emulator:
    """`serve` also reaches a child process, by the camera's feature file. The rest acts within this one."""

    id = CAMERA

    def __init__(self, folder):
        self.driver = None  # the one opened last
        self.plugged_in = True
        self.placed = False
        self.unplugging = threading.Lock()  # to close the device while its node executes would crash the process
        self._folders = (folder / str(number) for number in count())
        self._folder = None

    def serve(self, pictures, pixel_format="BGR8Packed"):
        """Paths or arrays of one size, from the next connection on. Each picture taken is the next, round and round."""
        self._folder = next(self._folders)
        self._folder.mkdir()
        for number, picture in enumerate(pictures):
            self._write(picture, number)
        serve(self._folder, pixel_format)

    def place(self, picture):
        """Swaps the one picture that is served for another of its size, while the camera is open."""
        self._write(picture, 0)
        self.placed = True

    def fail(self, buffers):
        """The next so many pictures arrive incomplete."""
        self.driver.write("ForceFailedBufferCount", buffers)
        self.driver._node("ForceFailedBuffer").Execute()

    def pulse(self):
        """Stands for an edge on the input line: the emulator takes a software trigger whatever its source is."""
        self.driver.fire()

    def unplug(self):
        self.plugged_in = False
        with self.unplugging:
            self.driver._node("FirePnPCallback").Execute()

    def plug_in(self):
        self.plugged_in = True

    def _write(self, picture, number):
        draft = self._folder.with_suffix(".png")
        if isinstance(picture, os.PathLike):
            shutil.copyfile(picture, draft)
        else:
            cv2.imwrite(str(draft), picture)
        draft.replace(self._folder / f"{number:04d}.png")


@pytest.fixture
def patient_cameras(monkeypatch):
    """A loaded machine must not make a camera seem late or silent."""
    monkeypatch.setattr(shots, "LATEST_S", PATIENCE_S)
    monkeypatch.setattr(connection, "TRANSFER_S", PATIENCE_S)
    monkeypatch.setattr(grabber, "SILENT_S", PATIENCE_S)
    monkeypatch.setattr(grabber, "RECONNECT_EVERY_S", 0.1)
    monkeypatch.setattr(source, "CONNECT_S", PATIENCE_S)
    monkeypatch.setattr(source, "CLOSE_S", PATIENCE_S)


@pytest.fixture
def emulator(own_data_folder, patient_cameras, tmp_path_factory, monkeypatch):
    camera = Emulator(tmp_path_factory.mktemp("emulator"))
    devices = basler._devices

    class Driver(basler.BaslerDriver):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            camera.driver = self

        def fire(self):
            if camera.placed:  # the emulator reads its files only as it starts
                camera.placed = False
                self.stop()
                self.start()
            super().fire()

        def close(self):
            with camera.unplugging:
                super().close()

    def emulated_devices(transport):
        return devices(transport) if transport is Transport.EMULATOR and camera.plugged_in else []

    monkeypatch.setenv("PYLON_CAMEMU", "1")
    monkeypatch.delenv("GENICAM_GENTL64_PATH", raising=False)
    monkeypatch.setattr(basler, "BaslerDriver", Driver)
    monkeypatch.setattr(basler, "_devices", emulated_devices)
    return camera


@pytest.fixture
def viky(patient_cameras, monkeypatch):
    """The GenTL producer in the genicam wheel, announced as a maker's installer would. It opens no socket either."""
    folder = Path(genicam.__file__).parent
    monkeypatch.setenv("GENICAM_GENTL64_PATH", str(folder))
    return folder / "viky.cti"


@pytest.fixture
def wait_until():
    return wait_for
