"""`pcb-inspector teach`."""

import sys
from argparse import Namespace
from contextlib import nullcontext

from pcb_inspector.api import teach
from pcb_inspector.cli.progress import progress_bar
from pcb_inspector.cli.terminal import counted, note, say
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.teaching.report import Progress


def run_teach(options: Namespace) -> int:
    with progress_bar() if sys.stderr.isatty() else nullcontext(_progress_lines()) as progress:
        recipe = teach(
            options.boards,
            options.recipe,
            quick=options.quick,
            mm_per_px=options.mm_per_px,
            device=options.device,
            progress=progress,
        )
    for line in describe_teaching(recipe):
        say(line)
    return 0


def describe_teaching(recipe: Recipe) -> list[str]:
    report = recipe.report
    how = "with training" if report.fine_tuned else "without training"
    lines = [f"Taught {recipe.name} from {counted(len(report.boards), 'good board')}, {how}."]
    lines += [f"Left out {board.source}: {board.reason}" for board in report.left_out]
    if report.parts_move:
        lines.append("Parts move between these boards, so the recipe allows for that.")
    if report.good_scores:
        lines.append(f"Good boards score up to {max(report.good_scores):.2f}; the threshold is {recipe.threshold:g}.")
    if report.smallest_defect_px is None:
        lines.append("Smallest defect found reliably: none of the sizes tried.")
    else:
        in_mm = f" ({report.smallest_defect_px * recipe.mm_per_px:.3g} mm)" if recipe.mm_per_px else ""
        lines.append(f"Smallest defect found reliably: {report.smallest_defect_px:.3g} px{in_mm} across.")
    lines += [f"Warning: {warning}" for warning in report.warnings]
    return [*lines, f"Saved as revision {recipe.revision} in {recipe.folder}"]


def _progress_lines() -> Progress:
    """For a file or a pipe: a line for each new stage, and for each tenth of the work."""
    last = None

    def report(stage: str, share: float) -> None:
        nonlocal last
        if last != (step := (stage, int(share * 10))):
            note(f"{share:4.0%} {stage}")
            last = step

    return report
