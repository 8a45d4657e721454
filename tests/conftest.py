from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pytest

from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Frame
from pcb_inspector.sources.folder import FolderSource, read_frame
from pcb_inspector.store.recipes import save_taught
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching.teach import teach

pytest_plugins = ["tests.emulator"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A logged file name that is no UTF-8 would end a parallel run: pytest-xdist cannot pass it on."""
    report = yield
    report.sections = [(title, text.encode(errors="backslashreplace").decode()) for title, text in report.sections]
    return report


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PCB_INSPECTOR_HOME", str(tmp_path_factory.mktemp("home")))


@dataclass(frozen=True)
class Product:
    recipe: Path  # shared by every test: copy it before changing it
    teach: Path
    good: Path
    bad: Path
    golden: Path


@pytest.fixture(scope="session")
def product(tmp_path_factory):
    """One drawn product: four boards to teach from, three good and three bad ones, and its quick recipe."""
    root = tmp_path_factory.mktemp("product")
    folders = ["teach"] * 4 + ["good"] * 3 + ["bad"] * 3
    for number, (folder, sample) in enumerate(zip(folders, sample_boards(1, good=7, bad=3), strict=True)):
        (root / folder).mkdir(exist_ok=True)
        cv2.imwrite(str(root / folder / f"{folder}_{number}.png"), sample.pixels)
    save_taught(root / "recipe", teach(map(read_frame, FolderSource([root / "teach"]).images), quick=True))
    return Product(root / "recipe", root / "teach", root / "good", root / "bad", root / "teach" / "teach_0.png")


@pytest.fixture(scope="session")
def frames():
    """Turns drawn samples, or bare pictures, into frames named by their place."""
    return lambda pictures: [Frame(f"board {n}", getattr(p, "pixels", p)) for n, p in enumerate(pictures)]


class Bench:
    """A product taught quickly from its first boards, with the rest kept for the test."""

    def __init__(self, samples, taught_boards):
        self.taught = teach((Frame(f"board {n}", s.pixels) for n, s in enumerate(samples[:taught_boards])), quick=True)
        self.reference = self.taught.reference
        self.good = [sample.pixels for sample in samples[taught_boards:] if not sample.defects]
        self.bad = [sample for sample in samples if sample.defects]
        self._inspector = open_inspector(self.reference)
        for sample in samples:
            sample.pixels.flags.writeable = False  # tests share them

    def inspect(self, pixels):
        return self._inspector.inspect(Frame("frame", pixels), DEFAULT_THRESHOLD)

    def share_found(self):
        """Of the defects on the bad boards: those with a call whose centre lies in their box."""
        found = []
        for sample in self.bad:
            centres = [np.reshape(call.box, (2, 2)).mean(0) for call in self.inspect(sample.pixels).calls]
            for low, high in (np.reshape(defect.box, (2, 2)) for defect in sample.defects):
                found.append(any((low - 3 <= centre).all() and (centre <= high + 3).all() for centre in centres))
        return np.mean(found)


@pytest.fixture(scope="session")
def bench_for():
    return Bench


@pytest.fixture(scope="session")
def green():
    return Bench(sample_boards(4, good=8, bad=6, size=(800, 560)), 5)
