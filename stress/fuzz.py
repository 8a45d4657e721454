"""Feeds damaged files to every reader, under a memory cap. Each must raise an InspectorError or read soundly."""

import faulthandler
import os
import re
import resource
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

import psutil

from harness.waiting import PATIENCE_S
from pcb_inspector.errors import InspectorError
from stress.checks import require
from stress.fuzzing import Case, Target, stored, trained, typed

TARGETS: tuple[Target, ...] = (
    *(stored.pictures, stored.recipes, stored.archives, stored.evidence, stored.reviews),
    *(typed.settings, typed.pin, typed.labels, typed.datasets, typed.dates, typed.features),
    *(trained.models, trained.checkpoints),
)
_SPARE_BYTES = 2 * 2**30  # a small file may rightly claim a picture of 160 megapixels
_SLOW_S = 20


def run(folder: Path, size: int, seed: int) -> None:
    faulthandler.enable()  # a crash in a library shows its place
    warnings.filterwarnings("ignore", module="PIL")  # it remarks on damaged files
    faults = sum(fuzz(target, folder / target.__name__, size, seed) for target in TARGETS)
    require(not faults, f"{faults} damaged files were neither refused nor read soundly")


def fuzz(target: Target, folder: Path, cases: int, seed: int) -> int:
    """Returns the number of faults, and prints the first of each kind."""
    folder.mkdir()
    os.environ["PCB_INSPECTOR_HOME"] = str(folder)
    case, outcomes = target(folder), Counter[str]()
    with memory_cap(_SPARE_BYTES):
        for number in range(cases):
            kind, details = _outcome(case, Random(f"{seed} {target.__name__} {number}"))
            outcomes[kind] += 1
            if details and outcomes[kind] == 1:
                print(f"FAULT in case {number} of {target.__name__}: {kind}\n{details}")
    read, refused = outcomes.pop("read", 0), outcomes.pop("refused", 0)
    print(f"{target.__name__}: {read:,} read, {refused:,} refused, {outcomes.total():,} faults", flush=True)
    return outcomes.total()


@contextmanager
def memory_cap(spare_bytes: int) -> Iterator[None]:
    """Lets this process take that much more than it has."""
    held = psutil.Process().memory_info().vms
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (held + spare_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def _outcome(case: Case, rng: Random) -> tuple[str, str]:
    """What happened, with details if it is a fault."""
    faulthandler.dump_traceback_later(PATIENCE_S, exit=True)
    started, outcome = time.process_time(), ("read", "")
    try:
        case(rng)
    except InspectorError as error:
        ran_out = re.search("MemoryError|to allocate|bad_alloc", "".join(traceback.format_exception(error)))
        outcome = ("it ran out of memory", str(error)) if ran_out else ("refused", "")
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1].name
        outcome = f"{type(error).__name__} in {place}", "".join(traceback.format_exception(error, limit=-2))[-1500:]
    faulthandler.cancel_dump_traceback_later()
    spent_s = time.process_time() - started
    return ("it is slow", f"{spent_s:.0f} s of processor time") if spent_s > _SLOW_S else outcome
