"""Searching, charting, exporting and reporting a large log."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial

from benchmarks import desk
from benchmarks.large_log import install_log
from benchmarks.meters import median_s, usage
from benchmarks.table import Table, judged, mb, ms, within
from benchmarks.work import Work
from harness import PROGRAM
from harness.window import wait
from pcb_inspector.gui.records.queries import figures, find
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.paths import data_folder
from pcb_inspector.store.log import Mode
from pcb_inspector.store.search import RecordFilter, Review

_FILTERS = {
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
_TARGET_S = 0.5
_CONSTANT_SLACK = 1.1


def measure(work: Work) -> Iterator[Table]:
    records = install_log(work)
    yield _searches(records, runs=1 if work.trial else 3)
    yield _files(records)


def _searches(records: int, runs: int) -> Table:
    table = Table(
        f"A log of {records:,} simulated records",
        f"All that the window asks of the log for one search, and for its four charts; medians of {runs}.",
        ["Filter", "Search and totals (0.5 s)", "Charts (0.5 s)"],
    )
    for name, wanted in _FILTERS.items():
        table.add(name, *(within(median_s(partial(ask, wanted), runs), _TARGET_S) for ask in (find, figures)))
    with desk.open_window() as window:
        window.go_to("records")
        page = window.records
        wait(lambda: page.found)

        def shown() -> None:
            page.refresh.trigger()
            wait(lambda: not page.searching.busy and not page.charting.busy)
            desk.painted_s(page.update, page)

        list_s = median_s(shown, runs)
        page.show_charts.trigger()
        table.add(
            "all, from F5 to the painted window", within(list_s, _TARGET_S), within(median_s(shown, runs), _TARGET_S)
        )
    return table


def _files(records: int) -> Table:
    table = Table(
        "Exports and reports",
        "Whole commands on that log. Memory is constant if all the records take at most "
        f"{_CONSTANT_SLACK} times as much as one lot of 1,000.",
        ["Command", "One lot", f"{records:,} records", "Peak memory, one lot", "All (constant)"],
    )
    for command, ending in (("export", "csv"), ("export", "jsonl"), ("report", "html"), ("report", "pdf")):
        whole = (*PROGRAM, command, "--out", data_folder() / f"{command}.{ending}")
        (lot_s, lot_bytes), (all_s, all_bytes) = usage(*whole, "--lot", "L3"), usage(*whole)
        constant = all_bytes <= _CONSTANT_SLACK * lot_bytes
        peak = judged(mb(all_bytes), constant) if command == "export" else mb(all_bytes)
        table.add(f"`{command}` as {ending.upper()}", ms(lot_s), ms(all_s), mb(lot_bytes), peak)
    return table
