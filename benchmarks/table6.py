"""Rebuilds the paper's Table 6:  python -m benchmarks.table6 HRIPCB_FOLDER WORK_FOLDER [ARCHITECTURE...]

Models, loss plots and reports stay in the work folder. Run again, it resumes, and repeats nothing that is finished.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from pcb_inspector.autoencoder.trained import Architecture, read_model
from pcb_inspector.cli.progress import shown_progress
from pcb_inspector.errors import InspectorError
from pcb_inspector.training.datasets import find_pairs
from pcb_inspector.training.evaluate import evaluate
from pcb_inspector.training.train import train

MINUTES: dict[Architecture, float] = {"paper-plain": 45, "paper": 45, "compact": 14}
LEFT_OUT = "10"
LEFT_OUT_PATCHES = 500  # the design has few defects, and more patches of the same ones would tell no more
MEASURES = ("accuracy", "tpr", "tnr", "precision", "f1", "bcr", "ssim", "ssim_do_nothing", "repaired")


def measure(dataset: Path, work: Path, architecture: Architecture) -> dict[str, dict[str, Any]]:
    model = work / f"{architecture}.onnx"
    trained_on = sorted({sample.design for sample in find_pairs(dataset)} - {LEFT_OUT})
    tests: dict[str, dict[str, Any]] = {
        "test": {"designs": trained_on},
        "left-out": {"designs": [LEFT_OUT], "defect_patches": LEFT_OUT_PATCHES},
    }
    figures = {}
    with shown_progress() as progress:
        if not model.exists():
            minutes = MINUTES[architecture]
            train(dataset, model, architecture=architecture, minutes=minutes, leave_out=[LEFT_OUT], progress=progress)
        for name, options in tests.items():
            report = work / f"{architecture}-{name}"
            saved = report / "figures.json"
            if not saved.exists() or saved.stat().st_mtime < model.stat().st_mtime:
                evaluate(dataset, model=model, patches=True, report=report, progress=progress, **options)
            figures[name] = json.loads(saved.read_bytes())
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("architectures", nargs="*", default=list(MINUTES), help=f"of {', '.join(MINUTES)}")
    options = parser.parse_args()
    if unknown := set(options.architectures) - MINUTES.keys():
        parser.error(f"there is no architecture {min(unknown)}")
    try:
        results = {name: measure(options.dataset, options.work, name) for name in options.architectures}
    except InspectorError as error:
        parser.error(str(error))
    for test in ("test", "left-out"):
        print(f"\n| {test} | {' | '.join(MEASURES)} | tp, fn, tn, fp |\n{'|---' * (len(MEASURES) + 2)}|")
        for architecture, figures in results.items():
            measures = ("none" if (value := figures[test][name]) is None else f"{value:.4f}" for name in MEASURES)
            counts = ", ".join(str(figures[test][name]) for name in ("tp", "fn", "tn", "fp"))
            print(f"| {architecture} | {' | '.join(measures)} | {counts} |")
    print()
    for architecture in results:
        print(architecture, read_model(options.work / f"{architecture}.onnx").card.effort)


if __name__ == "__main__":
    main()
