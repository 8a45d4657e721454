"""run.py and the menu entry."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """run.py in an empty checkout, with the commands that it would run written down instead."""
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    spec = importlib.util.spec_from_file_location("launcher", tmp_path / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.commands = []

    def succeeds(command):
        module.commands.append(" ".join(map(str, command)))
        module.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        module.PYTHON.touch()
        return True

    monkeypatch.chdir(tmp_path)
    module.succeeds, module.hand_over, module.can_load = succeeds, list, lambda _: True
    module.TEST_PROGRAMS = {}
    return module


def test_set_up_runs_once_and_again_when_the_dependencies_change(launcher):
    assert launcher.main([])[-2:] == ["pcb_inspector", "demo"]
    make, install = launcher.commands
    assert "venv" in make
    assert "-c constraints.txt" in install
    assert launcher.main(["inspect", "a b", "--json"])[-3:] == ["inspect", "a b", "--json"]
    assert launcher.main(["test", "-q"]) == ["-m", "pytest", "-q"]
    assert len(launcher.commands) == 2
    (launcher.ROOT / "constraints.txt").write_text("torch==9\n")
    launcher.main([])
    assert launcher.commands[-1] == install
    assert launcher.commands.count(make) == 1


def test_a_failed_install_is_reported_and_tried_again(launcher, capsys):
    working = launcher.succeeds
    launcher.succeeds = lambda command: working(command) and "install" not in command
    assert launcher.main([]) == launcher.main([]) == 2
    assert capsys.readouterr().err.count("pip could not install") == 2


@pytest.mark.skipif(sys.platform != "linux", reason="Qt's wheels are complete elsewhere")
def test_only_missing_qt_libraries_are_installed_and_only_for_the_window(launcher):
    wanted = []
    launcher.can_load, launcher.apt_install = lambda library: "cursor" not in library, wanted.extend
    launcher.main(["inspect", "boards"])
    assert wanted == []
    launcher.main([])
    assert wanted == ["libxcb-cursor0"]


def test_the_tests_programs_are_installed_for_the_tests_alone(launcher):
    wanted = []
    launcher.TEST_PROGRAMS, launcher.apt_install = {"no-such-broker": "its-package"}, wanted.extend
    launcher.main([])
    assert wanted == []
    launcher.main(["test"])
    assert wanted == ["its-package"]


def test_the_menu_entry_is_added_and_removed(tmp_path):
    command = [sys.executable, ROOT / "installer/menu_entry.py"]
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    entry = tmp_path / "applications/pcb-inspector.desktop"
    subprocess.run(command, env=environment, check=True)
    assert 'run.py" window\n' in entry.read_text(encoding="utf-8")
    subprocess.run([*command, "--remove"], env=environment, check=True)
    assert not entry.exists()
