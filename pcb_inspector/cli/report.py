"""`pcb-inspector report`."""

from argparse import Namespace
from dataclasses import replace

from pcb_inspector.cli.export import chosen_filter, shown_progress, tell_outcome
from pcb_inspector.cli.terminal import counted, note
from pcb_inspector.reports.report import report
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.statistics import counts_by


def run_report(options: Namespace) -> int:
    wanted = chosen_filter(options)
    with Log() as log, shown_progress() as progress:
        modes = counts_by(log, wanted, "mode")
        if options.mode is None and Mode.PRODUCTION in modes and len(modes) > 1:
            wanted = replace(wanted, mode=Mode.PRODUCTION)
            others = sum(found.total for mode, found in modes.items() if mode != Mode.PRODUCTION)
            note(f"Left out {counted(others, 'record')} from outside production; --mode all includes them")
        written = report(log, wanted, options.out, progress=progress)
    tell_outcome(log, wanted, written, options.out)
    return 0
