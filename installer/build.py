"""Builds the bundle, and round it this system's installer: a .deb on Linux, a setup program on Windows."""

import argparse
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

from installer import HERE, ROOT
from installer.deb import make_deb
from pcb_inspector import __version__

DIST = ROOT / "dist"
BUNDLE = DIST / "pcb-inspector"


def make_bundle() -> None:
    if any(package.name.startswith("nvidia") for package in distributions()):
        sys.exit("this torch is a CUDA build, which would add gigabytes; docs/install.md says how to get the CPU build")
    folders = ["--distpath", str(DIST), "--workpath", str(ROOT / "build")]
    spec = HERE / "pcb-inspector.spec"
    subprocess.run([sys.executable, "-m", "PyInstaller", "--noconfirm", *folders, spec], check=True)
    if sys.platform == "linux":  # torch alone: not every library's licence allows a change
        subprocess.run(["strip", "--strip-unneeded", *BUNDLE.glob("_internal/torch/lib/libtorch_*.so")], check=True)


def make_setup() -> Path:
    name = f"pcb-inspector-{__version__}-setup"
    values = [f"/DVersion={__version__}", f"/DBundle={BUNDLE}", f"/O{DIST}", f"/F{name}"]
    subprocess.run(["iscc", "/Q", *values, HERE / "windows" / "pcb-inspector.iss"], check=True)
    return DIST / f"{name}.exe"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fast", action="store_true", help="compress the .deb only lightly, for a trial")
    options = parser.parse_args()
    make_bundle()
    installer = make_setup() if sys.platform == "win32" else make_deb(BUNDLE, DIST, fast=options.fast)
    print(f"Built {BUNDLE} and {installer}")


if __name__ == "__main__":
    main()
