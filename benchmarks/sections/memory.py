"""The most memory that inspecting a folder takes."""

import sys
from collections.abc import Iterator

from benchmarks.meters import peak_bytes
from benchmarks.table import Table, judged, mb
from benchmarks.work import Work
from harness import PROGRAM

_IN_PYTHON = "import sys, pcb_inspector\nfor board in pcb_inspector.inspect(sys.argv[1], recipe=sys.argv[2]): pass"


def measure(work: Work) -> Iterator[Table]:
    count = work.many(18)
    table = Table(
        "Peak memory while inspecting",
        f"The resident size of the whole process, over a folder of {count} good and bad boards, some with 500 defects. "
        "The target is 1 GB at 16 MP.",
        ["Frame", "Command line", "Python", "Window: Operate", "Window: Review"],
    )
    for size in work.ends:
        recipe, folder = work.recipe(size), work.distinct_lot(work.boards(size, "good", "bad", "riddled"), count)
        peaks = [
            peak_bytes(*PROGRAM, "inspect", folder, "--recipe", recipe),
            peak_bytes(sys.executable, "-c", _IN_PYTHON, folder, recipe),
            *(
                peak_bytes(sys.executable, "-m", "benchmarks.desk", way, recipe, folder)
                for way in ("operate", "review")
            ),
        ]
        table.add(f"{size:g} MP", *(judged(mb(peak), peak <= 1e9) if size <= 16 else mb(peak) for peak in peaks))
    yield table
