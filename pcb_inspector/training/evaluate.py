"""Measures a model or a recipe on images that it has not learned from. Nothing goes into the log."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pcb_inspector.autoencoder.runtime import open_inspector, open_model_inspector
from pcb_inspector.autoencoder.sessions import Device
from pcb_inspector.autoencoder.trained import Card, card_in, read_model
from pcb_inspector.autoencoder.unguided import UnguidedAutoencoder
from pcb_inspector.errors import InspectorError
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Frame, Inspection
from pcb_inspector.line.identity import with_taught_codes
from pcb_inspector.paths import as_text
from pcb_inspector.store.files import replace_file
from pcb_inspector.store.recipes import Recipe, load_recipe
from pcb_inspector.store.revisions import check_threshold
from pcb_inspector.teaching.report import Progress
from pcb_inspector.training.board_test import board_test
from pcb_inspector.training.datasets import Sample, find_boards, find_pairs
from pcb_inspector.training.labels import DatasetError
from pcb_inspector.training.metrics import Confusion, roc
from pcb_inspector.training.outcomes import Outcome
from pcb_inspector.training.patch_test import patch_test
from pcb_inspector.training.patches import DEFECT_PATCHES
from pcb_inspector.training.sheets import ROWS, sheet
from pcb_inspector.training.split import design_named, unseen

MOST_DEFECT_PATCHES = 20_000
_OUR_PICTURES = re.compile(r"(design-[\w-]+-)?(roc|(found|missed|false-calls|passed)-\d+)\.png")


def evaluate(
    dataset: str | Path,
    *,
    model: str | Path | None = None,
    recipe: Recipe | str | Path | None = None,
    patches: bool = False,
    defect_patches: int = DEFECT_PATCHES,
    designs: Sequence[str] = (),
    threshold: float | None = None,
    report: str | Path | None = None,
    device: Device = "auto",
    progress: Progress = lambda stage, share: None,
) -> dict[str, Any]:
    """The figures of the test images. Those of each design that training left out are under "left_out"."""
    if (model is None) == (recipe is None):
        raise InspectorError("give either a model or a recipe")
    if patches and model is None:
        raise InspectorError("the patch test needs a model: a recipe judges whole boards")
    if not 0 < defect_patches <= MOST_DEFECT_PATCHES:
        raise InspectorError(f"the defect patches must number from 1 to {MOST_DEFECT_PATCHES}, not {defect_patches}")
    samples = (find_pairs if patches else find_boards)(Path(dataset))
    if wanted := {design_named(name, samples) for name in ([designs] if isinstance(designs, str) else designs)}:
        samples = [sample for sample in samples if sample.design in wanted]

    card: Card | None
    inspect: Callable[[Frame, float], Inspection]
    test: Callable[[Sequence[Sample]], Outcome]
    if model is not None:
        trained, chosen = read_model(model), check_threshold(DEFAULT_THRESHOLD if threshold is None else threshold)
        card, fresh = trained.card, samples
        inspect = open_model_inspector(trained, device=device).inspect
    else:
        assert recipe is not None
        recipe = recipe if isinstance(recipe, Recipe) else load_recipe(recipe)
        chosen = check_threshold(recipe.threshold if threshold is None else threshold)
        card = card_in(recipe.reference.model, device) if recipe.reference.model else None
        taught = {Path(source).resolve() for source in recipe.report.boards}
        fresh = [sample for sample in samples if Path(as_text(sample.image)).resolve() not in taught]
        inspect = _recipe_inspector(recipe, device)
    if patches and card:
        test = partial(
            patch_test,
            network=UnguidedAutoencoder(trained.onnx, card.architecture, device),
            limit=card.patch_limit,
            threshold=chosen,
            defect_patches=defect_patches,
            seed=card.split.seed,
            progress=progress,
        )
    else:
        test = partial(board_test, inspect=lambda frame: inspect(frame, chosen), threshold=chosen, progress=progress)

    fresh = unseen(fresh, card.split) if card else fresh
    if not fresh:
        raise DatasetError(f"every image of {dataset} was learned from or calibrated on, so none can be a test")
    if report is not None:
        _make_folder(Path(report))
    outcomes = {
        name: test(group) for name, group in _grouped(fresh, card.split.left_out_designs if card else ()).items()
    }
    figures = outcomes[""].figures | {
        "learned_from": len(samples) - len(fresh),
        "left_out": {design: outcome.figures for design, outcome in outcomes.items() if design},
    }
    if report is not None:
        _write_report(Path(report), outcomes, figures)
    return figures


def _recipe_inspector(recipe: Recipe, device: Device) -> Callable[[Frame, float], Inspection]:
    inspector = open_inspector(recipe.reference, device=device)
    return lambda frame, threshold: inspector.inspect(with_taught_codes(frame, recipe.reference), threshold)


def _grouped(samples: Sequence[Sample], left_out: Sequence[str]) -> dict[str, list[Sample]]:
    """By left-out design, with all the others under "". If there are no others, the left-out ones go there."""
    groups = {design: [sample for sample in samples if sample.design == design] for design in left_out}
    others = [sample for sample in samples if sample.design not in left_out]
    return (
        {"": others} | {design: group for design, group in groups.items() if group} if others else {"": list(samples)}
    )


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InspectorError(f"cannot make the report folder {folder}: {error.strerror}") from error


def _write_report(folder: Path, outcomes: dict[str, Outcome], figures: dict[str, Any]) -> None:
    from pcb_inspector.training.plots import roc_plot  # matplotlib takes a while to load

    files = {"figures.json": json.dumps(figures, indent=2).encode()}
    for design, outcome in outcomes.items():
        prefix = "design-{}-".format(re.sub(r"\W", "-", design)) if design else ""
        bad, good = outcome.bad_scores, outcome.good_scores
        if bad and good:
            at = Confusion.of(bad, good, outcome.figures["threshold"])
            title = f"{len(bad):,} bad and {len(good):,} good; area under the curve {outcome.figures['auroc']:.4f}"
            files[f"{prefix}roc.png"] = roc_plot(*roc(bad, good), (at.fp / len(good), at.tp / len(bad)), title)
        for sort, examples in outcome.examples.by_sort().items():
            for number, start in enumerate(range(0, len(examples), ROWS), 1):
                files[f"{prefix}{sort}-{number}.png"] = sheet(examples[start : start + ROWS])
    try:
        if (folder / "figures.json").exists():  # an earlier report's sheet of misses would be taken for this one's
            for stale in [path for path in folder.iterdir() if _OUR_PICTURES.fullmatch(path.name)]:
                stale.unlink()
        for name, content in files.items():
            replace_file(folder / name, content)
    except OSError as error:
        raise InspectorError(f"cannot write the report in {folder}: {error.strerror}") from error
