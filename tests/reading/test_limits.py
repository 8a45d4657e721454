"""The limits on pictures, and the fuzzer. Both cap the memory, and so run in a child."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
ROOT = Path(__file__).parents[2]


def child(*arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    return done


def test_a_picture_past_the_limits_is_refused_in_every_format_and_by_every_route(product, tmp_path):
    done = child("-m", "tests.reading.oversize", tmp_path, product.recipe, min(product.bad.iterdir()))
    answers = json.loads(done.stdout)
    assert len(answers) == 3 * (4 * 7 + 2)
    for case, answer in answers.items():
        assert answer is True if case.startswith("thumbnail") else "the limit is" in answer, case
    assert "Warning" not in done.stderr


def test_every_reader_refuses_damaged_files_or_reads_them_soundly():
    lines = child("-m", "stress", "fuzz", "--size", "30").stdout.splitlines()
    assert sum(line.endswith(" refused, 0 faults") for line in lines) == 13
