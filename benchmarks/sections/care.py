"""Keeping evidence, backing it up and checking the station."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from benchmarks.large_log import install_log
from benchmarks.meters import median_s, usage
from benchmarks.table import Table, mb, ms
from benchmarks.work import Work
from harness import PROGRAM
from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.inspection.values import Frame
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.recipes import load_recipe
from pcb_inspector.store.retention import Retention, disk_use


def measure(work: Work) -> Iterator[Table]:
    yield _evidence(work, install_log(work))
    with TemporaryDirectory(dir=work.folder) as place:
        yield _backup(Path(place))


def _evidence(work: Work, records: int) -> Table:
    runs = work.many(5)
    table = Table(
        "Recording a board with its evidence",
        f"An NG board of {work.large:g} MP goes into a log of {records:,} records, and onto the disk. "
        f"Medians of {runs}.",
        ["Frame from", "Time", "Space"],
    )
    recipe, from_file = load_recipe(work.recipe(work.large)), read_frame(*work.boards(work.large, "bad"))
    assert from_file.pixels is not None
    inspection = open_inspector(recipe.reference, device="cpu").inspect(from_file, recipe.threshold)
    grey = cv2.cvtColor(cv2.cvtColor(from_file.pixels, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    frames = {
        "A JPEG file": from_file,
        "A mono camera": Frame("", grey),
        "A colour camera": Frame("", from_file.pixels),
    }
    with Log(retention=Retention()) as log:
        for name, frame in frames.items():
            before = disk_use(log, Retention()).unverified_bytes
            spent_s = median_s(partial(log.record, inspection, Mode.PRODUCTION, frame=frame), runs)
            table.add(name, ms(spent_s), mb((disk_use(log, Retention()).unverified_bytes - before) / runs))
    return table


def _backup(place: Path) -> Table:
    table = Table("Backup", "Whole commands on that data folder, all on one disk.", ["Command", "Time", "Peak memory"])

    def add(name: str, *arguments: object) -> None:
        spent_s, peak = usage(*PROGRAM, *arguments)
        table.add(name, ms(spent_s), mb(peak))

    add("`backup`", "backup", place)
    (backup,) = place.iterdir()
    size = sum(file.stat().st_size for file in backup.rglob("*") if file.is_file())
    add(f"`restore` of those {mb(size)}", "restore", backup, "--to", place / "restored")
    add("`doctor --only log`", "doctor", "--only", "log")
    return table
