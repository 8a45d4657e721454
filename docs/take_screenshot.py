"""Retakes the manual's pictures from the real window on drawn boards: python docs/take_screenshot.py

Each file in docs/scenes has a generator, `scenes(stage)`. It works the window, and yields a name whenever there is a
picture to take: of the window, or of the widget that it yields with the name.
"""

import argparse
import os
import runpy
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from pcb_inspector.demo import demo_recipe
from pcb_inspector.gui.main_window import MainWindow
from pcb_inspector.gui.theme import apply_theme

# isort: split

from PySide6.QtWidgets import QApplication, QWidget

DOCS = Path(__file__).resolve().parent
PATIENCE_S = 600


@dataclass(frozen=True)
class Stage:
    window: MainWindow
    folder: Path  # temporary

    def wait(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            if time.monotonic() > deadline:
                raise SystemExit("the window did not reach the state that the scene waits for")
            time.sleep(0.02)
            QApplication.processEvents()


def save(widget: QWidget, target: Path) -> None:
    for _ in range(5):  # each round lays out one more level of widgets
        QApplication.processEvents()
    if not widget.grab().save(str(target)):
        raise SystemExit(f"cannot write {target}")
    with Image.open(target) as picture:
        small = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
    small.save(target, optimize=True)


def play(script: Path, size: list[int], out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PCB_INSPECTOR_HOME"] = str(Path(folder, "data"))  # the user's own recipes and log stay out of it
        demo_recipe()
        window = MainWindow()
        try:
            window.resize(*size)
            window.show()
            window.activateWindow()
            for scene in runpy.run_path(str(script))["scenes"](Stage(window, Path(folder))):
                name, widget = (scene, window) if isinstance(scene, str) else scene
                save(widget, out / f"{name}.png")
        finally:
            window.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Retakes the manual's pictures.")
    parser.add_argument("scripts", nargs="*", help="names of files in docs/scenes; all of them by default")
    parser.add_argument("--size", default="1366x768")
    parser.add_argument("--out", type=Path, default=DOCS / "images")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication(["pcb-inspector"])
    apply_theme(application)
    options.out.mkdir(parents=True, exist_ok=True)
    for script in [DOCS / "scenes" / f"{name}.py" for name in options.scripts] or sorted(DOCS.glob("scenes/*.py")):
        play(script, [int(side) for side in options.size.split("x")], options.out)
