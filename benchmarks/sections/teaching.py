"""The time and memory of teaching, from a few small boards and from fifty large ones, through each interface."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.boards import SEED
from benchmarks.meters import usage
from benchmarks.table import Table, judged, mb, whole_s
from benchmarks.work import SIZES, Work
from harness import PROGRAM
from pcb_inspector.paths import data_folder
from pcb_inspector.sources.decode import read_image
from pcb_inspector.store.recipes import load_recipe
from pcb_inspector.synthetic.samples import sample_boards

_MOST_BYTES = 3e9
_FEW, _MANY = 5, 50
_FROM_PYTHON = "import sys, pcb_inspector; pcb_inspector.teach(sys.argv[1], sys.argv[3], quick='--quick' in sys.argv)"
_AS_THE_WINDOW_DOES = """
import sys
from pathlib import Path
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.teach_child import teach_in_child
from pcb_inspector.teaching.first_look import first_look
from pcb_inspector.teaching.order import Order
source = FolderSource([Path(sys.argv[1])])
look = first_look(source.frames())
teach_in_child(source.images, Order(sys.argv[3], quick='--quick' in sys.argv))
"""
# Each is followed by: FOLDER --recipe RECIPE [--quick]
INTERFACES = {
    "command line": (*PROGRAM, "teach"),
    "Python": (sys.executable, "-c", _FROM_PYTHON),
    "window": (sys.executable, "-c", _AS_THE_WINDOW_DOES),
}


@dataclass(frozen=True)
class Case:
    interface: str
    kind: str  # of recipe
    megapixels: float
    count: int
    assembled: bool = False


def measure(work: Work) -> Iterator[Table]:
    table = Table(
        "Teaching",
        "From JPEG files to a saved recipe, with the start of the program. Nine drawn bare boards come again in other "
        "places; assembled ones all differ, and are drawn at 1 MP and enlarged. Memory is the peak of all processes "
        "together. For the window, its first look at the boards and its child process run without the window itself.",
        ["Through", "Recipe", "Boards", "Time", "Memory (3 GB)", "Taught"],
    )
    for number, case in enumerate(_cases(work)):
        table.add(*_row(work, case, data_folder() / f"taught-{number}"))
    yield table


def _cases(work: Work) -> Iterator[Case]:
    """Training takes as long on any product, and most of the time, so each interface does it once."""
    usual, few, many = work.recipes[0], work.many(_FEW), work.many(_MANY)
    if usual != "quick":
        yield from (Case("command line", "quick", size, few) for size in work.ends)
    yield Case("command line", usual, work.sizes[0], few)
    yield Case("Python", usual, work.large, few)
    yield Case("window", usual, work.large, many)
    if not work.trial:  # three assembled boards would be too few
        yield Case("command line", "quick", work.large, many, assembled=True)


def _row(work: Work, case: Case, recipe: Path) -> tuple[str, ...]:
    product = "assembled" if case.assembled else "bare"
    write = partial(_write_assembled, case) if case.assembled else partial(_write_bare, work, case)
    boards = work.kept(f"teaching/{case.megapixels:g}-{product}-{case.count}", write)
    spent_s, peak = usage(
        *INTERFACES[case.interface], boards, "--recipe", recipe, *["--quick"] * (case.kind == "quick")
    )
    report = load_recipe(recipe).report
    return (
        case.interface,
        case.kind,
        f"{case.count} {product}, {case.megapixels:g} MP",
        whole_s(spent_s),
        judged(mb(peak), peak <= _MOST_BYTES),
        f"{len(report.left_out)} left out{', coarse view' if report.parts_move else ''}",
    )


def _write_bare(work: Work, case: Case, folder: Path) -> None:
    """Each is moved a little, since teaching leaves out a copy."""
    for number, path in enumerate(islice(cycle(work.boards(case.megapixels, "teach", "good")), case.count)):
        cv2.imwrite(str(folder / f"{number}.jpg"), np.roll(read_image(path), number // 4, 1))


def _write_assembled(case: Case, folder: Path) -> None:
    for number, sample in enumerate(sample_boards(SEED, good=case.count, bad=0, size=(1040, 750), play_px=6)):
        cv2.imwrite(str(folder / f"{number}.jpg"), cv2.resize(sample.pixels, SIZES[case.megapixels][0]))
