"""Setup's replay of a change on the stored boards."""

from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import pcb_inspector
from benchmarks import desk
from benchmarks.table import Table, ms, whole_s, within
from benchmarks.work import Work
from harness.window import wait


def measure(work: Work) -> Iterator[Table]:
    table = Table(
        "Setup's replay",
        "A new threshold is tried on stored boards, one in five of them bad, from the click to the result. "
        "Each is read from its evidence and inspected again.",
        ["Frame", "Boards", "Time", "A board", "The window's longest stall (100 ms)"],
    )
    for size in work.ends:
        recipe, count = work.recipe(size), work.many(100 if size < 1 else 10)
        for _ in pcb_inspector.inspect(work.lot(work.boards(size, "good", "bad"), count), recipe=recipe):
            pass
        spent_s, stall_s = _replay(recipe, count)
        table.add(f"{size:g} MP", str(count), whole_s(spent_s), ms(spent_s / count), within(stall_s, 0.1))
    yield table


def _replay(recipe: Path, count: int) -> tuple[float, float]:
    """The time, and the event loop's longest stall."""
    with desk.open_window() as window:
        window.go_to("setup")
        draft, page = window.setup.draft, window.setup.pages.replay
        window.setup.open_recipe(recipe)
        wait(lambda: draft.saved and draft.saved.name == recipe.name)
        draft.change(threshold=1.25)
        desk.painted_s(window.update, window)
        started = perf_counter()
        window.setup.pages.bar.replay.trigger()
        stall_s = wait(lambda: not page.job.busy)
        spent_s = perf_counter() - started
        if not page.result or page.result.boards != count:
            raise RuntimeError(f"of {count} boards, the replay gave {page.result}")
    return spent_s, stall_s
