"""Wall time and peak memory, of functions and of whole commands."""

import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from statistics import median
from time import perf_counter, sleep
from typing import IO

import psutil

_LOOK_EVERY_S = 0.005  # less than it takes to fill one large picture
_LOOKS_A_CENSUS = 50  # finding the children reads every process of the machine


def seconds(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def median_s(work: Callable[[], object], runs: int = 5) -> float:
    return median(seconds(work) for _ in range(runs))


def peak_bytes(*command: object, output: IO[bytes] | int = subprocess.DEVNULL) -> int:
    """The most memory that the command and its children held at once."""
    peak, looks, family = 0, count(), []
    with psutil.Popen([str(word) for word in command], stdout=output) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                if next(looks) % _LOOKS_A_CENSUS == 0:
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family if member.is_running()))
            sleep(_LOOK_EVERY_S)
        _check_status(process.wait() or 0, command)
    return peak


def usage(*command: object, output: IO[bytes] | int = subprocess.DEVNULL) -> tuple[float, int]:
    """Seconds, and `peak_bytes`."""
    started = perf_counter()
    peak = peak_bytes(*command, output=output)
    return perf_counter() - started, peak


def line_times(*command: object) -> list[float]:
    """When each line of the command's output came, in seconds from its start."""
    started = perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as process:
        moments = [perf_counter() - started for _ in process.stdout or ()]
    _check_status(process.wait(), command)
    return moments


def a_board_s(moments: Sequence[float]) -> float:
    """From the moments of a folder's verdicts. The last two come early, as nothing is left to decode beside them."""
    last = max(1, len(moments) - 3)
    return (moments[last] - moments[0]) / last


def _check_status(status: int, command: tuple[object, ...]) -> None:
    if status not in ((0, 1) if {"inspect", "doctor"} & set(command) else (0,)):  # their 1 is an NG or a warning
        raise RuntimeError(f"status {status} from {' '.join(map(str, command))}")
