import shutil
import tempfile

import cv2
import numpy as np
import pytest

from pcb_inspector.autoencoder.trained import ModelError, read_model
from pcb_inspector.autoencoder.unguided import UnguidedAutoencoder
from pcb_inspector.cli.main import main
from pcb_inspector.training import limits, loop
from pcb_inspector.training.checkpoints import Order, Run
from pcb_inspector.training.crops import Cropper, Mix, scenes_of
from pcb_inspector.training.datasets import find_pairs
from pcb_inspector.training.pairs import load_pair
from pcb_inspector.training.train import checkpoint_path, loss_plot_path, train


@pytest.fixture
def small_pairs(tmp_path, drawing):
    """Small enough for the paper's networks to calibrate on in a moment."""
    for number in range(5):
        clean = drawing.design(0)[:64, 10 * number : 10 * number + 80].copy()
        drawing.save(tmp_path / "pairs" / "clean" / f"{number}.png", clean)
        drawing.save(tmp_path / "pairs" / "defect" / f"{number}.png", cv2.circle(clean, (30, 30), 6, (0, 0, 255), -1))
    return tmp_path / "pairs"


def test_the_model_remembers_its_split_and_leaves_a_loss_plot(model):
    card = read_model(model).card
    assert [len(part) for part in (card.split.training, card.split.calibration, card.split.test)] == [7, 2, 3]
    assert card.split.left_out_designs == ("10",)
    assert (card.effort.defects, card.effort.steps) == (14, 174)  # 6 epochs of 33 crops for each defect, in 16s
    assert cv2.imread(str(loss_plot_path(model))).std() > 0
    assert not checkpoint_path(model).exists()


@pytest.mark.parametrize("architecture", ["paper", "paper-plain"])
def test_the_papers_networks_train_to_a_time_budget_from_the_command_line(small_pairs, tmp_path, capfd, architecture):
    out = tmp_path / "new folder" / "model"
    arguments = ["train", small_pairs, "--arch", architecture, "--minutes", 0.0001, "--crop", 32, "--out", out]
    assert main(list(map(str, arguments))) == 0
    assert f"Trained {architecture}" in capfd.readouterr().out
    assert read_model(out).card.effort.crops == 128


def test_a_stopped_run_resumes_and_only_for_the_same_order(small_pairs, tmp_path):
    def stop_halfway(stage, share):
        if stage.startswith("Training") and share >= 0.5:
            raise KeyboardInterrupt

    out, heard = tmp_path / "model.onnx", []
    with pytest.raises(KeyboardInterrupt):
        train(small_pairs, out, epochs=2, crop_px=32, progress=stop_halfway)
    assert not out.exists()
    with pytest.raises(ModelError, match="other data or options"):
        train(small_pairs, out, epochs=3, crop_px=32)
    card = train(small_pairs, out, epochs=2, crop_px=32, progress=lambda stage, _: heard.append(stage)).card
    assert (card.effort.steps, heard.count("Training, resumed at step 7: under 2 minutes left")) == (13, 6)


def test_the_papers_full_schedule_says_how_long_it_is_and_can_be_swapped_for_a_budget(small_pairs, tmp_path):
    def stop(stage, _):
        if stage.startswith("Training"):
            raise KeyboardInterrupt(stage)

    with pytest.raises(KeyboardInterrupt, match=r"first of 233 steps \(--minutes"):
        train(small_pairs, tmp_path / "model", architecture="paper", crop_px=32, progress=stop)
    assert not checkpoint_path(tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("minutes", "steps", "wanted"),
    [(None, 25_000, "about 35 days left"), (None, 100, "about 3 hours left"), (45, None, "about 41 minutes left")],
)
def test_the_time_left_follows_from_the_pace(minutes, steps, wanted):
    order = Order.model_construct(minutes=minutes, steps=steps)
    assert loop.outlook(Run(order=order, steps=2, seconds=240)) == wanted


def test_ctrl_c_says_how_to_go_on_and_a_pair_with_no_difference_is_named(
    small_pairs, tmp_path, monkeypatch, capfd, caplog
):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    for folder in ("defect", "clean"):
        shutil.copy(small_pairs / "clean" / "0.png", small_pairs / folder / "same.png")
    monkeypatch.setattr(limits, "best_limit", interrupt)
    assert main(list(map(str, ["train", small_pairs, "--minutes", 1e-5, "--out", tmp_path / "model"]))) == 130
    assert f"goes on from {checkpoint_path(tmp_path / 'model')}" in capfd.readouterr().err
    assert "'defect/same.png' shows no difference" in caplog.text


def test_a_model_that_has_learned_nothing_is_called_weak(small_pairs, tmp_path, caplog, monkeypatch):
    for evidence, is_weak in ((0, True), (50, False)):
        cells = np.zeros((16, 20), np.float32)
        cells[7, 7] = evidence
        monkeypatch.setattr(UnguidedAutoencoder, "restore_board", lambda _, seen, cells=cells: (seen, cells))
        caplog.clear()
        train(small_pairs, tmp_path / "model", minutes=1e-5, crop_px=32)
        assert ("misses 1 of 1 defects, and calls falsely on 0 of 1" in caplog.text) == is_weak == bool(caplog.text)


def test_a_killed_run_has_a_checkpoint_with_its_weights_and_optimiser(small_pairs, tmp_path, monkeypatch):
    """A run that fails after fitting, and is repeated, must give the very model of one that did not fail."""

    def fail(*_, **__):
        raise MemoryError

    whole = train(small_pairs, tmp_path / "whole", epochs=1, crop_px=32)
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(limits, "best_limit", fail)
        train(small_pairs, tmp_path / "model", epochs=1, crop_px=32)
    saved = checkpoint_path(tmp_path / "model").read_bytes()
    monkeypatch.setattr(loop, "take_gradient", fail)
    again = train(small_pairs, tmp_path / "model", epochs=1, crop_px=32)
    assert again.onnx[:1_000_000] == whole.onnx[:1_000_000]  # the card, with its times, comes last
    assert b"0/exp_avg" in saved
    checkpoint_path(tmp_path / "model").write_bytes(saved[:-9])
    with pytest.raises(ModelError, match="is damaged"):
        train(small_pairs, tmp_path / "model", epochs=1, crop_px=32)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"minutes": 0}, "above 0"), ({"minutes": float("nan")}, "above 0"), ({"crop_px": 50}, "multiple of 16")],
)
def test_senseless_options_are_refused(small_pairs, tmp_path, options, message):
    with pytest.raises(ModelError, match=message):
        train(small_pairs, tmp_path / "model", **options)


def test_a_file_that_is_no_model_is_not_replaced(small_pairs):
    picture = small_pairs / "clean" / "0.png"
    with pytest.raises(ModelError, match="is not a model"):
        train(small_pairs, picture)
    assert cv2.imread(str(picture)) is not None


def test_crops_are_turned_flipped_and_noisy_with_their_targets_in_step(hripcb):
    with tempfile.TemporaryFile() as scratch:
        scenes = scenes_of([load_pair(find_pairs(hripcb)[0])], scratch)
        seen, clean, need = Cropper(scenes, Mix(real=1), np.random.default_rng(0), crop_px=64).batch(64)
    is_red = lambda planes: planes[:, 2] - planes[:, 1] > 0.1  # noqa: E731
    assert is_red(seen).any((1, 2)).all()
    assert not is_red(clean).any()
    assert np.mean(need[is_red(seen)] == 1) > 0.9
    noise = [(s - c)[:, n == 0].std() * 255 for s, c, n in zip(seen, clean, need, strict=True)]
    assert min(noise) < 1 < 4 < max(noise) < 7
    across, down = (np.abs(np.diff(clean, axis=axis)).mean((1, 2, 3)) for axis in (3, 2))
    assert 16 < np.sum(across > down) < 48  # the traces were all upright
