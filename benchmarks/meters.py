"""Wall time and peak memory, of functions and of whole commands."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from statistics import median
from time import perf_counter, sleep

import psutil

PROGRAM = (sys.executable, "-m", "pcb_inspector")
_LOOK_EVERY_S = 0.005  # less than it takes to fill one large picture


def seconds(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def median_s(work: Callable[[], object], runs: int = 5) -> float:
    return median(seconds(work) for _ in range(runs))


def peak_bytes(*command: object) -> int:
    """The most memory that the command and its children held at once."""
    peak = 0
    with psutil.Popen([str(word) for word in command], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(member.memory_info().rss for member in family))
            sleep(_LOOK_EVERY_S)
        check_status(process.wait(), command)
    return peak


def check_status(status: int, command: tuple[object, ...]) -> None:
    if status not in (0, 1):  # 1 says that a board is NG
        raise RuntimeError(f"status {status} from {' '.join(map(str, command))}")
