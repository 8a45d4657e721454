"""The benchmarks still run. Nothing here looks at a time."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.__main__ import SECTIONS
from benchmarks.meters import a_board_s
from benchmarks.table import spread, within


def test_a_figure_is_marked_as_meeting_or_missing_its_target():
    assert (within(0.033, 0.033), within(0.034, 0.033)) == ("33 ms, met", "34 ms, **missed**")
    assert spread([0.01] * 9 + [0.1] * 2, 0.033) == "10 ms, 100 ms, **missed**"


def test_the_quick_end_of_a_run_does_not_flatter_its_pace():
    assert a_board_s([5, 7, 9, 11, 12, 12.5]) == 2


def test_every_section_can_be_loaded():
    assert all(callable(import_module(f"benchmarks.sections.{name}").measure) for name in SECTIONS)


def test_a_trial_takes_a_folder_through_every_interface(tmp_path):
    command = [sys.executable, "-m", "benchmarks", "folder", "--trial", "--work", tmp_path]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
    (row,) = (line for line in printed.splitlines() if line.startswith("| 0.4 MP"))
    assert row.count(" x, ") == 4
