import os
import shutil

import cv2
import numpy as np
import pytest

from pcb_inspector.sources import watched
from pcb_inspector.sources.watched import WatchedFolder


def encoded(seed=0, suffix=".png"):
    return cv2.imencode(suffix, np.random.default_rng(seed).integers(0, 255, (24, 32, 3), np.uint8))[1].tobytes()


class Watcher:
    """Watches look by look, with a clock and a log of its own."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.log, self.now_s = folder, set(), 0.0
        monkeypatch.setattr(watched, "time", self)
        self.restart()

    def monotonic(self):
        return self.now_s

    def restart(self):
        self.source = WatchedFolder(self.folder, self.log.__contains__)

    def during(self, seconds):
        """The frames of so many seconds."""
        end_s, stopped = self.now_s + seconds, self.source._stopped

        def wait(timeout_s):
            self.now_s += timeout_s
            if self.now_s >= end_s:
                self.source.stop()

        stopped.clear()
        stopped.wait = wait
        frames = list(self.source.frames())
        self.log.update(frame.key for frame in frames)
        return frames

    def names(self, seconds=2):
        return [os.path.relpath(frame.source, self.folder) for frame in self.during(seconds)]


@pytest.fixture
def watcher(tmp_path, monkeypatch):
    (tmp_path / "drop").mkdir()
    return Watcher(tmp_path / "drop", monkeypatch)


def test_each_file_comes_once_oldest_first_also_across_a_restart(watcher):
    (watcher.folder / "lot").mkdir()
    for age, name in enumerate(["a.png", "lot/b.PNG", "c.png"]):
        (watcher.folder / name).write_bytes(encoded())  # like boards may give equal files
        os.utime(watcher.folder / name, (1000 - age, 1000 - age))
    assert watcher.names() == ["c.png", "lot/b.PNG", "a.png"]
    assert watcher.names() == []
    (watcher.folder / "while it was down.png").write_bytes(encoded())
    watcher.restart()
    assert watcher.names() == ["while it was down.png"]


def test_a_frame_that_never_reached_the_log_comes_again(watcher):
    (watcher.folder / "a.png").write_bytes(encoded())
    assert watcher.names() == ["a.png"]
    watcher.log.clear()
    watcher.restart()
    assert watcher.names() == ["a.png"]


def test_a_name_that_is_written_again_is_another_board(watcher):
    for seed in range(2):
        (watcher.folder / "latest.bmp").write_bytes(encoded(seed, ".bmp"))
        os.utime(watcher.folder / "latest.bmp", (seed, seed))
        assert watcher.names() == ["latest.bmp"]


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".bmp", ".tif"])
def test_a_file_is_not_read_before_it_is_whole_wherever_its_writer_pauses(watcher, suffix):
    content, file = encoded(0, suffix), watcher.folder / f"slow{suffix}"
    for length in [0, 1, 20, 200, len(content) // 2, len(content) - 40, len(content) - 12, len(content) - 2]:
        file.write_bytes(content[:length])
        assert watcher.names() == [], length
    file.write_bytes(content)
    assert [frame.fault for frame in watcher.during(60)] == [None]


def test_a_file_that_keeps_changing_waits(watcher):
    for seed in range(5):
        (watcher.folder / "filled in place.bmp").write_bytes(encoded(seed, ".bmp"))
        os.utime(watcher.folder / "filled in place.bmp", (seed, seed))
        assert watcher.names(0.3) == []
    assert len(watcher.names()) == 1


def test_an_abandoned_file_holds_up_no_other_and_ends_as_one_fault(watcher):
    (watcher.folder / "1.png").write_bytes(encoded()[:100])
    (watcher.folder / "2.png").write_bytes(encoded())
    assert watcher.names() == ["2.png"]
    assert [frame.fault for frame in watcher.during(90)] == ["the file is cut short or damaged"]


def serials_after(watcher, *steps):
    """Each step lies between two looks. In it, a capital is a scan, and a small letter is a file that appears."""
    frames = []
    for step in steps:
        for event in step:
            if event.isupper():
                watcher.source.scan(event)
            else:
                (watcher.folder / f"{event}.png").write_bytes(encoded())
        frames += watcher.during(0.1)
    return {frame.source[-5]: frame.serial for frame in frames + watcher.during(2)}


@pytest.mark.parametrize(
    ("steps", "serials"),
    [
        (["A", "a", "B", "b"], {"a": "A", "b": "B"}),  # though the first file is still settling at the second scan
        (["a", "Bb"], {"a": None, "b": "B"}),
        (["X", "A", "a"], {"a": "A"}),
        (["A", "aB", "bC", "c", "D", "d"], {"a": None, "b": None, "c": None, "d": "D"}),
        (["aBb"], {"a": None, "b": None}),
    ],
)
def test_a_scan_names_the_file_that_follows_it_or_none(watcher, steps, serials):
    assert serials_after(watcher, *steps) == serials


def test_hidden_files_overlays_and_other_files_are_left_alone(watcher):
    (watcher.folder / ".cache").mkdir()
    for name in (".draft.png", ".cache/a.png", "a.png.part", "a.overlay.jpg", "notes.txt"):
        (watcher.folder / name).write_bytes(encoded())
    assert watcher.names() == []
    (watcher.folder / "a.png.part").rename(watcher.folder / "a.png")
    assert watcher.names() == ["a.png"]


def test_a_folder_that_vanishes_is_a_fault_until_it_is_back(watcher, tmp_path):
    (watcher.folder / "a.png").write_bytes(encoded())
    assert watcher.names() == ["a.png"]
    shutil.move(watcher.folder, tmp_path / "away")
    assert watcher.names() == []
    assert watcher.source.fault == f"cannot list {watcher.folder}: No such file or directory"
    (tmp_path / "away" / "b.png").write_bytes(encoded())
    shutil.move(tmp_path / "away", watcher.folder)
    assert (watcher.names(), watcher.source.fault) == (["b.png"], None)
