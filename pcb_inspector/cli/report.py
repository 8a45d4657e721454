"""`pcb-inspector report`."""

from argparse import Namespace

from pcb_inspector.cli.export import chosen_filter, tell_outcome
from pcb_inspector.cli.progress import progress_bar
from pcb_inspector.cli.terminal import counted, note
from pcb_inspector.reports.report import report
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.statistics import counts_by


def run_report(options: Namespace) -> int:
    wanted = chosen_filter(options)
    with Log() as log, progress_bar() as progress:
        modes = counts_by(log, wanted, "mode")
        written = report(log, wanted, options.out, progress=progress)
    if modes.pop(Mode.PRODUCTION, None) and (others := sum(found.total for found in modes.values())):
        note(f"The report counts {counted(others, 'record')} from outside production; --mode production omits them")
    tell_outcome(log, wanted, written, options.out)
    return 0
