"""What `train` writes: a model with its card, and a checkpoint. Making the samples takes torch."""

from pathlib import Path
from random import Random

import numpy as np

from pcb_inspector.autoencoder.runtime import open_model_inspector
from pcb_inspector.autoencoder.trained import Card, Effort, Split, with_card
from pcb_inspector.inspection.unguided import Look
from pcb_inspector.inspection.values import Frame, Verdict
from stress.fuzzing import Case, damage

_SPLIT = Split(seed=0, training={"a.png": "0f"}, calibration={}, test={}, left_out_designs=())


def models(folder: Path) -> Case:
    from pcb_inspector.autoencoder.networks import UnguidedCompactAutoencoder
    from pcb_inspector.autoencoder.weights import to_onnx

    board = np.kron(np.indices((8, 8, 3)).sum(0) % 2 * 80 + 60, np.ones((8, 8, 1))).astype(np.uint8)
    effort = Effort(steps=1, crops=1, crop_px=32, defects=1, minutes=1, cpu_minutes=1, device="cpu")
    looks = (Look.of(board), Look.of(board))
    card = Card(architecture="compact", board_limit=9, patch_limit=9, looks=looks, split=_SPLIT, effort=effort)
    sound = with_card(to_onnx(UnguidedCompactAutoencoder()), card)

    def case(rng: Random) -> None:
        (folder / "model.onnx").write_bytes(damage.of_model(sound, rng))
        inspector = open_model_inspector(folder / "model.onnx")
        inspector.inspect(Frame("board", board), 1)
        assert inspector.inspect(Frame("dark", board * 0), 1).verdict is Verdict.ERROR, "a black picture was judged"

    return case


def checkpoints(folder: Path) -> Case:
    import torch

    from pcb_inspector.training.checkpoints import Order, Run, resume, save_checkpoint
    from pcb_inspector.training.plans import PLANS

    network, path = torch.nn.Conv2d(3, 4, 3), folder / "checkpoint"
    optimiser = PLANS["compact"].optimiser(network.parameters())
    network(torch.ones(1, 3, 8, 8)).sum().backward()
    optimiser.step()
    run = Run(order=Order(architecture="compact", split=_SPLIT, crop_px=32, minutes=1, steps=None), steps=1)
    save_checkpoint(path, run, network, optimiser)
    sound, weights = path.read_bytes(), network.weight.clone()

    def case(rng: Random) -> None:
        path.write_bytes(damage.of_bytes(sound, rng))
        assert resume(path, run.order, network, optimiser) == run
        assert network.weight.equal(weights), "a damaged weight was taken"

    return case
