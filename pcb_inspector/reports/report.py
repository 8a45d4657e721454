"""A lot or shift report, as one HTML or PDF file."""

from pathlib import Path

from pcb_inspector.reports.output import Progress, no_progress, output_file
from pcb_inspector.store.database import Database
from pcb_inspector.store.errors import ExportError
from pcb_inspector.store.search import RecordFilter
from pcb_inspector.store.statistics import counts


def report(log: Database, wanted: RecordFilter, out: Path, *, progress: Progress = no_progress) -> int:
    """The file's ending decides its format. Returns the number of records that the report covers."""
    # These are slow to import, and the window imports this module.
    from pcb_inspector.reports.content import compose

    match out.suffix.lower():
        case ".html" | ".htm":
            from pcb_inspector.reports.as_html import render
        case ".pdf":
            from pcb_inspector.reports.as_pdf import render
        case _:
            raise ExportError(f"cannot tell the format of {out}: let its name end in .html or .pdf")
    with output_file(log, out) as file:
        with log.snapshot():  # so that the figures add up while the line goes on
            total = counts(log, wanted)
            document = compose(log, wanted, total, progress)
        file.write(render(document))
    return total.total
