"""The progress bar, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from pcb_inspector.cli.terminal import escaped, note
from pcb_inspector.teaching.report import Progress


def shown_progress() -> AbstractContextManager[Progress]:
    return progress_bar() if sys.stderr.isatty() else nullcontext(_progress_lines())


@contextmanager
def progress_bar(*, wanted: bool = True) -> Iterator[Progress]:
    """Only a terminal gets one. Lines printed meanwhile appear above it."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda *_: None
        return
    import rich.progress  # slow to import
    from rich.console import Console

    with rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # results sent to a file must not end up beside the bar
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda stage, share: bar.update(task, description=escaped(stage), completed=share)


def _progress_lines() -> Progress:
    """For a file or a pipe: a line for each new stage, and for each tenth of the work."""
    last = None

    def report(stage: str, share: float) -> None:
        nonlocal last
        if last != (step := (stage, int(share * 10))):
            note(f"{share:4.0%} {stage}")
            last = step

    return report
