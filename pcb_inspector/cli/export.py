"""`pcb-inspector export`, and what `report` shares with it."""

from argparse import Namespace
from pathlib import Path

from pcb_inspector.cli.progress import progress_bar
from pcb_inspector.cli.terminal import counted, note, say
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.reports.export import export
from pcb_inspector.store.dates import parse_since, parse_until
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.search import RecordFilter, Review


def run_export(options: Namespace) -> int:
    wanted = chosen_filter(options)
    with Log() as log, progress_bar() as progress:
        written = export(
            log, wanted, options.out, format=options.format, separator=options.separator, progress=progress
        )
    tell_outcome(log, wanted, written, options.out)
    return 0


def chosen_filter(options: Namespace) -> RecordFilter:
    for name in ("serial", "lot", "recipe", "operator", "since", "until"):
        if (text := getattr(options, name)) is not None and not text.strip():
            raise RecordError(f"--{name} is empty")  # an unset shell variable would otherwise select everything
    wanted = RecordFilter(
        serial=options.serial,
        lot=options.lot,
        recipe=options.recipe and Path(options.recipe).name,  # its folder will do, as it does for `inspect`
        operator=options.operator,
        verdict=options.verdict and Verdict(options.verdict),
        mode=options.mode and Mode(options.mode),
        since=options.since and parse_since(options.since),
        until=options.until and parse_until(options.until),
        review=options.review and Review(options.review),
    )
    if wanted.since and wanted.until and wanted.since >= wanted.until:
        raise RecordError(f"--since must come before --until: {wanted.describe()}")
    return wanted


def tell_outcome(log: Log, wanted: RecordFilter, written: int, out: Path) -> None:
    if not written:
        note(f"Found nothing to write in {log.path} for {wanted.describe()}")
    say(f"Wrote {counted(written, 'record')} to {out}")
