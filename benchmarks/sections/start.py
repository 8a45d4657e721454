"""From the start of the process to something useful."""

import sys
from collections.abc import Iterator
from statistics import median

from benchmarks.meters import line_times
from benchmarks.table import Table, within
from benchmarks.work import Work
from harness import PROGRAM

_FIRST_VERDICT = (
    "import sys, pcb_inspector; print(next(pcb_inspector.inspect(sys.argv[1], recipe=sys.argv[2])).verdict)"
)


def measure(work: Work) -> Iterator[Table]:
    runs = 1 if work.trial else 3

    def first_line(target_s: float, *command: object) -> str:
        return within(median(line_times(*command)[0] for _ in range(runs)), target_s)

    table = Table(
        "Start",
        f"From starting the process, with its files in the system's cache; medians of {runs}. The window is ready "
        "when it has opened a recipe and a folder, and offers Start.",
        ["Frame", "`--help` (0.3 s)", "First verdict, command line (2 s)", "In Python (2 s)", "Window ready (3 s)"],
    )
    for size in work.ends:
        recipe, (board,) = work.recipe(size), work.boards(size, "bad")
        window = ("window", "--recipe", recipe, "--folder", board.parent)
        table.add(
            f"{size:g} MP",
            first_line(0.3, *PROGRAM, "--help"),
            first_line(2, *PROGRAM, "inspect", board, "--recipe", recipe),
            first_line(2, sys.executable, "-c", _FIRST_VERDICT, board, recipe),
            first_line(3, sys.executable, "-m", "benchmarks.ready", *window),
        )
    yield table
