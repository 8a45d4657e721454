"""The report's charts. They hold no text of a user's, which a chart's font might lack."""

import io

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pcb_inspector.inspection.geometry import shrink_factor, shrunk
from pcb_inspector.reports.blocks import INK, MUTED, RULE
from pcb_inspector.store.defects import KindCount, Places
from pcb_inspector.store.statistics import Period

_BLUE, _RED, _AMBER = "#2069b4", "#c0392b", "#e0a030"


def yield_chart(periods: list[Period]) -> bytes:
    figure, axes = _chart()
    middles = _time_axis(axes, periods)
    for label, marker, colour, rates in (
        ("First-pass yield", "o-", _BLUE, [period.counts.first_pass for period in periods]),
        ("All attempts", "x:", MUTED, [period.counts.passed for period in periods]),
    ):
        shares = np.array([rate.share for rate in rates], float)
        axes.plot(middles, 100 * shares, marker, color=colour, label=label, markersize=4, clip_on=False)
    axes.set(ylabel="OK (%)", ylim=(max(0, axes.get_ylim()[0] - 5), 100))
    return _png(figure)


def drift_chart(periods: list[Period]) -> bytes:
    figure, axes = _chart()
    middles = _time_axis(axes, periods)
    for label, marker, colour, scores in (
        ("Threshold", "_--", _RED, [period.counts.mean_threshold for period in periods]),
        ("Highest OK score", "^-", _AMBER, [period.counts.highest_score for period in periods]),
        ("Mean OK score", "o-", _BLUE, [period.counts.mean_score for period in periods]),
    ):
        axes.plot(middles, np.array(scores, float), marker, color=colour, label=label, markersize=4)
    axes.set(ylabel="Score", ylim=(0, axes.get_ylim()[1] * 1.05))
    return _png(figure)


def pareto_chart(kinds: list[KindCount]) -> bytes:
    figure, axes = _chart()
    names, below = [entry.kind.replace("_", "\n") for entry in kinds], np.zeros(len(kinds))
    for label, colour, hatch, heights in (
        ("Real", _RED, "", [entry.real for entry in kinds]),
        ("Missed", INK, "", [entry.missed for entry in kinds]),
        ("Unverified", _AMBER, "//", [entry.unverified for entry in kinds]),
    ):
        bars = axes.bar(names, heights, 0.6, below.copy(), color=colour, hatch=hatch, edgecolor="white", label=label)
        below += heights
    axes.bar_label(bars, [str(entry.share.count) for entry in kinds], padding=2)
    axes.set(ylabel="Defects", ylim=(0, 1.15 * max(below.max(), 1)), xlim=(-0.6, max(len(kinds), 4) - 0.4))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return _png(figure)


def places_chart(places: Places) -> bytes:
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.add_subplot()
    extent = (0, places.golden_size[0], places.golden_size[1], 0)
    if (golden := places.golden) is not None:
        grey = cv2.cvtColor(shrunk(golden, shrink_factor(golden.shape, 1200)), cv2.COLOR_BGR2GRAY)
        axes.imshow(grey, cmap="gray", extent=extent, alpha=0.5)
    hits = np.where(places.counts, places.counts, np.nan)
    layer = axes.imshow(hits, cmap="YlOrRd", extent=extent, vmin=0, vmax=max(1, places.counts.max()))
    figure.colorbar(layer, label="Defects", ticks=MaxNLocator(integer=True))
    axes.set(xlabel="Pixels of the golden image")
    return _png(figure)


def _chart() -> tuple[Figure, Axes]:
    figure = Figure(figsize=(8, 2.7), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color=RULE)
    axes.set_axisbelow(True)
    return figure, axes


def _time_axis(axes: Axes, periods: list[Period]) -> list[float]:
    """Where each period stands on it."""
    edges = date2num([[edge.replace(tzinfo=None) for edge in (period.start, period.end)] for period in periods])  # type: ignore[no-untyped-call]
    locator = AutoDateLocator()  # type: ignore[no-untyped-call]
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    axes.set_xlim(edges.min(), edges.max())
    return list(edges.mean(axis=1))


def _png(figure: Figure) -> bytes:
    if figure.axes[0].get_legend_handles_labels()[0]:
        figure.legend(loc="outside upper right", ncols=3, frameon=False)
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=150, metadata={"Software": None})
    return file.getvalue()
