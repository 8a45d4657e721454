"""The parts of installer/ that need no build. `installer.smoke` and `installer.pip_install` try the real thing."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

import pypylon
import PySide6
import pytest

from installer import launch, licences, smoke
from installer.deb import make_deb
from installer.program import Program
from pcb_inspector import __version__

needs_dpkg = pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs Debian's tools")


def test_the_bundle_runs_the_products_children_and_no_other_module():
    assert launch.module_and_arguments(["inspect", "-m"]) == ("pcb_inspector", ["inspect", "-m"])
    assert launch.module_and_arguments(["-P", "-m", "pcb_inspector.teach_child"]) == ("pcb_inspector.teach_child", [])
    assert launch.module_and_arguments(["-P", "-m", "pdb"]) == ("pcb_inspector", ["-P", "-m", "pdb"])


def test_the_launcher_passes_a_childs_arguments_on():
    command = [sys.executable, "-P", launch.__file__, "-P", "-m", "pcb_inspector", "--version"]
    assert subprocess.check_output(command, text=True).split() == ["pcb-inspector", __version__]


@needs_dpkg
def test_the_package_is_for_every_user_whatever_the_builders_umask(tmp_path):
    umask = os.umask(0o077)
    try:
        (bundle := tmp_path / "bundle").mkdir()
        (bundle / "pcb-inspector").touch(0o700)
        (bundle / "model.onnx").write_bytes(b"weights")
        deb = make_deb(bundle, tmp_path, fast=True)
    finally:
        os.umask(umask)
    assert subprocess.check_output(["dpkg-deb", "--field", deb, "Version"], text=True).strip() == __version__
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(["dpkg-deb", "--fsys-tarfile", deb]))) as files:
        assert {member.uid for member in files} == {0}
        assert {member.mode for member in files if member.isdir()} == {0o755}
        assert files.getmember("./opt/pcb-inspector/pcb-inspector").mode == 0o755
        assert files.getmember("./opt/pcb-inspector/model.onnx").mode == 0o644
        assert files.getmember("./usr/bin/pcb-inspector").linkname == "/opt/pcb-inspector/pcb-inspector"
        entry = files.extractfile("./usr/share/applications/pcb-inspector.desktop").read()
        assert b"Exec=pcb-inspector window\nIcon=pcb-inspector\n" in entry
        assert files.getmember("./usr/share/icons/hicolor/scalable/apps/pcb-inspector.svg").size


@needs_dpkg
def test_the_licences_are_those_of_what_is_bundled(tmp_path):
    library = next(Path("/usr/lib").glob("*/libz.so.1"))
    licences.gather([Path(pypylon.__file__), Path(PySide6.__file__), library], tmp_path)

    def texts(folders):
        return "".join(file.read_text("utf-8") for file in tmp_path.glob(f"{folders}/*"))

    assert "Basler AG\nRedistribution" in texts(f"pypylon-{version('pypylon')}")
    assert "LGPL-3.0" in texts("PySide6*")
    assert "Mark Adler" in texts("zlib1g-*")
    assert "Python Software Foundation" in texts("Python-*")
    assert (tmp_path / "LGPL-3.0.txt").exists()
    assert not texts("torch-*")


def test_the_smoke_tests_steps_fit_the_program(tmp_path, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    program = Program(Path(sys.executable).with_name("pcb-inspector"), tmp_path)
    assert set(smoke.try_demo(program).values()) == {"OK", "NG"}
    smoke.try_camera(program)
    with pytest.raises(SystemExit, match="no recipe"):
        smoke.try_inspecting(program, {})
