import cv2
import numpy as np
import pytest
import torch

from pcb_inspector.autoencoder.fitting import pixel_loss, take_gradient
from pcb_inspector.autoencoder.networks import Layer
from pcb_inspector.autoencoder.unguided import _HALO_PX, UnguidedAutoencoder
from pcb_inspector.autoencoder.weights import to_onnx
from pcb_inspector.inspection.equalise import equalising_table, preprocessed
from pcb_inspector.training.plans import PLANS

# The kernel's side, then the output's side and channels. Table 2 misprints 64 channels for the two at side 50.
TABLE_2 = [
    ("conv", 5, 400, 64),
    ("pool", 2, 200, 64),
    ("conv", 5, 200, 64),
    ("pool", 2, 100, 64),
    ("conv", 3, 100, 128),
    ("pool", 2, 50, 128),
    ("conv", 3, 50, 128),
    ("pool", 2, 25, 128),
    ("conv", 3, 25, 128),
    ("upsample", 2, 50, 128),
    ("conv", 3, 50, 128),
    ("upsample", 2, 100, 128),
    ("conv", 5, 100, 64),
    ("upsample", 2, 200, 64),
    ("conv", 5, 200, 64),
    ("upsample", 2, 400, 64),
    ("conv", 3, 400, 3),
]


def layers_of(architecture):
    network, layers = PLANS[architecture].network().eval().to("meta"), []
    describe = {
        torch.nn.Conv2d: lambda module: ("conv", module.kernel_size[0]),
        torch.nn.MaxPool2d: lambda module: ("pool", module.kernel_size),
        torch.nn.Upsample: lambda module: ("upsample", module.scale_factor),
    }
    for module in network.modules():
        if type(module) in describe:
            module.register_forward_hook(
                lambda module, _, out: layers.append((*describe[type(module)](module), out.shape[2], out.shape[1]))
            )
    return layers, network(torch.zeros(1, 3, 400, 400, device="meta")).shape


@pytest.mark.parametrize("architecture", ["paper", "paper-plain"])
def test_every_layer_of_the_papers_networks_has_table_2s_shape(architecture):
    assert layers_of(architecture) == (TABLE_2, (1, 3, 400, 400))


def test_every_layer_of_the_compact_network_has_its_shape():
    layers, output = layers_of("compact")
    encoder = [(6, 100, 48), (1, 100, 32), (3, 100, 32), (3, 50, 64), (3, 50, 64), *[(3, 25, 96)] * 3, (1, 25, 64)]
    decoder = [(3, 50, 64), (1, 50, 32), (3, 100, 32), (1, 100, 16), (1, 100, 48)]
    assert [layer[1:] for layer in layers] == encoder + decoder
    assert output == (1, 4, 400, 400)


@pytest.mark.parametrize(("architecture", "skips"), [("paper", 1), ("paper-plain", 0)])
def test_the_three_skips_add_what_table_2_says(architecture, skips):
    network, given, made = PLANS[architecture].network().eval(), {}, {}
    for name, module in network.named_children():
        module.register_forward_hook(
            lambda _, i, out, name=name: (given.update({name: i[0]}), made.update({name: out}))[0]
        )
    network(torch.rand(1, 3, 32, 32))
    for decoder, before, encoder in [
        ("conv7", "conv6", "conv3"),
        ("conv8", "conv7", "conv2"),
        ("conv9", "conv8", "conv1"),
    ]:
        doubled = made[before].repeat_interleave(2, 2).repeat_interleave(2, 3)
        assert torch.allclose(given[decoder], doubled + skips * made[encoder])
    assert sum(isinstance(module, Layer) for module in network.modules()) == 8


def test_the_papers_plan_is_table_4():
    plan = PLANS["paper"]
    options = plan.optimiser([torch.nn.Parameter(torch.zeros(1))]).defaults
    assert (options["momentum"], options["nesterov"], options["weight_decay"]) == (0.9, True, 5e-4)
    assert (plan.batch, plan.crop_px, plan.minutes) == (128, 400, None)
    rates = [plan.learning_rate(epoch / 300) for epoch in (0, 59.9, 60, 119.9, 120, 159.9, 160, 299.9)]
    assert rates == pytest.approx([0.1, 0.1, 0.02, 0.02, 0.004, 0.004, 0.0008, 0.0008])


def test_accumulated_gradients_are_those_of_the_whole_batch():
    network = PLANS["paper"].network().eval()  # batch statistics would differ from piece to piece
    batch = tuple(np.random.default_rng(0).random((3, 7, 3, 16, 16), np.float32))
    results = []
    for pieces in (1, 3):
        results.append((take_gradient(network, batch, pixel_loss, "cpu", pieces=pieces), network.conv9.weight.grad))
    assert results[0][0] == pytest.approx(results[1][0])
    assert torch.allclose(results[0][1], results[1][1], atol=1e-7)


def test_preprocessing_equalises_the_luminance_and_takes_the_median(drawing):
    board = drawing.design(0)
    luminance, *colour = cv2.split(cv2.cvtColor(board, cv2.COLOR_BGR2YCrCb))
    equalised = cv2.cvtColor(cv2.merge([cv2.equalizeHist(luminance), *colour]), cv2.COLOR_YCrCb2BGR)
    assert np.array_equal(preprocessed(board, equalising_table(board)), cv2.medianBlur(equalised, 3))


@pytest.mark.parametrize("architecture", PLANS)
def test_no_network_sees_beyond_its_halo(architecture):
    torch.manual_seed(0)
    board = torch.rand(1, 3, 32, 320, requires_grad=True)
    network = PLANS[architecture].network().eval()
    network.pool = torch.nn.AvgPool2d(2)  # passes a gradient to all that it sees
    network(board)[..., 144:160].sum().backward()
    seen = board.grad.abs().sum((0, 1, 2)).nonzero()
    before, after = _HALO_PX[architecture]
    assert 144 - before <= seen.min() < 144 - before + 32
    assert 160 + after - 32 < seen.max() < 160 + after


@pytest.mark.parametrize("architecture", ["paper", "compact"])
def test_a_board_of_any_size_is_restored_without_seams(architecture):
    torch.manual_seed(0)
    network = PLANS[architecture].network()
    for module in network.modules():
        if isinstance(module, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(module.weight)
    board = np.random.default_rng(0).integers(0, 256, (45, 421, 3), np.uint8)
    restorer = UnguidedAutoencoder(to_onnx(network), architecture, "cpu", tile_px=128)
    (whole, whole_evidence), (tiled, evidence) = restorer.restore_patch(board), restorer.restore_board(board)
    assert np.abs(tiled.astype(int) - whole).max() <= 1 < np.abs(whole.astype(int) - board).max()
    assert np.allclose(evidence, whole_evidence, atol=0.2)
