"""`pcb-inspector inspect`."""

import time
from argparse import Namespace
from collections import Counter
from collections.abc import Generator
from contextlib import closing

from pcb_inspector.api import choose_recipe
from pcb_inspector.cli.progress import progress_bar
from pcb_inspector.cli.results import print_json, print_text
from pcb_inspector.cli.terminal import counted, note, say
from pcb_inspector.errors import InspectorError
from pcb_inspector.inspection.values import Frame, Inspection, Verdict
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.station import Mode, Station
from pcb_inspector.store.log import log_path
from pcb_inspector.store.lots import Lot
from pcb_inspector.store.overlays import OverlayFolder

EXIT_STATUS = {Verdict.OK: 0, Verdict.NG: 1, Verdict.ERROR: 2}


def run_inspect(options: Namespace) -> int:
    started = time.perf_counter()
    _check_together(options)
    files = FolderSource(options.boards) if options.boards else None
    recipe = choose_recipe(options.recipe, options.golden, options.threshold, options.mm_per_px, options.model)
    mode = Mode.OFFLINE if files else Mode.PRODUCTION
    verdicts: Counter[Verdict] = Counter()
    with Station(recipe, mode=mode, device=options.device, lot=Lot(options.lot, options.operator)) as station:
        overlays = OverlayFolder(options.overlays) if options.overlays else None
        with closing(_from_files(station, files, options) if files else _from_the_line(station, options)) as boards:
            for frame, inspection in boards:
                overlay = overlays.save(frame.pixels, inspection) if overlays and frame.pixels is not None else None
                if options.json:
                    print_json(inspection, overlay, in_production=not files)
                else:
                    print_text(inspection)
                verdicts[inspection.verdict] += 1
    if not options.json:
        counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict)
        say(f"{counted(verdicts.total(), 'board')} in {time.perf_counter() - started:.1f} s: {counts}")
        say(f"Recorded in {log_path()}")
    if verdicts.total() < (options.count or 0):  # status 0 would say that all the boards asked for are OK
        raise InspectorError(f"stopped after {verdicts.total()} of {counted(options.count, 'board')}")
    return max((EXIT_STATUS[verdict] for verdict in verdicts), default=0)


def _check_together(options: Namespace) -> None:
    if options.boards and (options.count or options.scanner):
        raise InspectorError("--count and --scanner go with --camera or --watch")
    if options.camera is None and (options.trigger or options.producer):
        raise InspectorError("--trigger and --producer go with --camera")


def _from_files(
    station: Station, files: FolderSource, options: Namespace
) -> Generator[tuple[Frame, Inspection], None, None]:
    with closing(station.run_files(files.images)) as boards, progress_bar(wanted=not options.json) as progress:
        for done, board in enumerate(boards, start=1):
            yield board
            progress(f"{done} of {files.total}", done / files.total)
    if files.passed_over:
        note(f"Passed over {counted(len(files.passed_over), 'other file')}, such as {files.passed_over[0]}")


def _from_the_line(station: Station, options: Namespace) -> Generator[tuple[Frame, Inspection], None, None]:
    from pcb_inspector.cli.live import live_boards  # not at the top: files should not wait for what the line needs

    return live_boards(station, options)
