"""What every source promises, whatever it reads from."""

import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np
import pytest
from genicam.gentl import Buffer

from pcb_inspector.sources import watched
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.sources.source import SourceError
from pcb_inspector.sources.watched import WatchedFolder

REDS = [np.full((64, 80, 3), (0, green, 255), np.uint8) for green in (10, 20, 30)]


@dataclass
class Rig:
    source_of_three: Callable  # with `spoiled`, the first of the three boards gives no whole picture
    missing: Callable
    pictures: list | None = None  # where the source can be told what to show


def three_files(folder, spoiled):
    for number, picture in enumerate(REDS):
        content = cv2.imencode(".png", picture)[1].tobytes()
        (folder / f"{number}.png").write_bytes(content[:60] if spoiled and number == 0 else content)
    return folder


def triggered_thrice(camera_id, spoil):
    source = CameraSource(camera_id)
    source.open()
    if spoil:
        spoil()
    for _ in range(3):
        source.trigger()
    return source


@pytest.fixture
def folder_rig(tmp_path):
    return Rig(
        lambda spoiled: FolderSource([three_files(tmp_path, spoiled)]), lambda: FolderSource([tmp_path / "no"]), REDS
    )


@pytest.fixture
def watched_rig(tmp_path, monkeypatch):
    monkeypatch.setattr(watched, "SETTLED_S", 0)
    monkeypatch.setattr(watched, "ABANDONED_S", 0)

    def watch(folder):
        return WatchedFolder(folder, seen=lambda key: False)

    return Rig(lambda spoiled: watch(three_files(tmp_path, spoiled)), lambda: watch(tmp_path / "no"), REDS)


@pytest.fixture
def basler_rig(emulator):
    emulator.serve(REDS, "BayerRG8")
    return Rig(
        lambda spoiled: triggered_thrice(emulator.id, spoiled and (lambda: emulator.fail(1))),
        lambda: CameraSource("emulator:0815-0099"),
        REDS,
    )


@pytest.fixture
def genicam_rig(viky, monkeypatch):
    def spoil():  # this producer cannot be made to fail, so its next buffer is declared incomplete
        answers = iter([False])
        monkeypatch.setattr(Buffer, "is_complete", lambda buffer: next(answers, True))

    return Rig(
        lambda spoiled: triggered_thrice("genicam:viky:0", spoiled and spoil), lambda: CameraSource("genicam:viky:9")
    )


@pytest.fixture(params=["folder", "watched", "basler", "genicam"])
def rig(request):
    threads = set(threading.enumerate())
    yield request.getfixturevalue(f"{request.param}_rig")
    assert set(threading.enumerate()) <= threads, "closing the generator must release the source"


def test_each_board_is_one_frame_of_its_own_in_order_and_red_stays_red(rig):
    source = rig.source_of_three(spoiled=False)
    with closing(source.frames()) as stream:
        frames = list(islice(stream, 3))
    assert source.total in (3, None)
    assert len({frame.source for frame in frames}) == 3
    for number, frame in enumerate(frames):
        assert frame.fault is None
        assert (frame.pixels.dtype, frame.pixels.shape[2:]) == (np.uint8, (3,))
        assert frame.pixels.flags.c_contiguous and frame.pixels.flags.writeable
        assert not np.shares_memory(frame.pixels, frames[number - 1].pixels)
        blue, _, red = frame.pixels.reshape(-1, 3).min(0)
        assert (blue, red) == (0, 255)
        assert rig.pictures is None or np.array_equal(frame.pixels, rig.pictures[number])


def test_a_failed_picture_is_a_frame_with_a_fault_and_the_rest_follow(rig):
    with closing(rig.source_of_three(spoiled=True).frames()) as stream:
        first, *rest = islice(stream, 3)
    assert first.pixels is None and first.fault
    assert [frame.fault for frame in rest] == [None, None]
    assert rig.pictures is None or np.array_equal(rest[0].pixels, rig.pictures[1])


def test_it_can_be_left_in_the_middle(rig):
    with closing(rig.source_of_three(spoiled=False).frames()) as stream:
        assert next(stream).pixels is not None


def test_it_ends_by_itself_or_when_stopped_from_another_thread(rig):
    source = rig.source_of_three(spoiled=False)
    stream = source.frames()
    assert len(list(islice(stream, 3))) == 3
    stopper = threading.Timer(0.05, source.stop if source.total is None else lambda: None)
    stopper.start()
    assert list(stream) == []
    stopper.join()


def test_a_source_that_is_not_there_says_so(rig):
    with pytest.raises(SourceError, match=r"no such|not found"):
        next(rig.missing().frames())
