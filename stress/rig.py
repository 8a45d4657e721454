"""A tiny drawn product and data folders for it. Small boards leave most of the time to the code that stores them."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from harness.blots import blotted
from harness.camera import serve
from pcb_inspector.api import teach
from pcb_inspector.store.log import log_path
from pcb_inspector.store.schema import MIGRATIONS
from pcb_inspector.store.settings import save_settings, settings_from
from pcb_inspector.synthetic.samples import sample_boards

RECIPE = "board"
OLD_RECORDS = 2000  # in a log that is to be migrated


class Rig:
    """`stock` is twenty pictures: sixteen good boards, three bad ones and a dark frame."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder = folder
        self.home = self.use(folder / "home")
        pictures = [sample.pixels for sample in sample_boards(seed, good=22, bad=0, size=(128, 96), pitch_px=8)]
        marred = [blotted(pictures[19 + n], (50 + 25 * n, 60), 6) for n in range(3)]
        good, bad = pictures[3:19], [*marred, np.zeros_like(pictures[0])]
        self.taught_from = self._saved("good", pictures[:3])
        self.stock = self._saved("stock", [each for n in range(4) for each in (*good[4 * n : 4 * n + 4], bad[n])])
        self.recipe = teach(self.taught_from, folder / RECIPE, quick=True)

    def use(self, home: Path) -> Path:
        """The data folder of this process, and of the children that it starts from now on."""
        os.environ["PCB_INSPECTOR_HOME"] = str(home)
        self.home = home
        return home

    def new_home(self, home: Path, **settings: dict[str, object]) -> None:
        """With the recipe, the emulated camera set to serve the stock round and round, and no log yet."""
        self.use(home)
        shutil.copytree(self.recipe.folder, home / "recipes" / RECIPE)
        if settings:
            save_settings(settings_from(settings))
        serve(self.stock)

    def lot(self, name: str, boards: int) -> Path:
        """A folder with the stock, round and round."""
        (folder := self.folder / name).mkdir(parents=True)
        stock = sorted(self.stock.iterdir())
        for number in range(boards):
            (folder / f"{number:06}.png").hardlink_to(stock[number % len(stock)])
        return folder

    def _saved(self, name: str, pictures: list[np.ndarray]) -> Path:
        (folder := self.folder / name).mkdir()
        for number, pixels in enumerate(pictures):
            cv2.imwrite(str(folder / f"{number:02}.png"), pixels)
        return folder


def write_schema_1_log() -> None:
    with closing(sqlite3.connect(log_path())) as log:
        log.executescript(";".join(["PRAGMA journal_mode = WAL", *MIGRATIONS[0], "PRAGMA user_version = 1"]))
        with log:
            log.executemany(
                """INSERT INTO inspections (time_utc, mode, source, working_folder, threshold, score, verdict,
                elapsed_ms) VALUES ('2026-01-01T00:00:00.000+00:00', 'offline', 'old', '/', 1, 0.5, 'OK', 1)""",
                [()] * OLD_RECORDS,
            )
