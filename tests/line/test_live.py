"""`inspect --camera` and `inspect --watch`."""

import json
import os
import shutil
import signal

import pytest

from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.production import Production
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.station import Station
from pcb_inspector.store.pin import set_pin
from pcb_inspector.store.recipes import load_recipe, revise


@pytest.fixture
def on_camera(command, emulator, product):
    emulator.serve([min(product.good.iterdir()), min(product.bad.iterdir())])
    return lambda *more: command("inspect", "--camera", emulator.id, "--recipe", product.recipe, "--json", *more)


def test_a_camera_and_a_count_are_enough(on_camera, query):
    status, lines, _ = on_camera("--count", 3)
    assert (status, [(line["record_id"], line["verdict"]) for line in lines]) == (1, [(1, "OK"), (2, "NG"), (3, "OK")])
    assert query("SELECT mode, lot, operator FROM inspections") == [("production", None, None)] * 3
    assert len(query("SELECT * FROM evidence")) == 3


@pytest.mark.parametrize("option", [["--trigger", "key"], ["--scanner"]])
def test_each_scanned_line_takes_a_picture_under_its_serial(on_camera, option, query, tmp_path, monkeypatch, configure):
    configure(alarms={"ng_in_a_row": 1})
    (typed := tmp_path / "typed").write_bytes("\ufeff =1+1 \r\n\n판-3".encode())
    with typed.open() as keyboard:
        monkeypatch.setattr("sys.stdin", keyboard)
        _, lines, notes = on_camera(*option, "--lot", "L-17", "--operator", "Shift A")
    assert [line.get("serial") for line in lines] == ["=1+1", None, "판-3"]
    assert query("SELECT serial, lot, operator FROM inspections")[2] == ("판-3", "L-17", "Shift A")
    assert "Alarm: 1 NG board in a row" in notes


def test_a_key_takes_its_picture_at_once_though_the_station_is_busy(on_camera, tmp_path, monkeypatch, wait):
    inspect = Station.inspect

    def slowly(station, frame):
        wait(lambda: len(triggers) == 2)
        return inspect(station, frame)

    triggers, trigger = [], CameraSource.trigger
    monkeypatch.setattr(CameraSource, "trigger", lambda *arguments: triggers.append(trigger(*arguments)))
    monkeypatch.setattr(Station, "inspect", slowly)
    (typed := tmp_path / "typed").write_text("SN-1\nSN-2\n")
    with typed.open() as keyboard:
        monkeypatch.setattr("sys.stdin", keyboard)
        _, lines, _ = on_camera("--trigger", "key")
    assert [(line["serial"], line["verdict"]) for line in lines] == [("SN-1", "OK"), ("SN-2", "NG")]


def test_a_setting_that_the_camera_cannot_take_is_told(command, emulator, product, tmp_path):
    emulator.serve([product.golden])
    recipe = revise(load_recipe(shutil.copytree(product.recipe, tmp_path / "r")), camera=CameraSettings(gain_db=49))
    _, _, notes = command("inspect", "--camera", emulator.id, "--recipe", recipe.folder, "--count", 1)
    assert "Camera warning: the camera's gain is 48, as it cannot be 49" in notes


def test_a_run_that_ends_short_of_its_count_is_no_pass(on_camera, tmp_path, monkeypatch):
    (typed := tmp_path / "typed").write_text("SN-1\n")
    with typed.open() as keyboard:
        monkeypatch.setattr("sys.stdin", keyboard)
        status, lines, notes = on_camera("--trigger", "key", "--count", 2)
    assert (status, lines[0]["verdict"], "stopped after 1 of 2 boards" in notes) == (2, "OK", True)


def test_the_pin_guards_the_threshold_in_production(on_camera, monkeypatch):
    set_pin("4711")
    monkeypatch.setenv("PCB_INSPECTOR_PIN", "0000")
    assert on_camera("--count", 1, "--threshold", 9)[:2] == (2, [])
    monkeypatch.setenv("PCB_INSPECTOR_PIN", "4711")
    assert on_camera("--count", 1, "--threshold", 9)[1][0]["threshold"] == 9


def test_the_camera_gets_the_recipes_settings_and_a_new_revisions(emulator, product, tmp_path, wait):
    emulator.serve([product.golden])
    recipe = load_recipe(shutil.copytree(product.recipe, tmp_path / "recipe"))
    recipe = revise(recipe, camera=CameraSettings(exposure_us=4000))
    with Station(recipe) as station, Production(station, CameraSource(emulator.id)) as production:
        assert emulator.driver.read("ExposureTime") == 4000
        production.use(revise(recipe, threshold=3, camera=CameraSettings(exposure_us=5000)))
        production.trigger()
        production.stop()
        wait(lambda: emulator.driver.read("ExposureTime") == 5000)
        assert [inspection.threshold for _, inspection in production.run()] == [3]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_watched_folder_stops_cleanly_at_a_signal_and_goes_on_where_it_was(station_process, product, tmp_path, query):
    for name, boards, ending, status in [
        ("1.png", product.good, signal.SIGTERM, 0),
        ("2.png", product.bad, signal.SIGINT, 1),
    ]:
        shutil.copy(min(boards.iterdir()), tmp_path / name)
        station = station_process("--watch", tmp_path, "--recipe", product.recipe, "--scanner")
        assert json.loads(station.stdout.readline())["image"] == str(tmp_path / name)
        station.send_signal(ending)
        assert (station.wait(), station.stdout.read()) == (status, b"")
        assert b"Traceback" not in station.stderr.read()
    assert query("SELECT mode, verdict FROM inspections") == [("production", "OK"), ("production", "NG")]


def test_nothing_of_the_line_is_loaded_until_it_is_configured(station_process, product, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    report = station_process(product.golden, "--recipe", product.recipe).communicate()[1].decode()
    modules = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "pcb_inspector.station" in modules
    assert not modules & {"zxingcpp", "pymodbus", "paho", "pypylon", "harvesters", "pcb_inspector.production"}


def test_a_run_that_cannot_start_says_why(command, emulator, product, tmp_path):
    for arguments, cause in [
        (("--camera", "emulator:0815-0007"), "0815-0007"),
        (("--watch", tmp_path / "typo"), "typo"),
        (("--watch", tmp_path, "--trigger", "auto"), "go with --camera"),
        ((product.good, "--count", 1), "go with --camera or --watch"),
    ]:
        status, lines, notes = command("inspect", "--recipe", product.recipe, "--json", *arguments)
        assert (status, lines, cause in notes, "Traceback" in notes) == (2, [], True, False)
