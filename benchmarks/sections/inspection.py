"""One inspection, from decoded pixels to verdict, beside the yardsticks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from statistics import median

import numpy as np

from benchmarks.boards import defects_of
from benchmarks.meters import median_s, seconds
from benchmarks.table import Table, judged, ms, times
from benchmarks.work import SIZES, Work
from benchmarks.yardsticks import PATCH_PX, paper_pixel_s, patchcore, warp_s
from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.sources.decode import read_image
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.store.recipes import load_recipe
from pcb_inspector.training.board_test import match
from pcb_inspector.training.labels import Label

_RUNS = {0.4: 200, 6: 100, 16: 100, 60: 20}
_LINEAR_SLACK = 1.25  # a megapixel may cost this much more than in the next smaller frame


@dataclass(frozen=True)
class Timed:
    median_s: float
    slowest_s: float  # the 99th percentile
    clean_s: float
    riddled_s: float
    findings: str


def measure(work: Work) -> Iterator[Table]:
    timed = {(kind, size): _time(work, size, kind) for kind in work.recipes for size in work.sizes}
    yield _inspections(timed)
    yield _yardsticks(work, timed)


def _time(work: Work, size: float, kind: str) -> Timed:
    recipe = load_recipe(work.recipe(size, kind))
    inspect = partial(open_inspector(recipe.reference, device="cpu").inspect, threshold=recipe.threshold)
    *good, bad, riddled = paths = work.boards(size, "good", "bad", "riddled")
    frames = {path: read_frame(path) for path in paths}
    rejected = sum(inspect(frames[path]).verdict is not Verdict.OK for path in good)
    found = painted = 0
    for path in (bad, riddled):
        labels = [Label(box, None) for box in defects_of(path)]
        found, painted = found + len(match(inspect(frames[path]).calls, labels)), painted + len(labels)
    # Each board follows one with another pose.
    turns = list(islice(cycle([*good, bad]), work.many(_RUNS[size])))
    spent = [seconds(partial(inspect, frames[path])) for path in turns]
    return Timed(
        median(spent),
        float(np.percentile(spent, 99)),
        median(each for path, each in zip(turns, spent, strict=True) if path != bad),
        median_s(partial(inspect, frames[riddled]), work.many(5)),
        f"{found} of {painted} found; {rejected} of {len(good)} rejected",
    )


def _inspections(timed: dict[tuple[str, float], Timed]) -> Table:
    turns = ", ".join(f"{runs} times at {size:g} MP" for size, runs in _RUNS.items())
    table = Table(
        "Inspection",
        "From decoded pixels to verdict, alignment included, with recipes taught from five boards. Four good boards "
        f"and one with three defects take turns, {turns}. "
        f"Linear: a megapixel takes at most {_LINEAR_SLACK} times as long as in the row above. "
        "The smallest frame has no room for 500 defects, and gets what fits.",
        [
            "Recipe",
            "Frame",
            "Median",
            "A megapixel (linear)",
            "99th percentile (1.5 x the median)",
            "500 defects (2 x a clean board)",
            "Defects; good boards",
        ],
    )
    before: dict[str, float] = {}
    for (kind, size), each in timed.items():
        megapixel_s = each.median_s / _pixels(size) * 1e6
        tail, crowded = each.slowest_s / each.median_s, each.riddled_s / each.clean_s
        table.add(
            kind,
            f"{size:g} MP",
            ms(each.median_s),
            judged(ms(megapixel_s), megapixel_s <= _LINEAR_SLACK * before[kind]) if kind in before else ms(megapixel_s),
            judged(times(tail), tail <= 1.5),
            judged(times(crowded), crowded <= 2),
            each.findings,
        )
        before[kind] = megapixel_s
    return table


def _yardsticks(work: Work, timed: dict[tuple[str, float], Timed]) -> Table:
    patches = work.many(20)
    paper_s = paper_pixel_s(patches)
    rival = work.patchcore_python and patchcore(
        work.patchcore_python, work.boards(work.large, "teach"), *work.boards(work.large, "bad")
    )
    table = Table(
        "Beside other methods",
        f"The paper's network runs alone under ONNX Runtime: the median of {patches} patches of {PATCH_PX} pixels, "
        "times as many as hold the frame, with the cores sharing a patch or taking one each, whichever is quicker. "
        "The floor is one JPEG decoded and one affine warp, by OpenCV. "
        + (
            f"{rival.method} A whole frame of {work.large:g} MP, shrunk to one tile, takes {ms(rival.shrunk_s)}."
            if rival
            else "PatchCore was not run: it needs `--patchcore-python`."
        ),
        [
            "Frame",
            "Floor: decode + warp",
            "The paper's network",
            "PatchCore, tiled at full size",
            *(f"Faster than the paper's, {kind} (50 x at 6 and 16 MP)" for kind in work.recipes),
        ],
    )
    for size in work.sizes:
        (path,) = work.boards(size, "bad")
        gains = [paper_s * _pixels(size) / timed[kind, size].median_s for kind in work.recipes]
        table.add(
            f"{size:g} MP",
            f"{ms(median_s(partial(read_image, path)))} + {ms(warp_s(read_image(path)))}",
            ms(paper_s * _pixels(size)),
            ms(rival.pixel_s * _pixels(size)) if rival else "not run",
            *(judged(times(gain), gain >= 50) if size in (6, 16) else times(gain) for gain in gains),
        )
    return table


def _pixels(size: float) -> int:
    (width, height), _ = SIZES[size]
    return width * height
