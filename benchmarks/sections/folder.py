"""A folder through each interface, with decoding, the log and the evidence."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import pcb_inspector
from benchmarks import desk
from benchmarks.meters import a_board_s, line_times, seconds
from benchmarks.table import Table, judged, ms, times, within
from benchmarks.work import Work
from harness import PROGRAM
from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.paths import data_folder
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.store.recipes import load_recipe

_BOARDS = {0.4: 150, 6: 40, 16: 25, 60: 10}
_OTHER_BOARDS = 10


def measure(work: Work) -> Iterator[Table]:
    yield _interfaces(work)
    yield _other_ways(work)


def _interfaces(work: Work) -> Table:
    table = Table(
        "A folder of JPEG files",
        f"The time from verdict to verdict while files are waiting, with a {work.recipes[0]} recipe. The target is "
        "1.5 times one decode and one inspection, each timed alone. The boards are good, so that Operate keeps "
        f"drawing new ones in a window of {desk.SCREEN[0]} x {desk.SCREEN[1]}.",
        [
            "Frame",
            "Decode + inspection",
            "Command line",
            "Python",
            "Window: Operate",
            "Window: Review",
            "The window's longest stall (100 ms)",
        ],
    )
    for size in (size for size in work.sizes if size <= work.large):
        recipe, files = work.recipe(size), work.boards(size, "good")
        folder, alone_s = work.distinct_lot(files, work.many(_BOARDS[size])), _alone_s(recipe, files)
        runs = [
            line_times(*PROGRAM, "inspect", folder, "--recipe", recipe, "--json"),
            [perf_counter() for _ in pcb_inspector.inspect(folder, recipe=recipe)],
        ]
        stalls_s = []
        for through in (desk.operate, desk.review):
            with desk.open_window() as window:
                moments, stall_s = through(window, recipe, folder)
            runs.append(moments)
            stalls_s.append(stall_s)
        table.add(f"{size:g} MP", ms(alone_s), *(_against(run, alone_s) for run in runs), within(max(stalls_s), 0.1))
    return table


def _other_ways(work: Work) -> Table:
    size, count = work.large, work.many(_OTHER_BOARDS)
    recipe, jpegs = work.recipe(size), work.boards(size, "good")
    table = Table(
        "Other files and options",
        f"The same on the command line, at {size:g} MP. A JPEG file is its own evidence; others are packed as PNG.",
        ["Run", "Decode + inspection", "A board"],
    )

    def run(files: Sequence[Path], *options: object) -> list[float]:
        return line_times(*PROGRAM, "inspect", work.lot(files, count), "--json", *options)

    for ending in ("png", "bmp"):
        files = sorted(work.saved_as(size, ending).iterdir())
        alone_s = _alone_s(recipe, files)
        table.add(f"{ending.upper()} files", ms(alone_s), _against(run(files, "--recipe", recipe), alone_s))
    table.add("`--overlays`", "", ms(a_board_s(run(jpegs, "--recipe", recipe, "--overlays", data_folder() / "seen"))))
    table.add("`--golden`", "", ms(a_board_s(run(jpegs, "--golden", work.boards(size, "teach")[0]))))
    watching = ("--watch", work.distinct_lot(jpegs, count), "--count", count, "--recipe", recipe)
    table.add("`--watch`, in production", "", ms(a_board_s(line_times(*PROGRAM, "inspect", "--json", *watching))))
    return table


def _alone_s(recipe: Path, files: Sequence[Path]) -> float:
    inspector = open_inspector(load_recipe(recipe).reference, device="cpu")
    decode_s = median(seconds(partial(read_frame, file)) for file in files)
    return decode_s + median(seconds(partial(inspector.inspect, frame, 1)) for frame in [*map(read_frame, files)] * 2)


def _against(moments: Sequence[float], alone_s: float) -> str:
    ratio = a_board_s(moments) / alone_s
    return judged(f"{ms(a_board_s(moments))}: {times(ratio)}", ratio <= 1.5)
