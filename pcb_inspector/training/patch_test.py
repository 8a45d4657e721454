"""The figures of the paper's Table 6."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean

import cv2
import numpy as np

from pcb_inspector.autoencoder.unguided import UnguidedAutoencoder
from pcb_inspector.inspection.geometry import window_of
from pcb_inspector.inspection.values import Image
from pcb_inspector.inspection.workers import on_all_cores
from pcb_inspector.teaching.report import Progress
from pcb_inspector.training.datasets import Sample
from pcb_inspector.training.metrics import Confusion, auroc, ssim
from pcb_inspector.training.outcomes import Example, Examples, Outcome
from pcb_inspector.training.pairs import load_pair
from pcb_inspector.training.patches import Outline, Restored, choose_patches, restore_patches

_SORTS = {(True, True): "found", (True, False): "missed", (False, True): "false-calls", (False, False): "passed"}


def patch_test(
    samples: Sequence[Sample],
    network: UnguidedAutoencoder,
    *,
    limit: float,
    threshold: float,
    defect_patches: int,
    seed: int,
    progress: Progress,
) -> Outcome:
    """A patch's score is its strongest evidence over `limit`."""
    outlines = []
    for done, sample in enumerate(samples):
        progress("Checking the pairs", done / len(samples))
        outlines.append(Outline.of(load_pair(sample)))
    patches = choose_patches(outlines, seed, defect_patches)
    bad: list[float] = []
    good: list[float] = []
    likeness: list[tuple[float, float]] = []
    error_before = error_after = 0.0
    examples = Examples()
    for results in restore_patches(patches, network):
        likeness += on_all_cores(_likeness, results)
        for result in results:
            score, is_defect = float(result.evidence.max()) / limit, result.patch.is_defect
            (bad if is_defect else good).append(score)
            error_before += _squared_error(result.seen, result)
            error_after += _squared_error(result.restored, result)
            called = result.evidence / limit >= threshold
            example = Example(result.patch.sample.name, score, result.seen, result.restored, called, result.labels)
            examples.offer(_SORTS[is_defect, score >= threshold], example, -score if is_defect else score)
        progress("Restoring patches", len(likeness) / len(patches))
    confusion = Confusion.of(bad, good, threshold)
    figures = {
        **confusion.measures(),
        "ssim": fmean(restored for restored, _ in likeness),
        "ssim_do_nothing": fmean(untouched for _, untouched in likeness),
        "repaired": 1 - error_after / error_before if error_before else None,
        **asdict(confusion),
        "auroc": auroc(bad, good),
        "threshold": threshold,
        "evidence_limit": limit,
        "images": len(samples),
        "distinct_defects": min(defect_patches, sum(len(outline.fitting) for outline in outlines)),
        "normal_from_reference": sum(patch.from_reference for patch in patches),
    }
    return Outcome(figures, bad, good, examples)


def _likeness(result: Restored) -> tuple[float, float]:
    """To the target: of the restoration, and of the input as it is."""
    return ssim(result.restored, result.target), ssim(result.seen, result.target) if result.patch.is_defect else 1.0


def _squared_error(image: Image, result: Restored) -> float:
    in_boxes = np.zeros(image.shape[:2], np.uint8)
    for box in result.labels:
        in_boxes[window_of(box)] = 1
    return cv2.norm(image, result.target, cv2.NORM_L2SQR, in_boxes)
