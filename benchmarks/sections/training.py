"""Training a model on pairs, evaluating, and inspecting with that model alone."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.meters import a_board_s, line_times, usage
from benchmarks.table import Table, mb, ms, whole_s
from benchmarks.work import Work
from harness import PROGRAM
from harness.blots import write_pairs
from pcb_inspector.autoencoder.trained import read_model
from pcb_inspector.paths import data_folder
from pcb_inspector.sources.decode import read_image

_MIDDLE_PX = 500


def measure(work: Work) -> Iterator[Table]:
    model = data_folder() / "model.onnx"
    yield _commands(work, model)
    yield _inspections(work, model)


def _commands(work: Work, model: Path) -> Table:
    pairs = work.kept(f"training/pairs-{work.sizes[0]:g}-{work.large:g}", partial(_write_pairs, work))
    boards = work.kept(f"training/boards-{work.large:g}", partial(_sort_boards, work))
    table = Table(
        "Training and evaluating",
        f"Whole commands. The pairs are {len(list(pairs.glob('clean/*')))} drawn pictures of {_MIDDLE_PX} pixels a "
        "side with a blot each. This training is too short to be of use; a longer one adds steps at the same rate.",
        ["Command", "On", "Time", "Peak memory"],
    )

    def timed(*arguments: object) -> tuple[str, str]:
        spent_s, peak = usage(*PROGRAM, *arguments, "--device", "cpu")
        return whole_s(spent_s), mb(peak)

    training = timed("train", pairs, "--out", model, "--epochs", 1 if work.trial else 4)
    effort = read_model(model).card.effort
    table.add("`train`", f"{effort.steps} steps of {ms(60 * effort.minutes / effort.steps)}", *training)
    evaluate, patches = ("evaluate", pairs, "--model", model), work.many(100)
    table.add("`evaluate --model`", "The test pairs", *timed(*evaluate))
    by_patch = timed(*evaluate, "--patches", "--defect-patches", patches)
    table.add("`evaluate --patches`", f"{patches} defect patches, and the normal ones", *by_patch)
    by_recipe = timed("evaluate", boards, "--recipe", work.recipe(work.large))
    table.add("`evaluate --recipe`", f"{len(list(boards.glob('*/*')))} boards of {work.large:g} MP", *by_recipe)
    return table


def _inspections(work: Work, model: Path) -> Table:
    table = Table(
        "Inspecting with a model alone",
        "`inspect --model` with that model on a folder of JPEG files. It needs no alignment, and has no screen.",
        ["Frame", "First verdict", "A board"],
    )
    for size in work.ends:
        folder = work.lot(work.boards(size, "good"), work.many(30 if size < 1 else 5))
        moments = line_times(*PROGRAM, "inspect", folder, "--model", model, "--json")
        table.add(f"{size:g} MP", ms(moments[0]), ms(a_board_s(moments)))
    return table


def _write_pairs(work: Work, folder: Path) -> None:
    """Of both sizes, since a model refuses a picture that is less crisp than any it was trained on."""
    boards = (read_image(path) for size in work.ends for path in work.boards(size, "teach", "good"))
    corners = ((board, (len(board) - _MIDDLE_PX) // 2, (board.shape[1] - _MIDDLE_PX) // 2) for board in boards)
    write_pairs((board[top : top + _MIDDLE_PX, left : left + _MIDDLE_PX] for board, top, left in corners), folder)


def _sort_boards(work: Work, folder: Path) -> None:
    for name in ("good", "bad"):
        (folder / name).mkdir()
        for path in work.boards(work.large, name):
            os.link(path, folder / name / path.name)
