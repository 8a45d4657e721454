import json
import subprocess
import sys

import cv2
import numpy as np
import onnx
import pytest

import pcb_inspector
from pcb_inspector import InspectorError, Verdict
from pcb_inspector.autoencoder.runtime import shipped_model
from pcb_inspector.autoencoder.trained import CARD_KEY


def test_a_model_alone_finds_defects_on_boards_of_any_size_and_turn(model, drawing):
    good = drawing.design(0)
    bad, boxes = drawing.with_spots(good, np.random.default_rng(99))
    odd = np.s_[:411, :457]
    passed, turned, failed = pcb_inspector.inspect([good[odd], np.rot90(good), bad[odd]], model=model)
    assert (passed.verdict, turned.verdict, failed.verdict) == (Verdict.OK, Verdict.OK, Verdict.NG)
    centres = sorted(np.reshape(call.box, (2, 2)).mean(0).tolist() for call in failed.calls)
    assert np.allclose(centres, sorted(np.reshape(boxes, (-1, 2, 2)).mean(1).tolist()), atol=3)
    before, after = (
        np.sum((picture[odd] - good[odd].astype(float)) ** 2) for picture in (bad, failed.pictures.restored)
    )
    assert after < 0.5 * before


def test_a_picture_that_shows_no_board_is_never_ok(model, drawing):
    board, rng = drawing.design(0), np.random.default_rng(0)
    mishaps = {
        "darker": board // 5,
        "brighter": cv2.add(board, (190, 190, 190, 0)),
        "blurred": cv2.GaussianBlur(board, (0, 0), 5),
        "holds no board": rng.normal(70, 1.5, board.shape).astype(np.uint8),
        "noise": rng.normal(70, 15, board.shape).clip(0, 255).astype(np.uint8),
        "under 64 pixels": board[:40],
    }
    for cause, inspection in zip(mishaps, pcb_inspector.inspect(list(mishaps.values()), model=model), strict=True):
        assert inspection.verdict is Verdict.ERROR
        assert cause in inspection.reason


def test_the_command_line_inspects_by_a_model_without_torch(model, hripcb):
    image = hripcb / "images" / "Spurious_copper" / "01_spurious_copper_01.jpg"
    command = [sys.executable, "-X", "importtime", "-m", "pcb_inspector", "inspect", image, "--model", model, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, len(json.loads(done.stdout)["defects"])) == (1, 2)
    assert " torch" not in done.stderr


def test_a_recipe_keeps_and_uses_a_trained_model(drawn_product):
    (*good, other), spotted, model = drawn_product
    pcb_inspector.teach(good, "with model", model=model)
    assert pcb_inspector.load_recipe("with model").reference.model == model.read_bytes()
    passed, inspection = pcb_inspector.inspect([other, spotted], recipe="with model")
    assert passed.score < inspection.score
    assert np.allclose(np.reshape(inspection.calls[0].box, (2, 2)).mean(0), 300, atol=4)
    x, y = np.reshape(inspection.calls[0].golden_box, (2, 2)).mean(0).astype(int)
    assert inspection.pictures.restored[y, x, 2] < int(inspection.pictures.board[y, x, 2]) - 50


def test_a_file_that_is_no_sound_model_is_refused_by_name(model, tmp_path, drawing):
    def with_card(change):
        network = onnx.load_model_from_string(model.read_bytes())
        onnx.helper.set_model_props(
            network, {CARD_KEY: json.dumps(json.loads(network.metadata_props[0].value) | change)}
        )
        return network.SerializeToString()

    sound = model.read_bytes()
    weights = max((tensor.raw_data for tensor in onnx.load_model_from_string(sound).graph.initializer), key=len)
    files = {
        "not a model": sound[:5000],
        "not made by": shipped_model("base"),
        "newer than": with_card({"format": 2}),
        "card is damaged": with_card({"board_limit": float("inf")}),
        "model.s card is damaged": with_card({"looks": [[float("nan"), 0], [9, 1]]}),
        "not the paper one": with_card({"architecture": "paper"}),
        "damaged or changed": sound.replace(weights, bytes(len(weights)), 1),
    }
    for cause, content in files.items():
        (tmp_path / "model.onnx").write_bytes(content)
        with pytest.raises(InspectorError, match=f"model.onnx.*{cause}"):
            next(pcb_inspector.inspect(drawing.design(0), model=tmp_path / "model.onnx"))
