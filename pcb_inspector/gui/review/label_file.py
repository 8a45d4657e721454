"""The gallery as a CSV file, to take the labels elsewhere."""

from collections.abc import Iterator
from pathlib import Path

from pcb_inspector.gui.review.judging import Judged
from pcb_inspector.paths import as_text
from pcb_inspector.reports.output import output_file
from pcb_inspector.reports.spreadsheet import write_csv
from pcb_inspector.store.reviews import Reviews


def export_labels(boards: list[Judged], threshold: float, out: Path, separator: str) -> None:
    with Reviews() as reviews, output_file(reviews, out) as file:
        write_csv(file, _rows(boards, threshold), separator)


def _rows(boards: list[Judged], threshold: float) -> Iterator[tuple[object, ...]]:
    yield "file", "label", "verdict", "score", "threshold", "kinds"
    for board, label, verdict, _ in boards:
        result = board.result
        kinds = dict.fromkeys(call.kind for call in result.calls(threshold)) if result else {}
        yield as_text(board.path), label, verdict, result and result.score, result and threshold, " ".join(kinds)
