import shutil

import cv2
import numpy as np
import pytest

from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.training.train import train

SIZE = (464, 420)


def draw_design(seed):
    """Upright traces on a grainy green board."""
    rng = np.random.default_rng(seed)
    board = np.full((SIZE[1], SIZE[0], 3), (20, 70, 15), np.float32)
    for x in range(20, SIZE[0] - 20, 36 + 4 * seed):
        board[:, x : x + 14] = (40, 120, 35)
    return (board + rng.normal(0, 1.5, board.shape)).clip(0, 255).astype(np.uint8)


def with_spots(board, rng, count=2):
    marred, boxes = board.copy(), []
    for number in range(count):
        x, y = int(rng.integers(30, SIZE[0] - 30)), int(rng.integers(30, 170)) + 200 * number
        cv2.circle(marred, (x, y), 8, (40, 40, 220), -1)
        boxes.append((x - 12, y - 12, x + 12, y + 12))
    return marred, boxes


def voc(boxes, size=SIZE, kind="spurious_copper"):
    edges = ("xmin", "ymin", "xmax", "ymax")
    objects = "".join(
        f"<object><name>{kind}</name><bndbox>{''.join(map('<{0}>{1}</{0}>'.format, edges, box))}</bndbox></object>\n"
        for box in boxes
    )
    return f"<annotation>\n<size><width>{size[0]}</width><height>{size[1]}</height></size>\n{objects}</annotation>\n"


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
    else:
        path.write_bytes(cv2.imencode(".png", content)[1])  # exact pixels, whatever the name says


class Drawing:
    design, with_spots, voc, save = map(staticmethod, (draw_design, with_spots, voc, save))


@pytest.fixture(scope="session")
def drawing():
    return Drawing


@pytest.fixture(scope="session")
def hripcb(tmp_path_factory):
    """Laid out as HRIPCB is: twelve pictures of design 01, and three of design 10. Shared: copy before changing."""
    root, rng = tmp_path_factory.mktemp("hripcb"), np.random.default_rng(0)
    for seed, (design, count) in enumerate({"01": 12, "10": 3}.items()):
        save(root / "PCB_USED" / f"{design}.JPG", draw_design(seed))
        for number in range(1, count + 1):
            marred, boxes = with_spots(draw_design(seed), rng)
            stem = f"{design}_spurious_copper_{number:02}"
            save(root / "images" / "Spurious_copper" / f"{stem}.jpg", marred)
            save(root / "Annotations" / "Spurious_copper" / f"{stem}.xml", voc(boxes))
    save(root / "rotation" / "Spurious_copper" / "01_spurious_copper_01.jpg", draw_design(0)[::-1].copy())
    return root


@pytest.fixture
def own_hripcb(hripcb, tmp_path):
    return shutil.copytree(hripcb, tmp_path / "dataset")


@pytest.fixture(scope="session")
def model(hripcb, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "spots.onnx"
    train(hripcb, path, epochs=6, crop_px=48, leave_out=["10"])
    return path


@pytest.fixture(scope="session")
def drawn_product(tmp_path_factory):
    """Good boards of a product that can be aligned; one more, with a spot at (300, 300); and a model trained on it."""
    root, rng = tmp_path_factory.mktemp("drawn"), np.random.default_rng(0)
    *good, last = (sample.pixels for sample in sample_boards(1, good=8, bad=0))
    for number, board in enumerate(good):
        save(root / "clean" / f"{number}.png", board)
        save(root / "defect" / f"{number}.png", with_spots(with_spots(board, rng)[0], rng)[0])
    train(root, root / "model.onnx", epochs=8, crop_px=48)
    return good[:4], cv2.circle(last.copy(), (300, 300), 8, (40, 40, 220), -1), root / "model.onnx"
