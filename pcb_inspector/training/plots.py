"""The loss plot and the ROC curve, as PNG files."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from pcb_inspector.inspection.values import Floats


def loss_plot(losses: Sequence[tuple[float, float]], steps: int, architecture: str) -> bytes:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    shares, values = np.transpose(losses)
    axes.semilogy(100 * shares, values, marker="." if len(values) < 20 else "")
    axes.set(
        title=f"{architecture}: {steps:,} steps", xlabel="Share of the run (%)", ylabel="Training loss", xlim=(0, 100)
    )
    axes.grid(which="both", alpha=0.3)
    return _png(figure)


def roc_plot(false_rates: Floats, true_rates: Floats, chosen: tuple[float, float], title: str) -> bytes:
    """`chosen` is the false and the true positive rate at the threshold in use."""
    figure = Figure((9, 4.5), layout="constrained")
    figure.suptitle(title)
    # A good detector's whole curve hugs the corner, so that is shown again, enlarged.
    for axes, reach in zip(figure.subplots(1, 2), (1, 0.1), strict=True):
        axes.plot(false_rates, true_rates)
        axes.plot(*chosen, "o", label="At the threshold")
        margin = 0.02 * reach
        axes.set(xlim=(-margin, reach + margin), ylim=(1 - reach - margin, 1 + margin))
        axes.set(xlabel="Good called NG", ylabel="Bad called NG")
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
    return _png(figure)


def _png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=110)
    return file.getvalue()
