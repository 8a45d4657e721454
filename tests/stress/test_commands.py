"""Each stress command at its smallest size, so that none rots, and the checks on breaches made for them."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stress commands are for Linux")


def stress(*arguments):
    root = Path(__file__).parents[2]
    return subprocess.run([sys.executable, *arguments], cwd=root, capture_output=True, text=True, check=False)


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
    ended = stress("-m", "stress", command, "--size", str(size))
    if ended.stderr.startswith("unshare:"):
        pytest.skip(f"this system allows no namespaces: {ended.stderr}")
    assert ended.returncode == 0, ended.stderr
    assert result in ended.stdout


def test_a_verdict_that_is_not_in_the_log_is_a_breach():
    ended = stress("-c", "from stress.checks import check_log; check_log([{'image': '1.png', 'verdict': 'OK'}])")
    assert "Breach: verdicts that are not in the log" in ended.stderr
