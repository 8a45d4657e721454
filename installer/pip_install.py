"""Installs the wheel, and then the last commit by its git URL, each in a new environment, and tries them there."""

import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import version
from pathlib import Path

from installer import ROOT
from installer.program import Program
from installer.smoke import try_demo, try_inspecting, try_teaching


def build_wheel(folder: Path) -> Path:
    _pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    return wheel


def install(source: str, environment: Path) -> Path:
    """Returns the program. torch is held to the build that is here, since an open range takes gigabytes of CUDA."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    _pip("--python", environment, "install", "--no-compile", source, f"torch=={version('torch')}")
    return Path(sysconfig.get_path("scripts", "venv", {"base": str(environment)}), "pcb-inspector")


def _pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as wheels:
        for source in (str(build_wheel(Path(wheels))), f"git+{ROOT.as_uri()}"):
            print(source, flush=True)
            with tempfile.TemporaryDirectory() as home:
                program = Program(install(source, Path(home, "environment")), Path(home))
                verdicts = try_demo(program)
                try_teaching(program, "--quick")
                try_inspecting(program, verdicts)


if __name__ == "__main__":
    main()
