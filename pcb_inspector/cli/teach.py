"""`pcb-inspector teach`."""

from argparse import Namespace

from pcb_inspector.api import teach
from pcb_inspector.cli.pin import require_pin
from pcb_inspector.cli.progress import shown_progress
from pcb_inspector.cli.terminal import counted, say
from pcb_inspector.store.recipes import Recipe


def run_teach(options: Namespace) -> int:
    require_pin()
    with shown_progress() as progress:
        recipe = teach(
            options.boards,
            options.recipe,
            quick=options.quick,
            model=options.model,
            mm_per_px=options.mm_per_px,
            who=options.who,
            why=options.why,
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
