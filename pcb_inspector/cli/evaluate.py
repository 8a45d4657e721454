"""`pcb-inspector evaluate`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from pcb_inspector.cli.progress import shown_progress
from pcb_inspector.cli.terminal import counted, say
from pcb_inspector.training.evaluate import evaluate

_BOARDS_LISTED = 10  # for a reader; the JSON line holds them all


def run_evaluate(options: Namespace) -> int:
    with shown_progress() as progress:
        figures = evaluate(
            options.dataset,
            model=options.model,
            recipe=options.recipe,
            patches=options.patches,
            defect_patches=options.defect_patches,
            designs=options.design,
            threshold=options.threshold,
            report=options.report,
            device=options.device,
            progress=progress,
        )
    if options.json:
        say(json.dumps(figures))
        return 0
    describe = _describe_patches if options.patches else _describe_boards
    lines = [*describe(figures)]
    for design, its_figures in figures["left_out"].items():
        lines += ["", f"Design {design}, left out of training", *describe(its_figures)]
    if figures["learned_from"]:
        lines += ["", f"Not tested: {counted(figures['learned_from'], 'image')} used in training or calibration."]
    if options.report:
        lines.append(f"Report saved in {options.report}")
    for line in lines:
        say(line)
    return 0


def _describe_patches(figures: dict[str, Any]) -> Iterator[str]:
    yield f"Patches from {counted(figures['distinct_defects'], 'defect')} on {counted(figures['images'], 'image')}"
    yield "  " + "  ".join(f"{name.upper()} {figures[name]}" for name in ("tp", "fn", "tn", "fp"))
    for name in ("accuracy", "tpr", "tnr", "precision", "f1", "bcr", "ssim", "repaired"):
        beside = f"  (doing nothing: {figures['ssim_do_nothing']:.4f})" if name == "ssim" else ""
        yield f"  {name:<10} {'none' if figures[name] is None else format(figures[name], '.4f')}{beside}"
    if count := figures["normal_from_reference"]:
        yield f"  Normal patches cut from a reference, since no other test image was clean there: {count}"


def _describe_boards(figures: dict[str, Any]) -> Iterator[str]:
    yield f"{counted(figures['boards'], 'board')} at threshold {figures['threshold']:g}; bounds are at 95 %"
    rates = {
        "Bad boards passed": figures["escapes"],
        "Good boards not passed": figures["good_rejected"],
        "Defects found": figures["defects_found"],
        **{f"  {kind.replace('_', ' ')}": rate for kind, rate in figures["found_by_kind"].items()},
        "Calls that found one": figures["calls_true"],
        "Kinds named right": figures["kinds_right"],
    }
    for title, rate in rates.items():
        if rate["of"]:
            low, high = rate["bounds"]
            yield f"  {title:<23}{rate['count']:>5} of {rate['of']:<5} {rate['rate']:6.1%}  ({low:.1%} to {high:.1%})"
    yield f"  {'False calls':<23}{figures['false_calls']:>5}"
    yield f"  {'Not inspected':<23}{len(figures['errors']):>5}"
    for board in figures["wrong"][:_BOARDS_LISTED]:
        yield f"  Wrongly {board['verdict']}: {board['image']}, score {board['score']:.2f}"
    for board in figures["errors"][:_BOARDS_LISTED]:
        yield f"  ERROR: {board['image']}: {board['reason']}"
    if unlisted := sum(len(figures[name][_BOARDS_LISTED:]) for name in ("wrong", "errors")):
        yield f"  And {unlisted} more, which --json lists"
