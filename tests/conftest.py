from dataclasses import dataclass
from pathlib import Path

import cv2
import pytest

from pcb_inspector.sources.folder import find_images, read_frame
from pcb_inspector.store.recipes import save_taught
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching.teach import teach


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
    save_taught(root / "recipe", teach(map(read_frame, find_images([root / "teach"])), quick=True))
    return Product(root / "recipe", root / "teach", root / "good", root / "bad", root / "teach" / "teach_0.png")
