"""Each stress command at its smallest size, so that none rots, and the checks on breaches made for them."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import pcb_inspector
from pcb_inspector.paths import data_folder
from pcb_inspector.store.log import log_path
from stress.__main__ import NOT_ALLOWED
from stress.checks import Breach, check_log, stray_evidence

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stress commands are for Linux")


def stress(*arguments, **options):
    command = [sys.executable, "-m", "stress", *map(str, arguments)]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, **options)


@pytest.mark.parametrize(
    ("command", "size", "result"),
    [
        ("kills", 2, "2 kills"),
        ("soak", 20, "16 OK, 3 NG, 1 ERROR"),
        ("faults", 2, "the disk is full"),
        ("sharing", 10, "The MES got 21 records in order"),
        ("network", 1, 'inet_addr("127.0.0.1")'),
    ],
)
def test_it_finds_no_breach(command, size, result):
    ended = stress(command, "--size", size)
    if ended.returncode == NOT_ALLOWED:
        pytest.skip(ended.stderr)
    assert ended.returncode == 0, ended.stderr
    assert result in ended.stdout


@pytest.mark.parametrize("refusing", ["unshare", "mount", "strace"])
def test_where_the_system_refuses_nothing_is_tried_and_nothing_is_claimed(tmp_path, refusing):
    (tmp_path / refusing).write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / refusing).chmod(0o755)
    ended = stress("network", env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert (ended.returncode, ended.stdout) == (NOT_ALLOWED, "")
    assert "Nothing was tried" in ended.stderr


@pytest.fixture
def told(product):
    (board,) = pcb_inspector.inspect(min(product.bad.iterdir()), recipe=product.recipe)
    check_log(verdicts := [{"image": board.source, "verdict": "NG", "score": board.score}])
    return verdicts


def test_a_lost_verdict_and_lost_or_stray_evidence_are_breaches(told):
    for wrong in (told * 2, [told[0] | {"verdict": "OK"}]):
        with pytest.raises(Breach, match="verdicts that are not in the log"):
            check_log(wrong)
    (evidence,) = data_folder().rglob("*.zip")
    assert not stray_evidence()
    stray = shutil.copy(evidence, evidence.with_stem("2"))
    assert stray_evidence() == [stray]
    evidence.write_bytes(evidence.read_bytes()[:-1])
    with pytest.raises(Breach, match="no whole evidence"):
        check_log(told)


def test_half_a_record_is_a_breach(told):
    with closing(sqlite3.connect(log_path())) as log:
        for (trigger,) in log.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'").fetchall():
            log.execute(f"DROP TRIGGER {trigger}")
        log.executescript("DELETE FROM calls")
    with pytest.raises(Breach, match="NG without calls"):
        check_log(told)


@pytest.mark.parametrize(("name", "a_board"), [("memory_mb", 0.001), ("threads", 0.0002), ("handles", 0.0002)])
def test_a_slow_leak_is_a_breach(name, a_board):
    from stress.soak import check_growth  # not at the top: it needs Linux

    flat = [{"boards": boards, "memory_mb": 270, "threads": 7, "handles": 19} for boards in range(0, 20_000, 100)]
    check_growth(flat)
    with pytest.raises(Breach, match=f"{name} grew"):
        check_growth([sample | {name: sample[name] + a_board * sample["boards"]} for sample in flat])
