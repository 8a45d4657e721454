"""What teaching tells its caller, while it runs and when it is done."""

from collections.abc import Callable
from dataclasses import dataclass

from pcb_inspector.inspection.values import Reference

Progress = Callable[[str, float], None]  # the stage in words, and the share of all the work done, 0 to 1


@dataclass(frozen=True)
class LeftOut:
    source: str
    reason: str


@dataclass(frozen=True)
class TeachReport:
    boards: tuple[str, ...]  # the sources that were used
    left_out: tuple[LeftOut, ...]
    warnings: tuple[str, ...]
    fine_tuned: bool
    parts_move: bool  # the good boards differ as assembled boards do
    good_scores: tuple[float, ...]  # of boards, or simulated captures, that the fit did not see
    smallest_defect_px: float | None  # the diameter of the smallest painted defect found reliably; None if none was


@dataclass(frozen=True)
class Taught:
    reference: Reference
    report: TeachReport
