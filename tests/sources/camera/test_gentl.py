"""harvesters on the real viky.cti: a ball that bounces on white, red, green or blue by the device."""

import signal

import numpy as np
import pytest
from genicam import genapi

from pcb_inspector.sources.camera import gentl
from pcb_inspector.sources.camera.finding import list_cameras
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.camera.values import CameraError, Transport, Trigger


def colours(frame):
    return set(map(tuple, frame.pixels[::4, ::4].reshape(-1, 3).tolist()))


def taken(camera):
    camera.trigger()
    camera.stop()
    (frame,) = camera.frames()
    return frame


def test_each_device_is_listed_and_grabs_in_its_own_colour(viky):
    on_interrupt = signal.getsignal(signal.SIGINT)
    cameras = list_cameras(transports=[Transport.GENICAM])
    assert [camera.id for camera in cameras] == [f"genicam:viky:{serial}" for serial in range(3)]
    for info, ball in zip(cameras, [(0, 0, 255), (0, 255, 0), (255, 0, 0)], strict=True):
        with CameraSource(info.id) as camera:
            frame = taken(camera)
        assert frame.pixels.shape == (400, 400, 3)
        assert colours(frame) == {ball, (255, 255, 255)}
    assert signal.getsignal(signal.SIGINT) is on_interrupt


def test_a_chosen_file_needs_no_variable_and_a_search_spares_an_open_camera(viky, monkeypatch):
    monkeypatch.delenv("GENICAM_GENTL64_PATH")
    with pytest.raises(CameraError, match=r"viky\.cti is not found"):
        CameraSource("genicam:viky:0").open()
    with CameraSource("genicam:viky:0", producers=[viky]) as camera:
        assert len(list_cameras([viky, viky.parent], [Transport.GENICAM])) == 3
        with pytest.raises(CameraError, match="in use"):
            CameraSource("genicam:viky:0", producers=[viky]).open()
        assert taken(camera).fault is None


def test_a_camera_without_triggers_runs_only_while_a_picture_is_taken(viky):
    with CameraSource("genicam:viky:0") as camera:
        frames = camera.frames()
        camera.trigger()
        assert next(frames).fault is None
        (acquirer,) = gentl._harvesters[viky.resolve()]._ias
        assert not acquirer.is_acquiring()
    with pytest.raises(CameraError, match="no trigger input Line1; it has none"):
        CameraSource("genicam:viky:0", Trigger.HARDWARE).open()


def test_mono_is_grabbed(viky, monkeypatch):
    start = gentl.GenTLDriver.start
    monkeypatch.setattr(
        gentl.GenTLDriver, "start", lambda driver: (driver.write("PixelFormat", "Mono8"), start(driver))
    )
    with CameraSource("genicam:viky:0") as camera:
        frame = taken(camera)
    assert np.ptp(frame.pixels, axis=2).max() == 0 and len(colours(frame)) == 2


def test_a_camera_that_stops_answering_is_a_fault_and_comes_back(viky, monkeypatch, wait_until):
    def no_answer(*_):
        raise genapi.TimeoutException("no answer")

    monkeypatch.setattr(gentl, "_PRESENCE_EVERY_S", 0)
    with CameraSource("genicam:viky:0") as camera:
        with monkeypatch.context() as unplugged:
            unplugged.setattr(genapi.IInteger, "get_value", no_answer)
            wait_until(lambda: camera.state.fault)
        wait_until(lambda: camera.state.connected and camera.state.reconnects)
        assert taken(camera).fault is None


def test_a_bad_producer_is_named_and_hides_no_other(viky, tmp_path):
    (tmp_path / "text.CTI").write_text("not a library")
    problems = []
    assert len(list_cameras([tmp_path, tmp_path / "gone.cti"], [Transport.GENICAM], problems.append)) == 3
    assert problems == [
        f"{tmp_path / 'text.CTI'} is not a GenTL producer that this computer can load",
        f"no such GenTL producer: {tmp_path / 'gone.cti'}",
    ]
