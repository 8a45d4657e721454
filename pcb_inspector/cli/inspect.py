"""`pcb-inspector inspect`."""

import sys
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pcb_inspector.api import choose_recipe
from pcb_inspector.cli.results import print_json, print_text
from pcb_inspector.cli.terminal import counted, note, say
from pcb_inspector.inspection.values import Inspection, Verdict
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.sources.source import Source
from pcb_inspector.station import Station
from pcb_inspector.store.log import log_path
from pcb_inspector.store.overlays import OverlayFolder
from pcb_inspector.teaching.report import Progress

EXIT_STATUS = {Verdict.OK: 0, Verdict.NG: 1, Verdict.ERROR: 2}


def run_inspect(options: Namespace) -> int:
    started = time.perf_counter()
    source = FolderSource(options.boards)
    recipe = choose_recipe(options.recipe, options.golden, options.threshold, options.mm_per_px, options.model)
    verdicts: Counter[Verdict] = Counter()
    with Station(recipe, device=options.device) as station, _progress(wanted=not options.json) as progress:
        overlays = OverlayFolder(options.overlays) if options.overlays else None
        for inspection, overlay in _inspect(source, station, overlays):
            if options.json:
                print_json(inspection, overlay)
            else:
                print_text(inspection)
            verdicts[inspection.verdict] += 1
            progress(f"{verdicts.total()} of {source.total}", verdicts.total() / source.total)
    if source.passed_over:
        note(f"Passed over {counted(len(source.passed_over), 'other file')}, such as {source.passed_over[0]}")
    if not options.json:
        counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict)
        say(f"{counted(source.total, 'board')} in {time.perf_counter() - started:.1f} s: {counts}")
        say(f"Recorded in {log_path()}")
    return max(EXIT_STATUS[verdict] for verdict in verdicts)


def _inspect(
    source: Source, station: Station, overlays: OverlayFolder | None
) -> Iterator[tuple[Inspection, Path | None]]:
    with closing(source.frames()) as frames:
        for frame in frames:  # one by one, since an overlay needs the frame as well as its inspection
            (inspection,) = station.run([frame])
            yield inspection, overlays.save(frame.pixels, inspection) if overlays and frame.pixels is not None else None


@contextmanager
def _progress(*, wanted: bool) -> Iterator[Progress]:
    if wanted and sys.stderr.isatty():
        from pcb_inspector.cli.progress import progress_bar  # rich is slow to import

        with progress_bar() as progress:
            yield progress
    else:
        yield lambda stage, share: None
