"""Learns from the verified calls of every second board, and scores the others:  python -m benchmarks.learning DATA

Each DATA folder is one product: good boards in `teach/`, more boards in `test/`, and `truth.json`, which gives for each
of those {"expect": "OK" or "NG", "defects": [{"box": [x0, y0, x1, y1]}], "ignore": [box]}. The labels stand in for the
operator, who leaves a bad board unverified when it has no boxes.
"""

import json
import os
import tempfile
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pcb_inspector
from pcb_inspector.inspection.geometry import overlap
from pcb_inspector.inspection.values import Box, Call, Verdict
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import Recipe, revise
from pcb_inspector.store.verification import verify_call
from pcb_inspector.teaching.cost import cost_of
from pcb_inspector.teaching.learn import learn
from pcb_inspector.training.board_test import match
from pcb_inspector.training.labels import Label

TIGHT_THRESHOLD = 0.3

Labels = dict[str, Any]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--threshold", type=float, default=TIGHT_THRESHOLD)
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for folder in options.data:
        with tempfile.TemporaryDirectory() as home:
            os.environ["PCB_INSPECTOR_HOME"] = home
            figures = measure(folder, options.threshold)
        print(folder.name, json.dumps(figures), flush=True)
        total.update(figures)
    print("all", json.dumps(total))


def measure(folder: Path, threshold: float) -> Counter[str]:
    truth = {folder / "test" / name: labels for name, labels in json.loads((folder / "truth.json").read_text()).items()}
    verified, others = sorted(truth)[::2], sorted(truth)[1::2]
    recipe = revise(pcb_inspector.teach(folder / "teach", "product", quick=True), threshold=threshold)
    with Log() as log:
        for path, board in zip(verified, pcb_inspector.inspect(verified, recipe=recipe), strict=True):
            assert board.record_id is not None
            false = false_calls(board.calls, truth[path])
            for number, call in enumerate(board.calls if has_boxes(truth[path]) else (), 1):
                verify_call(log, board.record_id, number, real=call not in false, who="labels")
        lesson = learn(recipe, log)
    print(f"{folder.name}: {cost_of(lesson.draft).dulled_share:.1%} of the board is dulled")
    figures = Counter({"false calls learned from": lesson.false_calls, "other boards": len(others)})
    found_before = score(recipe, others, truth, figures, "before")
    found_after = score(revise(lesson.draft), others, truth, figures, "after")
    figures["defects lost"] = len(found_before - found_after)
    return figures


def score(
    recipe: Recipe, paths: Sequence[Path], truth: dict[Path, Labels], figures: Counter[str], when: str
) -> set[tuple[Path, Box]]:
    """Adds to the figures, and returns the defects found."""
    found = set()
    for path, board in zip(paths, pcb_inspector.inspect(paths, recipe=recipe), strict=True):
        defects = defects_in(truth[path])
        found |= {(path, defects[index].box) for index in match(board.calls, defects)}
        figures[f"false calls {when}"] += len(false_calls(board.calls, truth[path]))
        good, passed = truth[path]["expect"] == "OK", board.verdict is Verdict.OK
        figures[f"good boards rejected {when}"] += good and not passed
        figures[f"bad boards passed {when}"] += passed and not good
    figures[f"defects found {when}"] = len(found)
    return found


def defects_in(labels: Labels) -> list[Label]:
    return [Label(tuple(defect["box"]), None) for defect in labels.get("defects", ())]


def has_boxes(labels: Labels) -> bool:
    return labels["expect"] == "OK" or "defects" in labels


def false_calls(calls: Sequence[Call], labels: Labels) -> list[Call]:
    """Each call is matched alone: an operator would call a second one on the same defect real too."""
    defects, ignored = defects_in(labels), labels.get("ignore", ())
    unexplained = [call for call in calls if not match([call], defects)] if has_boxes(labels) else []
    return [call for call in unexplained if not any(overlap(call.box, box) for box in ignored)]


if __name__ == "__main__":
    main()
