import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest

from pcb_inspector.cli.options.cameras import TRANSPORTS, TRIGGERS
from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.sources import camera
from pcb_inspector.sources.camera import basler
from pcb_inspector.sources.camera.values import Transport, Trigger
from pcb_inspector.store.recipes import load_recipe, revise

REDS = [np.full((64, 80, 3), (0, green, 255), np.uint8) for green in (10, 20, 30)]


def test_the_options_offer_every_trigger_and_transport():
    assert (set(TRIGGERS), set(TRANSPORTS)) == (set(Trigger), set(Transport))


def test_cameras_prints_a_json_line_with_an_id_for_each(run, emulator, viky):
    outcome = run("cameras", "--json")
    assert (outcome.status, outcome.err) == (0, "")
    assert [line["id"] for line in outcome.lines] == [emulator.id, *(f"genicam:viky:{n}" for n in range(3))]
    assert outcome.lines[0] == {
        "id": emulator.id,
        "vendor": "Basler",
        "model": "Emulation",
        "serial": "0815-0000",
        "transport": "emulator",
    }
    assert run("cameras", "--transport", "emulator").out == f"{emulator.id}  Basler Emulation\n"


def test_with_no_camera_it_says_so_and_offers_a_folder(run, emulator):
    emulator.plugged_in = False
    outcome = run("cameras", "--json")
    assert (outcome.status, outcome.out) == (0, "")
    assert "No camera found" in outcome.err and "inspect FOLDER" in outcome.err


def test_a_missing_library_is_named_once(run, viky, monkeypatch, tmp_path):
    for ours, theirs in (("basler", "pypylon"), ("gentl", "genicam")):
        monkeypatch.delattr(camera, ours, raising=False)
        monkeypatch.delitem(sys.modules, f"{camera.__name__}.{ours}", raising=False)
        monkeypatch.setitem(sys.modules, theirs, None)
    outcome = run("cameras", "--transport", "emulator", "--transport", "usb", "--transport", "genicam")
    assert [outcome.err.count(f"pip install {library}") for library in ("pypylon", "harvesters")] == [1, 1]
    outcome = run("capture", "--camera", "emulator:0815-0000", "--out", tmp_path)
    assert outcome.status == 2 and "Basler cameras need the library pypylon" in outcome.err


def test_capture_saves_the_frames_and_overwrites_nothing(run, emulator, tmp_path):
    emulator.serve(REDS, "BayerGB12")
    (tmp_path / "FRAME_0007.PNG").write_text("someone's file")
    outcome = run("capture", "--camera", emulator.id, "--count", 3, "--out", tmp_path)
    assert outcome.status == 0
    assert outcome.out.splitlines() == [str(tmp_path / f"frame_{number:04d}.png") for number in (8, 9, 10)]
    for name, picture in zip(outcome.out.splitlines(), REDS, strict=True):
        assert cv2.absdiff(cv2.imread(name), picture).max() <= 1
    assert (tmp_path / "FRAME_0007.PNG").read_text() == "someone's file"


def test_capture_uses_a_recipes_settings_and_saves_no_failed_frame(run, emulator, product, tmp_path, monkeypatch):
    recipe = tmp_path / "recipe"
    shutil.copytree(product.recipe, recipe)
    revise(load_recipe(recipe), camera=CameraSettings(exposure_us=1234))
    start, exposures = basler.BaslerDriver.start, []

    def start_badly(driver):
        start(driver)
        exposures.append(driver.read("ExposureTime"))
        emulator.fail(1)

    monkeypatch.setattr(basler.BaslerDriver, "start", start_badly)
    outcome = run("capture", "--camera", emulator.id, "--count", 2, "--out", tmp_path / "out", "--recipe", recipe)
    assert (outcome.status, exposures, len(list((tmp_path / "out").iterdir()))) == (2, [1234], 1)
    assert "1 of 2 frames could not be taken" in outcome.err


@pytest.mark.parametrize(
    ("camera_id", "out", "cause"),
    [
        ("0815-0000", "new", "not a camera ID"),
        ("genicam:viky", "new", "not a camera ID"),
        ("emulator:0815-0005", "new", "is not found"),
        (" Emulator:0815-0000 ", "file", "as a folder for frames"),
    ],
)
def test_capture_names_what_is_wrong(run, emulator, tmp_path, camera_id, out, cause):
    (tmp_path / "file").touch()
    outcome = run("capture", "--camera", camera_id, "--out", tmp_path / out)
    assert outcome.status == 2 and cause in outcome.err
    assert not (tmp_path / "new").exists()


def test_the_environment_alone_is_enough_in_a_process_of_its_own(viky, monkeypatch, tmp_path):
    def command(*arguments):
        program = [sys.executable, "-m", "pcb_inspector", *arguments]
        return subprocess.run(program, capture_output=True, text=True, check=True).stdout.splitlines()

    monkeypatch.setenv("PYLON_CAMEMU", "1")
    ids = [
        json.loads(line)["id"] for line in command("cameras", "--json", "--transport=emulator", "--transport=genicam")
    ]
    assert len(ids) == 4
    for camera_id in ids[:2]:
        (file,) = command("capture", "--camera", camera_id, "--out", tmp_path)
        assert cv2.imread(file).std() > 0
