"""Times keeping evidence, and searching a large log:  python benchmarks/records.py [--records N]"""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from time import perf_counter, process_time

import cv2

from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Frame, Verdict
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.store.defects import defect_places, pareto
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.retention import Retention, disk_use
from pcb_inspector.store.search import RecordFilter, Review, search
from pcb_inspector.store.statistics import counts, over_time
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching.teach import teach

RUNS = 5
FILTERS = {
    "all": RecordFilter(),
    "production": RecordFilter(mode=Mode.PRODUCTION),
    "serial": RecordFilter(serial="sn0000500"),
    "part of a serial": RecordFilter(serial="*000050*"),
    "lot": RecordFilter(lot="L3"),
    "recipe, dates": RecordFilter(recipe="R1", since=datetime(2026, 1, 2, 6, 7, tzinfo=UTC)),
    "NG": RecordFilter(verdict=Verdict.NG),
    "unverified": RecordFilter(review=Review.UNVERIFIED),
    "no match": RecordFilter(recipe="R1", lot="L2", mode=Mode.DEMO),
}
# A board every 30 s, in lots of 1,000. One in 20 is NG with two calls, and four in five of those are verified.
FILL = (
    """WITH RECURSIVE board (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM board WHERE n < {records})
    INSERT INTO inspections (time_utc, mode, source, working_folder, serial, lot, operator, recipe, threshold, score,
        verdict, elapsed_ms, golden_width, golden_height)
    SELECT strftime('%Y-%m-%dT%H:%M:%f+00:00', '2026-01-01', (30 * n) || ' seconds'), 'production', 'camera', '',
        printf('SN%07d', n), 'L' || (n / 1000), 'Shift ' || (n / 960 % 3), 'R' || (n / 1000 % 2), 1,
        iif(n % 20, n % 97 / 200.0, 2), iif(n % 20, 'OK', 'NG'), 200, 3000, 2000 FROM board""",
    """INSERT INTO calls SELECT id, column1, iif(id % 3, 'short', 'spur'), 2, 0, 0, 9, 9,
        id % 2971, id % 1973, id % 2971 + 9, id % 1973 + 9, 9, 9, 81, NULL, NULL, NULL, iif(id % 100, 1, NULL), NULL
    FROM inspections, (VALUES (1), (2)) WHERE verdict = 'NG'""",
    "UPDATE inspections SET human_verdict = 'NG' WHERE verdict = 'NG' AND id % 100",
)


def timed(work: Callable[[], object]) -> str:
    """The medians of wall time and, in brackets, of processor time, in milliseconds."""
    walls, processors = [], []
    for _ in range(RUNS):
        wall, processor = perf_counter(), process_time()
        work()
        walls.append(perf_counter() - wall)
        processors.append(process_time() - processor)
    return f"{1000 * statistics.median(walls):.0f} ({1000 * statistics.median(processors):.0f})"


def time_evidence(folder: Path) -> None:
    good, bad = sample_boards(1, good=1, bad=1, size=(3000, 2000))
    inspector = open_inspector(teach([Frame("good", good.pixels)], quick=True).reference)
    path = folder / "board.jpg"
    cv2.imwrite(str(path), bad.pixels)
    from_file = read_frame(path)
    inspect = partial(inspector.inspect, from_file, DEFAULT_THRESHOLD)
    inspection = inspect()
    print(
        f"{bad.pixels[..., 0].size / 1e6:.1f} MP: decode {timed(partial(read_frame, path))}, inspect {timed(inspect)}"
    )
    grey = cv2.cvtColor(cv2.cvtColor(bad.pixels, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    frames = {"JPEG file": from_file, "colour camera": Frame("", bad.pixels), "mono camera": Frame("", grey)}
    for name, frame in frames.items():
        with Log(folder / f"{name}.sqlite", retention=Retention()) as log:
            spent = timed(partial(log.record, inspection, Mode.PRODUCTION, frame=frame))
            print(f"record from a {name}: {spent}, {disk_use(log, Retention()).unverified_bytes / RUNS / 1e6:.1f} MB")


def time_queries(folder: Path, records: int) -> None:
    queries = (search, counts, over_time, pareto, defect_places)
    with Log(folder / "large.sqlite") as log:
        with log.writing() as connection:
            for statement in FILL:
                connection.execute(statement.format(records=records))
        print(f"{records:,} records".ljust(18), *(f"{query.__name__:>14}" for query in queries))
        for name, wanted in FILTERS.items():
            print(f"{name:18}", *(f"{timed(partial(query, log, wanted)):>14}" for query in queries))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    options = parser.parse_args()
    print("Milliseconds of wall time (and of processor time)")
    with tempfile.TemporaryDirectory() as scratch:
        time_evidence(Path(scratch))
        time_queries(Path(scratch), options.records)
