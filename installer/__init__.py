"""Builds the bundle and the installers, and tries them. docs/install.md has the commands."""

from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
ICON = HERE / "pcb-inspector.svg"
