"""Teaching sets boards aside on the disk, which changes nothing that is taught and leaves nothing behind."""

import os
import subprocess
import sys
import tempfile
import weakref
from pathlib import Path

import numpy as np
import pytest

from pcb_inspector.autoencoder.guided import Autoencoder
from pcb_inspector.errors import TeachError
from pcb_inspector.inspection.values import Frame
from pcb_inspector.paths import data_folder
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching import scratch
from pcb_inspector.teaching.first_look import first_look
from pcb_inspector.teaching.line_up import ELECTORS
from pcb_inspector.teaching.order import Order, teach_recipe
from pcb_inspector.teaching.scratch import Scratch
from pcb_inspector.teaching.teach import teach

SIZE = (400, 320)


@pytest.fixture
def on_disk(monkeypatch):
    monkeypatch.setattr(scratch, "IN_MEMORY_BYTES", 0)


@pytest.fixture
def files(monkeypatch):
    """The scratch files that are opened."""
    opened, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: opened.append(make(**options)) or opened[-1])
    return opened


@pytest.fixture(scope="module")
def bare():
    return sample_boards(6, good=ELECTORS + 4, bad=1, size=SIZE)


@pytest.fixture(scope="module")
def assembled():
    return sample_boards(9, good=6, bad=0, size=(560, 400), play_px=8)


@pytest.mark.parametrize("kind", ["bare", "assembled"])
def test_boards_on_the_disk_teach_what_boards_in_memory_do(kind, request, frames, files):
    boards = frames(request.getfixturevalue(kind)[-5:])
    held = teach(boards, quick=True)
    assert not files
    request.getfixturevalue("on_disk")
    spilled = teach(boards, quick=True)
    assert {file.closed for file in files} == {True}
    assert spilled.report == held.report
    assert (held.report.parts_move, len(held.report.left_out)) == ((True, 0) if kind == "assembled" else (False, 1))
    for name in ("golden", "mask", "tolerance", "exemplars", "coarse_tolerance"):
        assert np.array_equal(getattr(spilled.reference, name), getattr(held.reference, name)), name


@pytest.mark.usefixtures("on_disk")
@pytest.mark.parametrize("work", [first_look, lambda frames: teach_recipe(frames, Order("recipe", quick=True))])
def test_frames_are_let_go_as_they_go_by(bare, work):
    given, held = [], []

    def frames():
        for number, sample in enumerate(bare[:-1]):
            held.append(sum(pixels() is not None for pixels in given))
            frame = Frame(f"board {number}", sample.pixels.copy())
            given.append(weakref.ref(frame.pixels))
            yield frame

    work(frames())
    assert held[-1] <= 2  # the anchor, and the one before


def test_the_network_sees_each_assembled_board_once(assembled, frames, monkeypatch):
    shapes, restore = [], Autoencoder.restore
    monkeypatch.setattr(Autoencoder, "restore", lambda *given: shapes.append(given[1].shape) or restore(*given))
    taught = teach(frames(assembled), quick=True)
    assert taught.report.parts_move
    assert shapes.count(taught.reference.golden.shape) == len(assembled) + 3  # the first twice, and the etch extremes


@pytest.mark.usefixtures("on_disk")
def test_the_room_of_what_was_let_go_is_used_again(files):
    with Scratch() as room:
        first = room.keep(np.full((50, 40), 0.5, np.float32))
        for level in range(10):
            assert room.keep(np.full((50, 40, 3), level, np.uint8)[::-1]).part(np.s_[7:9, 38:]).sum() == 12 * level
        assert (first.whole() == 0.5).all()
        assert os.fstat(files[0].fileno()).st_size == 50 * 40 * (4 + 3)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs the device that is always full")
@pytest.mark.usefixtures("on_disk")
def test_a_full_disk_is_named_and_nothing_is_saved(bare, frames, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Path("/dev/full").open("r+b"))  # noqa: SIM115
    with pytest.raises(TeachError, match=r"No space left on device.*make room") as error:
        teach_recipe(frames(bare[:3]), Order(tmp_path / "recipe", quick=True))
    assert str(data_folder()) in str(error.value)
    assert not (tmp_path / "recipe").exists()


def test_a_kill_leaves_nothing_in_the_data_folder():
    code = (
        "import numpy; from pcb_inspector.teaching import scratch; scratch.IN_MEMORY_BYTES = 0;"
        "kept = scratch.Scratch().keep(numpy.ones((9, 9))); print(kept.whole().sum(), flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert float(child.stdout.readline()) == 81
        child.kill()
    assert list(data_folder().iterdir()) == []
