"""Triggers, faults and settings, on pylon's emulator. What it cannot do by itself is done to its driver."""

import logging
import threading
from contextlib import closing
from dataclasses import replace
from itertools import islice
from unittest.mock import MagicMock

import numpy as np
import pytest

from harness.camera import SERIAL
from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.sources.camera import arrival, basler, connection, grabber, shots, source
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.camera.values import CameraError, Trigger

NUMBERED = [np.full((64, 64), 10 * number, np.uint8) for number in range(8)]


def shown(frame):
    """The number of the served picture, or the fault."""
    return frame.fault or frame.pixels[0, 0, 0] // 10


def taken(camera, frames):
    camera.trigger()
    return next(frames)


@pytest.fixture
def opened(emulator):
    """Opens the emulator on the numbered pictures, and gives the source with its frames."""
    emulator.serve(NUMBERED, "Mono8")
    cameras = []

    def open_it(*arguments, **options):
        cameras.append(camera := CameraSource(emulator.id, *arguments, **options))
        camera.open()
        return camera, camera.frames()

    yield open_it
    for camera in cameras:
        camera.close()


@pytest.fixture
def hang(emulator, monkeypatch):
    """Makes the library stick in its next fetch, until the test ends or sets `released`."""
    stuck, released = threading.Event(), threading.Event()

    def hang():
        fetch = emulator.driver.fetch
        emulator.driver.fetch = lambda timeout_s: (stuck.set(), released.wait(), fetch(timeout_s))[2]
        return stuck, released

    yield hang
    released.set()


def test_each_trigger_keeps_its_number_and_serial_and_stop_loses_none(opened):
    camera, frames = opened()
    assert [camera.trigger(serial) for serial in ("A", None, "C")] == [1, 2, 3]
    camera.stop()
    assert camera.trigger("too late") is None
    assert [(shown(frame), frame.serial, frame.source[-2:]) for frame in frames] == [
        (0, "A", "#1"),
        (1, None, "#2"),
        (2, "C", "#3"),
    ]
    assert not camera.state.connected and camera.state.fault is None


def test_a_picture_that_nobody_asked_for_is_not_the_next_triggers(opened, emulator, wait_until):
    camera, frames = opened()
    assert shown(taken(camera, frames)) == 0
    emulator.pulse()
    wait_until(lambda: emulator.driver._camera.NumReadyBuffers.Value)  # picture 1
    assert shown(taken(camera, frames)) in (0, 2)  # a restart may begin the round again


def test_a_late_picture_fails_and_is_not_the_next_triggers(opened, emulator, monkeypatch):
    camera, frames = opened()
    with monkeypatch.context() as slow:
        slow.setattr(connection, "TRANSFER_S", 0.05)
        slow.setattr(emulator.driver, "fetch", lambda timeout_s: None)
        assert shown(taken(camera, frames)) == "the picture failed: it did not arrive in time"
    assert emulator.driver._camera.NumReadyBuffers.Value == 0
    assert taken(camera, frames).fault is None


def test_a_short_picture_is_counted_and_logged_as_failed(opened, emulator, caplog):
    camera, frames = opened()
    fetch = emulator.driver.fetch

    def cut_short(timeout_s):
        grab = fetch(timeout_s)
        return grab and replace(grab, picture=replace(grab.picture, content=grab.picture.content[:-1]))

    emulator.driver.fetch = cut_short
    with caplog.at_level(logging.INFO):
        assert "only a part" in taken(camera, frames).fault
    assert (camera.state.failed, camera.state.missed) == (1, 0)
    assert "#1: the picture failed" in caplog.text


def test_pictures_beyond_the_memory_budget_are_missed_and_overwrite_none(opened, monkeypatch, wait_until):
    monkeypatch.setattr(shots, "WAITING_BYTES", 2 * NUMBERED[0].size)
    camera, frames = opened()
    for _ in range(4):
        camera.trigger()
    wait_until(lambda: camera.state.missed == 2)
    too_fast = "the trigger was missed: boards came faster than they were inspected"
    assert list(map(shown, islice(frames, 4))) == [0, 1, too_fast, too_fast]
    assert shown(taken(camera, frames)) == 4


def test_a_camera_that_hangs_is_a_fault_answers_every_trigger_and_stops(opened, hang, monkeypatch, wait_until):
    camera, frames = opened()
    stuck, released = hang()
    camera.trigger()
    wait_until(stuck.is_set)
    monkeypatch.setattr(shots, "LATEST_S", 0.05)
    camera.trigger()
    with monkeypatch.context() as impatient:
        impatient.setattr(grabber, "SILENT_S", 0.05)
        impatient.setattr(source, "CLOSE_S", 0.05)
        wait_until(lambda: camera.state.fault)
        assert not camera.state.connected
        camera.trigger()
        camera.stop()
        assert list(map(shown, frames)) == [
            "the picture failed: it did not arrive in time",
            "the trigger was missed: the camera was not ready in time",
            f"the trigger was missed: the camera {camera.camera_id} does not answer",
        ]
    released.set()


def test_the_limits_show_an_unplug_within_five_seconds():
    assert max(grabber.SILENT_S, basler.HEARTBEAT_MS / 1000 + connection.SLICE_S) < 5


def test_an_idle_camera_shows_an_unplug_and_comes_back_with_its_settings(opened, emulator, wait_until):
    camera, frames = opened(settings=CameraSettings(exposure_us=2000))
    camera.apply(CameraSettings(exposure_us=3000, gain_db=6))
    assert taken(camera, frames).fault is None
    assert emulator.driver.read("ExposureTime") == 3000
    emulator.unplug()
    wait_until(lambda: camera.state.fault)
    assert not camera.state.connected and camera.preview() is None
    assert "missed" in taken(camera, frames).fault
    emulator.plug_in()
    wait_until(lambda: camera.state.connected)
    assert (emulator.driver.read("ExposureTime"), emulator.driver.read("Gain")) == pytest.approx((3000, 6), abs=0.1)
    assert taken(camera, frames).fault is None
    assert (camera.state.reconnects, camera.state.fault) == (1, None)


def test_a_setting_that_is_taken_back_or_closed_gives_the_camera_its_own_value(opened, emulator):
    camera, frames = opened()
    own = camera.state.controls.settings
    for settings, exposure_us in (
        (CameraSettings(exposure_us=3000), 3000),
        (CameraSettings(gain_db=6), own.exposure_us),
    ):
        camera.apply(settings)
        taken(camera, frames)
        assert emulator.driver.read("ExposureTime") == exposure_us
    close, gains = emulator.driver.close, []
    emulator.driver.close = lambda: (gains.append(emulator.driver.read("Gain")), close())
    camera.close()
    assert gains == [own.gain_db]


def test_a_picture_that_arrives_as_the_camera_vanishes_is_not_used(opened, emulator):
    camera, frames = opened()
    fetch = emulator.driver.fetch

    def fetch_and_vanish(timeout_s):
        if grab := fetch(timeout_s):
            emulator.unplug()
        return grab

    emulator.driver.fetch = fetch_and_vanish
    assert "disconnected: it was unplugged" in taken(camera, frames).fault


def test_it_reconnects_to_its_own_serial_number_only(emulator, monkeypatch, wait_until):
    monkeypatch.setenv("PYLON_CAMEMU", "2")
    devices = basler._devices
    with CameraSource("emulator:0815-0001") as camera:
        monkeypatch.setattr(basler, "_devices", lambda transport: devices(transport)[:1])
        emulator.unplug()
        emulator.plug_in()
        wait_until(lambda: "not found" in (camera.state.fault or ""))
        monkeypatch.setattr(basler, "_devices", devices)
        wait_until(lambda: camera.state.connected)
        assert emulator.driver.info.serial == "0815-0001"


def test_stop_ends_a_wait_for_an_unplugged_camera(opened, emulator, wait_until):
    camera, frames = opened()
    emulator.unplug()
    wait_until(lambda: camera.state.fault)
    camera.stop()
    assert list(frames) == []


def test_settings_that_the_camera_cannot_take_are_named(opened):
    camera, _ = opened(settings=CameraSettings(gain_db=99, white_balance=(1.2, 1, 1.5)))
    assert (
        camera.state.warning == "the camera's gain is 48, as it cannot be 99; the camera's white balance cannot be set"
    )


def test_each_pulse_on_the_line_is_a_frame_and_a_lost_one_is_missed(opened, emulator, wait_until):
    camera, frames = opened(Trigger.HARDWARE, line="Line2")
    assert (emulator.driver.read("TriggerSource"), emulator.driver.read("TriggerMode")) == ("Line2", "On")
    fetch, lost = emulator.driver.fetch, []

    def lose_the_second(timeout_s):
        grab = fetch(timeout_s)
        return lost.append(grab) if grab and grab.number == 1 else grab

    emulator.pulse()
    assert shown(next(frames)) == 0
    fetching = threading.Event()
    emulator.driver.fetch = lambda timeout_s: (fetching.set(), lose_the_second(timeout_s))[1]
    wait_until(fetching.is_set)
    emulator.pulse()
    wait_until(lambda: lost)
    emulator.pulse()
    assert list(map(shown, islice(frames, 2))) == [
        "the trigger was missed: its picture was lost on the way from the camera",
        2,
    ]
    assert "input line alone" in taken(camera, frames).fault
    assert (camera.state.triggers, camera.state.missed) == (4, 2)


@pytest.mark.parametrize(
    ("numbers", "lost"),
    [
        ([7, 8, 11], [0, 0, 2]),
        ([65535, 1, 3], [0, 0, 1]),
        ([0, 0, 0], [0, 0, 0]),
        ([4, None, 6], [0, 0, 0]),
        ([900, 1], [0, 0]),
    ],
)
def test_lost_pictures_are_counted_as_cameras_number_them(emulator, numbers, lost):
    with closing(basler.open_camera(basler.Transport.EMULATOR, SERIAL)) as driver:
        listening = connection.Connection(driver, "Line1", CameraSettings())
        grabs = (basler.Grab(None, number=number) for number in numbers)
        driver.fetch = lambda timeout_s: next(grabs)
        assert [listening.listen()[0] for _ in numbers] == lost


def test_pylons_mark_for_an_unknown_number_is_no_number(emulator):
    with (
        closing(basler.open_camera(basler.Transport.EMULATOR, SERIAL)) as driver,
        pytest.MonkeyPatch.context() as patch,
    ):
        failed = MagicMock(BlockID=2**64 - 1, GrabSucceeded=lambda: False)
        patch.setattr(driver, "_camera", MagicMock(RetrieveResult=lambda *_: failed))
        assert driver.fetch(0).number is None


def test_a_line_that_the_camera_lacks_is_refused(opened):
    with pytest.raises(CameraError, match="no trigger input Line9; it has Line1, Line2, Line3"):
        opened(Trigger.HARDWARE, line="Line9")


def test_the_automatic_trigger_takes_each_board_once(emulator, monkeypatch, wait_until):
    monkeypatch.setattr(arrival, "STILL_S", 0)
    monkeypatch.setattr(grabber, "_LIVE_EVERY_S", 0)
    empty = np.full((96, 96), 150, np.uint8)
    boards = [
        np.kron(np.random.default_rng(n).integers(0, 255, (12, 12), np.uint8), np.ones((8, 8), np.uint8))
        for n in (1, 2)
    ]
    sliding_in = np.hstack([boards[0][:, 48:], empty[:, 48:]])
    emulator.serve([*[empty] * 4, sliding_in, *[boards[0]] * 9, *[empty] * 4, *[boards[1]] * 9], "Mono8")
    with closing(CameraSource(emulator.id, Trigger.AUTO).frames()) as frames:
        for frame, board in zip(frames, boards * 2, strict=False):
            assert np.array_equal(frame.pixels[..., 0], board)


@pytest.mark.parametrize("outage", ["unplugged", "failed buffers"])
def test_the_automatic_trigger_takes_what_lies_there_after_an_outage(emulator, monkeypatch, wait_until, outage):
    monkeypatch.setattr(arrival, "SWAP_S", 0)
    emulator.serve([np.random.default_rng(0).integers(0, 255, (96, 96), np.uint8)], "Mono8")
    with CameraSource(emulator.id, Trigger.AUTO) as camera:
        wait_until(lambda: camera.state.triggers == 1)
        if outage == "unplugged":
            emulator.unplug()
            emulator.plug_in()
        else:
            emulator.fail(2)
        assert [frame.fault for frame in islice(camera.frames(), 2)] == [None, None]


def test_live_pictures_are_taken_only_on_request_and_are_no_triggers(opened, emulator, wait_until):
    camera, frames = opened()
    assert shown(taken(camera, frames)) == 0
    wait_until(lambda: (picture := camera.preview()) is not None and picture[0, 0, 0] == 20)
    emulator.fail(1000)
    wait_until(lambda: camera.preview() is None and "no live picture" in (camera.state.warning or ""))
    assert (camera.state.triggers, camera.state.failed) == (1, 0)


def test_a_feature_file_loads_as_windows_saves_it_and_a_broken_one_is_named(opened):
    file = basler.feature_file(SERIAL)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b" \r\n"))
    camera, frames = opened()
    assert taken(camera, frames).pixels.shape == (64, 64, 3)
    camera.close()
    for broken in ("PixelFormat\tSepia", "PixelFormat\t%s%s%s", ""):
        file.write_text(broken)
        with pytest.raises(CameraError, match=rf"feature file .*{SERIAL}\.pfs cannot be loaded"):
            opened()
