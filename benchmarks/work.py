"""What a section is given: the options, and inputs that are made when first asked for and then kept."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import cv2

from benchmarks.boards import draw_product
from harness import PROGRAM
from pcb_inspector.sources.decode import read_image

# By megapixels: the frame, and the distance between traces in pixels. 4608 x 3456 is the paper's camera.
SIZES = {0.4: ((768, 520), 16), 6.0: ((3000, 2000), 24), 16.0: ((4608, 3456), 32), 60.0: ((9504, 6336), 48)}
RECIPES = ("default", "quick")


@dataclass(frozen=True)
class Work:
    folder: Path
    sizes: Sequence[float]  # smallest first
    recipes: Sequence[str]
    trial: bool
    patchcore_python: Path | None

    @property
    def large(self) -> float:
        """The size for which most targets are stated, unless the options leave it out."""
        return 16.0 if 16 in self.sizes else self.sizes[-1]

    @property
    def ends(self) -> list[float]:
        return sorted({self.sizes[0], self.large})

    def many(self, count: int) -> int:
        return min(count, 3) if self.trial else count

    def kept(self, name: str, make: Callable[[Path], object]) -> Path:
        """`make` fills an empty folder. An interrupted one is never taken for whole."""
        folder, unfinished = self.folder / name, self.folder / f"{name}.unfinished"
        if not folder.exists():
            print(f"making {name}", file=sys.stderr)
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            make(unfinished)
            unfinished.rename(folder)
        return folder

    def boards(self, megapixels: float, *folders: str) -> list[Path]:
        """The JPEG files of these `boards.FOLDERS`."""
        product = self.kept(f"boards/{megapixels:g}", lambda folder: draw_product(folder, *SIZES[megapixels]))
        return [path for name in folders for path in sorted((product / name).glob("*.jpg"))]

    def saved_as(self, megapixels: float, ending: str) -> Path:
        """A folder with two of the good boards in another format."""

        def convert(folder: Path) -> None:
            for file in self.boards(megapixels, "good")[:2]:
                cv2.imwrite(str(folder / f"{file.stem}.{ending}"), read_image(file))

        return self.kept(f"boards/{megapixels:g}-{ending}", convert)

    def lot(self, files: Sequence[Path], count: int) -> Path:
        """A folder of `count` boards that repeats these files. They are links, and take no space."""
        return self._lot("links", files, count, os.link)

    def distinct_lot(self, jpegs: Sequence[Path], count: int) -> Path:
        """As `lot`, but no two files are alike, here or in another lot: Review would inspect only one of them."""
        return self._lot("copies", jpegs, count, _copy_with_comment)

    def recipe(self, megapixels: float, kind: str | None = None) -> Path:
        """One of RECIPES; without a `kind`, the first of those chosen."""
        kind = kind or self.recipes[0]

        def teach(folder: Path) -> None:
            command = [*PROGRAM, "teach", *map(str, self.boards(megapixels, "teach")), "--recipe", str(folder)]
            subprocess.run(
                [*command, "--device", "cpu", *["--quick"] * (kind == "quick")], stdout=sys.stderr, check=True
            )

        return self.kept(f"recipes/{megapixels:g}-{kind}", teach)

    def forget_recipes(self) -> None:
        shutil.rmtree(self.folder / "recipes", ignore_errors=True)

    def _lot(self, kind: str, files: Sequence[Path], count: int, put: Callable[[Path, Path], None]) -> Path:
        def fill(folder: Path) -> None:
            for number, file in enumerate(islice(cycle(files), count)):
                put(file, folder / f"{number:05}{file.suffix}")

        first = "-".join(files[0].relative_to(self.folder).parts)
        return self.kept(f"lots/{first}-{len(files)}-{count}-{kind}", fill)


def _copy_with_comment(jpeg: Path, copy: Path) -> None:
    content, comment = jpeg.read_bytes(), os.fsencode(copy)
    copy.write_bytes(content[:2] + b"\xff\xfe" + (2 + len(comment)).to_bytes(2) + comment + content[2:])
