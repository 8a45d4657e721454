"""Each fault is really there. The doctor has to name it, say what to do, and change nothing."""

import json
import os
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import genicam
import numpy as np
import onnx
import pytest

from pcb_inspector.autoencoder import runtime
from pcb_inspector.cli import doctor
from pcb_inspector.paths import MODELS, data_folder
from pcb_inspector.store import database


@pytest.fixture
def examine(run, contents):
    """The findings of one check that are not OK, as text."""

    def examine(check, *more, status):
        before = contents(data_folder())
        found, out = run("doctor", "--here", "--json", "--only", check, *more)
        ills = [finding for finding in map(json.loads, out.splitlines()) if finding["level"] != "OK"]
        assert (found, contents(data_folder())) == (status, before), out
        assert all(finding["advice"] for finding in ills)
        return "\n".join(f"{finding['text']} > {finding['advice']}" for finding in ills)

    return examine


def sql(home, statement):
    with closing(sqlite3.connect(home / "log.sqlite", isolation_level=None)) as log:
        log.executescript(statement)


def overwrite(path, place):
    with path.open("r+b") as file:
        file.seek(place)
        file.write(b"\xff" * 64)


def evidence(home):
    return next(home.rglob("1.zip"))


@pytest.mark.parametrize("check", ["runtime", "device", "teaching", "cameras", "folder", "log"])
def test_a_sound_station_has_no_findings(home, examine, check):
    sql(home, "DELETE FROM outbox")
    (home / "settings.ini").chmod(0o644)
    mode = (home / "settings.ini").stat().st_mode
    assert examine(check, status=0) == ""
    assert (home / "settings.ini").stat().st_mode == mode


def test_an_empty_data_folder_stays_empty(run):
    assert run("doctor", "--here", "--only", "folder", "--only", "log")[0] == 0
    assert not any(data_folder().iterdir())


def test_a_new_station_is_sound_and_gets_no_data_folder(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PCB_INSPECTOR_HOME", str(tmp_path / "new"))
    status, out = run("doctor", "--only", "log")
    assert (status, "0 faults, 0 warnings" in out) == (0, True)
    assert "can be made" in run("doctor", "--here", "--only", "folder")[1]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("check", "harm", "status", "words"),
    [
        ("folder", lambda h: (h / "settings.ini").write_text("[plc]\nport = x"), 2, r"\[plc\] port.* > Correct"),
        ("folder", lambda h: (h / "settings.ini").write_text("[codes]\nrecipes = A* -> gone"), 2, "no recipe at"),
        ("folder", lambda h: (h / "settings.ini").write_text("[evidence]\nbudget_gb = 1e6"), 1, "may grow by"),
        (
            "folder",
            lambda h: (h / "settings.ini").write_text("[mes]\nenabled=yes\nhost=mes\ntls=yes\nca_file=gone.pem"),
            2,
            "gone.pem cannot be read",
        ),
        ("folder", lambda h: (h / "pin.json").write_text("{"), 2, "set a new PIN"),
        ("folder", lambda h: overwrite(next(h.rglob("golden-*")), 99), 2, "sensor: .*has changed.* > Roll"),
        ("folder", lambda h: (shutil.rmtree(h / "evidence"), (h / "evidence").touch()), 2, "cannot write in .*evid"),
        ("folder", lambda h: (h / "diagnostics").touch(), 1, "diagnostic log .* cannot be written"),
        ("log", lambda h: overwrite(h / "log.sqlite", 0), 2, "not a database.* > .*Restore"),
        ("log", lambda h: overwrite(h / "log.sqlite", 4096), 2, "(malformed|damaged).* > .*Restore"),
        ("log", lambda h: overwrite(h / "reviews.sqlite", 4096), 2, "review file.* > .*Restore"),
        ("log", lambda h: sql(h, "PRAGMA user_version = 99"), 2, "schema 99.* > Update"),
        ("log", lambda h: sql(h, "DROP TRIGGER tally_board"), 2, "lacks tally_board"),
        ("log", lambda h: evidence(h).unlink(), 1, "missing: 1 of 3"),
        ("log", lambda h: evidence(h).write_bytes(b"PK"), 2, "damaged or unreadable: 1"),
        ("log", lambda h: overwrite(evidence(h), 500), 2, "damaged or unreadable: 1"),
        ("log", lambda h: sql(h, "UPDATE inspections SET time_utc = '2020'"), 1, "MES: 3 > .*send"),
    ],
)
def test_a_fault_in_the_data_is_named(home, examine, check, harm, status, words):
    harm(home)
    assert re.search(words, examine(check, status=status))


def test_a_locked_log_is_a_fault_and_a_log_in_use_is_not(home, run, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_S", 0.01)
    with closing(sqlite3.connect(home / "log.sqlite", isolation_level=None)) as other:
        other.execute("DELETE FROM outbox")
        assert run("doctor", "--here", "--only", "log")[0] == 0
        other.execute("BEGIN IMMEDIATE")
        status, out = run("doctor", "--here", "--only", "log")
    assert (status, "database is locked" in out, "Close the program that holds it" in out) == (2, True, True)


def test_neither_an_old_schema_nor_what_a_killed_run_left_is_touched(home, examine, boards, tmp_path):
    with closing(sqlite3.connect(home / "log.sqlite", isolation_level=None)) as killed:
        killed.execute("DELETE FROM outbox")
        left = shutil.copytree(home, tmp_path / "left")
    shutil.copytree(left, home, dirs_exist_ok=True)
    assert examine("log", status=0) == ""
    for file in home.glob("log.sqlite*"):
        file.unlink()
    shutil.copy(boards.with_name("log-1") / "log.sqlite", home)
    assert examine("log", status=0) == ""


def test_a_read_only_folder(home, process, bound_by_rights):
    home.chmod(0o555)
    done = process("doctor", "--here", "--only", "folder", "--only", "log", within=bound_by_rights)
    home.chmod(0o755)
    assert done.returncode == 2
    assert f"cannot write in {home}: Permission denied" in done.stdout
    assert "log.sqlite is read-only" in done.stdout


def test_a_full_disk(process, small_disk):
    disk, within = small_disk
    done = process("doctor", "--here", "--only", "folder", within=within, PCB_INSPECTOR_HOME=str(disk))
    assert (done.returncode, "all but full" in done.stdout) == (2, True)


def test_a_model_that_loads_but_misjudges(examine, tmp_path, monkeypatch):
    shutil.copytree(MODELS, tmp_path / "models")
    model = onnx.load(MODELS / "base.onnx")
    (last_bias,) = (each for each in model.graph.initializer if each.dims == [4])
    last_bias.raw_data = np.float32([99, 0, 0, 0]).tobytes()  # it finds a defect everywhere
    onnx.save(model, tmp_path / "models" / "base.onnx")
    monkeypatch.setattr(runtime, "MODELS", tmp_path / "models")
    monkeypatch.setattr(runtime, "shipped_model", runtime.shipped_model.__wrapped__)
    assert re.search("board_01.jpg is OK, but was judged (NG|ERROR).* > Install", examine("runtime", status=2))
    (tmp_path / "models" / "base.onnx").unlink()
    assert "base.onnx" in examine("runtime", status=2)


def test_an_absent_device(examine):
    if "CUDAExecutionProvider" in sys.modules["onnxruntime"].get_available_providers():
        pytest.skip("this computer may have CUDA")
    assert "CUDA is not available" in examine("device", "--device", "cuda", status=2)


def test_producers_are_loaded_but_never_asked_for_cameras(home, examine, tmp_path, monkeypatch):
    monkeypatch.setattr("harvesters.core.Harvester.update", lambda _: pytest.fail("a search"))
    monkeypatch.setattr("pypylon.pylon.TlFactory.EnumerateDevices", lambda *_: pytest.fail("a search"))
    (broken := tmp_path / "broken.cti").write_text("no library")
    working = next(Path(genicam.__file__).parents[1].glob("genicam*/**/viky.cti"))
    (home / "settings.ini").write_text(f"[station]\nproducers =\n {working}\n {broken}\n {tmp_path / 'gone.cti'}")
    first, second = examine("cameras", status=2).splitlines()
    assert "broken.cti is not a GenTL producer" in first
    assert "no such GenTL producer" in second


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's loader")
@pytest.mark.parametrize(
    ("library", "package"), [("libEGL.so.1", "libegl1"), ("libxcb-icccm.so.4", "libxcb-icccm4")], ids=["Qt", "plugin"]
)
def test_a_system_library_that_does_not_load(run, tmp_path, monkeypatch, library, package):
    (tmp_path / library).touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    for name in ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    status, out = run("doctor", "--only", "window")
    assert (status, f"sudo apt install {package}\n" in out) == (2, True), out


def test_a_library_that_crashes_or_hangs_costs_only_its_own_check(run, tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("import os\nos.abort()")
    (tmp_path / "numpy.py").write_text("raise ImportError('no numpy')")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    status, out = run("doctor", "--only", "teaching", "--only", "runtime")
    assert (status, "crashed with status" in out, "no numpy" in out, "2 faults" in out) == (2, True, True, True)
    (tmp_path / "torch.py").write_text("import time\ntime.sleep(999)")
    monkeypatch.setattr(doctor, "PATIENCE_S", 0.2)
    assert "did not end" in run("doctor", "--only", "teaching")[1]
