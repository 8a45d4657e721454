"""Large folders in Review."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter

from benchmarks import desk
from benchmarks.table import Table, ms, spread, within
from benchmarks.work import Work
from harness.window import wait
from pcb_inspector.gui.main_window import MainWindow
from pcb_inspector.gui.review.gallery import Gallery

_SCROLL_PX = 120
_NEAREST_FIRST = 2  # the order that every change of the threshold upsets


def measure(work: Work) -> Iterator[Table]:
    table = Table(
        "Review",
        "Each time ends with the painting. The folders repeat eleven boards. Scrolling is by "
        f"{_SCROLL_PX} pixels a step with the gallery alone on the screen. Of two times, the first is the median "
        "and the second the 95th percentile, which is judged.",
        ["What", "Target", "Time"],
    )
    small, every_board = work.sizes[0], ("teach", "good", "bad", "riddled")
    for count, has_target in ((work.many(1000), True), (work.many(10_000), False)):
        folder = work.lot(work.boards(small, *every_board), count)
        with desk.open_window() as window:
            desk.review(window, work.recipe(small), folder)
            slid_s = _threshold_s(window, work.many(20))
        change = f"Threshold change over {count:,} reviewed boards"
        table.add(change, *(("100 ms", spread(slid_s, 0.1)) if has_target else ("", spread(slid_s))))
    _gallery(table, f"{count:,} reviewed boards of {small:g} MP", folder, work.recipe(small))
    folder = work.lot(work.boards(work.large, *every_board), count)
    _gallery(table, f"{count:,} boards of {work.large:g} MP, as their run begins", folder, work.recipe(work.large))
    yield table


def _threshold_s(window: MainWindow, steps: int) -> list[float]:
    review = window.review
    review.filters.order.setCurrentIndex(_NEAREST_FIRST)
    moves = [partial(review.threshold.slider.setValue, place) for place in range(0, 15 * steps, 15)]
    return [desk.painted_s(move, review.gallery.viewport()) for move in moves]


def _gallery(table: Table, what: str, folder: Path, recipe: Path) -> None:
    with desk.open_window() as window:
        window.go_to("review")
        review, gallery = window.review, window.review.gallery
        wait(lambda: not review.review.job.busy)
        review.open([])  # it has reopened the last folder
        wait(lambda: not review.review.job.busy)
        started = perf_counter()
        review.open([folder], recipe)
        wait(lambda: gallery.boards or review.review.faults)
        desk.painted_s(gallery.viewport().update, gallery.viewport())
        table.add(f"Opening {what}", "1 s", within(perf_counter() - started, 1))
        wait(lambda: not gallery.thumbnails.job.busy and _lacks_none(gallery))
        table.add("… until every thumbnail in view is there", "", ms(perf_counter() - started))
        desk.painted_s(review.boards.wide.trigger, gallery.viewport())
        bar = gallery.verticalScrollBar()
        places = range(_SCROLL_PX, bar.maximum(), _SCROLL_PX)[:100]
        steps: list[Callable[[], object]] = [partial(bar.setValue, place) for place in places]
        steps = steps or [gallery.viewport().update]  # a trial's few tiles do not scroll
        scroll_s = [desk.painted_s(step, gallery.viewport()) for step in steps]
        table.add("… a step of scrolling", "33 ms", spread(scroll_s, 0.033))


def _lacks_none(gallery: Gallery) -> bool:
    """Painting asks for what is lacking."""
    gallery.viewport().repaint()
    return not gallery.thumbnails.job.busy
