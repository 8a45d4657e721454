import os
import sys
import threading

import cv2
import numpy as np
import pytest

from pcb_inspector.errors import FrameError
from pcb_inspector.sources.folder import FolderSource, read_frames
from pcb_inspector.sources.goldens import GoldenImages
from pcb_inspector.sources.source import SourceError

PNG = cv2.imencode(".png", np.zeros((4, 4, 3), np.uint8))[1].tobytes()


def fill(folder, *names):
    paths = [folder / name for name in names]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(PNG)
    return paths


def test_images_come_in_natural_order_with_subfolders(tmp_path):
    images = fill(tmp_path, "a2.png", "A10.JPG", "lot 9/1.Tiff", "lot 10/1.bmp", "기판 é 板.jpeg")
    assert FolderSource([tmp_path]).images == images


def test_other_files_are_passed_over_and_counted(tmp_path):
    board, *others = fill(tmp_path, "x.jpg", "._x.jpg", "Thumbs.db", "x.jpg.overlay.jpg", "y.webp")
    fill(tmp_path, ".thumbnails/x.png")
    source = FolderSource([tmp_path])
    assert (source.images, set(source.passed_over), source.total) == ([board], set(others), 1)


def test_paths_keep_their_order_and_a_file_named_twice_is_one_board(tmp_path):
    first, second = fill(tmp_path, "1.png", "2.png")
    assert FolderSource([second, tmp_path]).images == [second, first]


def test_a_missing_path_or_no_image_is_an_error(tmp_path):
    with pytest.raises(SourceError, match="no JPEG"):
        FolderSource([tmp_path])
    with pytest.raises(SourceError, match=r"no such file or folder.*typo"):
        FolderSource([*fill(tmp_path, "1.png"), tmp_path / "typo"])


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_links_are_followed_once_and_a_dead_one_is_a_fault(tmp_path):
    fill(tmp_path, "lot/1.png", "elsewhere/2.png")
    (tmp_path / "lot/dead.png").symlink_to("nowhere")
    (tmp_path / "lot/loop").symlink_to(".")
    (tmp_path / "lot/more").symlink_to("../elsewhere")
    assert [frame.fault is None for frame in FolderSource([tmp_path / "lot"]).frames()] == [True, False, True]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_an_undecodable_name_is_read_and_becomes_plain_text(tmp_path):
    fill(tmp_path, os.fsdecode(b"caf\xe9.png"))
    (frame,) = FolderSource([tmp_path]).frames()
    assert frame.pixels is not None
    assert frame.source.encode().endswith(rb"caf\udce9.png")
    assert GoldenImages(tmp_path).match(frame.source).exists()


def test_decoding_runs_one_file_ahead_and_its_thread_ends_with_the_frames(tmp_path):
    paths = iter(fill(tmp_path, *(f"{number}.png" for number in range(5))))
    threads = set(threading.enumerate())
    frames = read_frames(paths)
    assert next(frames).source.endswith("0.png")
    frames.close()
    assert next(paths).name == "2.png"
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize(
    ("board", "goldens"),
    [
        ("test/a.png", ["a.png", "a.jpg", "b.png"]),
        ("test/a.png", ["A.PNG", "a.jpg"]),
        ("test/a.png", ["A.tif", "ab.png"]),
        ("test/\u00e9.png", ["e\u0301.png", "e.png"]),
        ("test/top/1.png", ["top/1.jpg", "bottom/1.png", "1.png"]),
    ],
)
def test_the_likest_golden_image_is_matched(tmp_path, board, goldens):
    best, *_ = fill(tmp_path / "golden", *goldens)
    assert GoldenImages(tmp_path / "golden").match(str(tmp_path / board)) == best


def test_a_missing_or_ambiguous_golden_image_is_not_guessed(tmp_path):
    only, _ = fill(tmp_path, "a.jpg", "a.tif")
    with pytest.raises(FrameError, match="several golden images"):
        GoldenImages(tmp_path).match("a.png")
    with pytest.raises(FrameError, match=r"no golden image named b\.png"):
        GoldenImages(tmp_path).match("b.png")
    assert GoldenImages(only).match("b.png") == only


def test_a_lot_inside_the_golden_folder_is_not_its_own_golden_image(tmp_path):
    golden, board = fill(tmp_path, "golden/1.png", "lot/1.png")
    assert GoldenImages(tmp_path).match(str(board)) == golden
