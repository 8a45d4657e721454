from dataclasses import replace
from itertools import islice

import numpy as np
import onnxruntime
import pytest
import torch

from pcb_inspector.autoencoder.networks import CompactAutoencoder
from pcb_inspector.autoencoder.runtime import Autoencoder, Namer, shipped_model
from pcb_inspector.autoencoder.weights import from_onnx, to_onnx
from pcb_inspector.errors import DeviceError, FrameError
from pcb_inspector.inspection.chain import Inspector
from pcb_inspector.inspection.values import Frame, Verdict
from pcb_inspector.synthetic.pairs import drawn_pairs
from pcb_inspector.teaching import shipped


@pytest.fixture(scope="module")
def base():
    return Autoencoder(shipped_model("base"))


def test_the_restoration_removes_most_of_the_error_of_defects_that_it_never_saw(base):
    shares = []
    for pair in islice(drawn_pairs(np.random.default_rng(shipped.SEED + 1)), 48):
        marred = pair.labels > 0
        if marred.any():
            before, after = (
                np.sum((picture[marred] - pair.clean[marred].astype(float)) ** 2)
                for picture in (pair.board, base.restore(pair.board, pair.golden).image)
            )
            shares.append((before, after))
    before, after = np.transpose(shares)
    assert 1 - after.sum() / before.sum() >= 0.8
    assert np.median(1 - after / before) >= 0.8  # so that a few large blots cannot carry the sum


def test_no_call_remains_when_the_restoration_is_replaced_by_the_input(green, base):
    def unrestored(board, golden):
        return replace(base.restore(board, golden), image=board)

    for sample in green.bad:
        assert green.inspect(sample.pixels).verdict is Verdict.NG
        inspection = Inspector(green.reference, unrestored, Namer().name).inspect(Frame("x", sample.pixels), 1)
        assert (inspection.score, inspection.candidates) == (0, ())


@pytest.mark.parametrize("tile_px", [96, 250])
def test_tiles_meet_without_a_seam(green, tile_px):
    pictures = green.inspect(green.bad[0].pixels).pictures
    board = np.roll(pictures.board, 7, 1)  # opens the gate all over the board
    whole, tiled = (
        Autoencoder(shipped_model("base"), tile_px=px).restore(board, pictures.golden) for px in (9999, tile_px)
    )
    assert np.count_nonzero(whole.confidence) > 5000
    assert np.abs(whole.confidence - tiled.confidence).max() < 0.02


def test_the_runtime_computes_what_torch_trained():
    torch.manual_seed(0)
    network, batch = CompactAutoencoder(), torch.randn(2, 8, 64, 80)
    network(batch)  # gives the normalisation something to fold
    expected = network.eval()(batch).detach()
    model = to_onnx(network)
    assert onnxruntime.InferenceSession(model).run(None, {"input": batch.numpy()})[0] == pytest.approx(
        expected, abs=1e-4
    )
    assert torch.allclose(from_onnx(CompactAutoencoder(), model)(batch), expected, atol=1e-4)


def test_weights_that_are_not_numbers_fail_the_frame(green):
    network = from_onnx(CompactAutoencoder(), shipped_model("base"))
    network.head.bias.data[0] = np.nan
    with pytest.raises(FrameError, match="not a number"):
        Autoencoder(to_onnx(network)).restore(green.reference.golden, green.reference.golden)


def test_a_damaged_model_is_named():
    with pytest.raises(DeviceError, match="model cannot be loaded"):
        Autoencoder(b"not a model")


@pytest.mark.parametrize("name", list(shipped.STEPS))
def test_the_command_that_trains_a_shipped_model_is_seeded(tmp_path, monkeypatch, name):
    monkeypatch.setattr(shipped, "POOL", {"base": 16, "namer": 64, "screen": 16})
    monkeypatch.setattr(shipped, "_SCREEN_TRIALS", 4)
    models = []
    for _ in range(2):
        shipped.train(name, tmp_path, steps=3)
        models.append((tmp_path / f"{name}.onnx").read_bytes())
    assert models[0] == models[1]
    assert len(models[0]) == len(shipped_model(name))


def test_cuda_is_used_when_present_and_refused_by_name_when_not(green):
    golden = green.reference.golden
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        assert Autoencoder(shipped_model("base"), "cuda").restore(golden, golden).confidence.max() < 1
    else:
        with pytest.raises(DeviceError, match="CUDA is not available"):
            Autoencoder(shipped_model("base"), "cuda")
