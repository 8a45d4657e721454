"""The measures of detection and of restoration. NG is the positive class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.inspection.values import Floats, Image
from pcb_inspector.store import statistics

_Z = 1.959964  # for 95 % bounds
_SSIM_WINDOW_PX = 7


class Rate(statistics.Rate):
    """With the bounds that an evaluation states."""

    @property
    def bounds(self) -> tuple[float, float]:
        """Wilson's 95 % interval, which stays honest at 0 of n and n of n."""
        if not self.of:
            return 0.0, 1.0
        middle, reach = self.count + _Z**2 / 2, _Z * math.sqrt(self.count * (1 - self.count / self.of) + _Z**2 / 4)
        return max(0.0, (middle - reach) / (self.of + _Z**2)), min(1.0, (middle + reach) / (self.of + _Z**2))

    def fields(self) -> dict[str, object]:
        return {"count": self.count, "of": self.of, "rate": self.share, "bounds": self.bounds}


@dataclass(frozen=True)
class Confusion:
    tp: int
    fn: int
    tn: int
    fp: int

    @classmethod
    def of(cls, bad: Sequence[float], good: Sequence[float], threshold: float) -> "Confusion":
        """From the scores of the bad and of the good."""
        tp, fp = (sum(score >= threshold for score in scores) for scores in (bad, good))
        return cls(tp, len(bad) - tp, len(good) - fp, fp)

    def measures(self) -> dict[str, float | None]:
        """None where there is nothing to divide by."""
        tp, fn, tn, fp = self.tp, self.fn, self.tn, self.fp
        tpr, tnr = Rate(tp, tp + fn).share, Rate(tn, tn + fp).share
        return {
            "accuracy": Rate(tp + tn, tp + fn + tn + fp).share,
            "tpr": tpr,
            "tnr": tnr,
            "precision": Rate(tp, tp + fp).share,
            "f1": Rate(2 * tp, 2 * tp + fp + fn).share,
            # The geometric mean, as the paper's text and Table 6 have it; its Equation 9 is a misprint.
            "bcr": None if tpr is None or tnr is None else math.sqrt(tpr * tnr),
        }


def roc(bad: Sequence[float], good: Sequence[float]) -> tuple[Floats, Floats]:
    """The false and the true positive rate at every threshold, from the highest down."""
    thresholds = np.append(np.inf, np.unique([*bad, *good])[::-1])
    false, true = (1 - np.searchsorted(np.sort(scores), thresholds) / len(scores) for scores in (good, bad))
    return false, true


def auroc(bad: Sequence[float], good: Sequence[float]) -> float | None:
    if not bad or not good:
        return None
    false, true = roc(bad, good)
    return float(np.trapezoid(true, false))


def ssim(one: Image, other: Image) -> float:
    """The mean structural similarity over the channels, in uniform windows of 7 x 7 with the usual constants."""

    def mean(values: Floats) -> Floats:
        return cv2.blur(values, (_SSIM_WINDOW_PX,) * 2)

    x, y = one.astype(np.float32), other.astype(np.float32)
    mean_x, mean_y = mean(x), mean(y)
    both, each = mean_x * mean_y, mean_x * mean_x + mean_y * mean_y
    unbiased = _SSIM_WINDOW_PX**2 / (_SSIM_WINDOW_PX**2 - 1)
    covariance, variances = unbiased * (mean(x * y) - both), unbiased * (mean(x * x + y * y) - each)
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    similarity = (2 * both + c1) * (2 * covariance + c2) / ((each + c1) * (variances + c2))
    edge = _SSIM_WINDOW_PX // 2
    return float(similarity[edge:-edge, edge:-edge].mean(dtype=np.float64))
