"""A simulated log."""

import shutil
from functools import partial
from pathlib import Path

from benchmarks.work import Work
from pcb_inspector.store.log import Log, log_path

# A board every 30 s, in lots of 1,000. One in 20 is NG with two calls, and four in five of those are verified.
_FILL = (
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


def install_log(work: Work) -> int:
    """Makes it the data folder's log. Returns the number of its records."""
    records = 4000 if work.trial else 1_000_000
    shutil.copyfile(work.kept(f"logs/{records}", partial(_fill, records)) / log_path().name, log_path())
    return records


def _fill(records: int, folder: Path) -> None:
    with Log(folder / log_path().name) as log, log.writing() as connection:
        for statement in _FILL:
            connection.execute(statement.format(records=records))
