"""Kills at random moments. Three in four are aimed at a write, since a kill anywhere else can damage little."""

import random
import signal
import time
from collections import Counter
from functools import partial
from itertools import cycle
from pathlib import Path

from stress.children import Child
from stress.inspecting import Inspecting
from stress.killer import Aim, Job, work_until_killed
from stress.rig import Rig
from stress.saving import Saving

_NEVER = Aim(-1, 0)


def run(folder: Path, kills: int, seed: int) -> None:
    rig, chance = Rig(folder, seed), random.Random(seed)
    rig.new_home(folder / "station")
    jobs = [*Inspecting(rig).jobs(), *Saving(rig).jobs()]
    turns = cycle([job for turn in range(3) for job in jobs if job.share > turn])
    lengths: dict[str, tuple[int, float]] = {}
    landed: Counter[tuple[str, str]] = Counter()
    told = 0
    for _ in range(kills):
        job = next(turns)
        if job.name not in lengths:
            started = time.monotonic()
            _, steps = _attempt(rig, job, _NEVER)
            lengths[job.name] = int(steps), time.monotonic() - started
        while True:
            child, place = _attempt(rig, job, _aim(chance, *lengths[job.name]))
            if child.wait() == -signal.SIGKILL:  # otherwise the work was quicker
                break
        landed[job.name, place] += 1
        told += len(child.told)
    print(f"{kills} kills, after {told} verdicts in all")
    for column, title in enumerate(("What was killed", "Where the kill landed")):
        print(title)
        for name, number in Counter(pair[column] for pair in landed.elements()).most_common():
            print(f"{number:6}  {name}")


def _aim(chance: random.Random, steps: int, seconds: float) -> Aim:
    if chance.random() < 0.25:
        return Aim(0, chance.uniform(0, seconds))
    return Aim(chance.randint(1, steps), 0 if chance.random() < 0.2 else 10 ** chance.uniform(-4.5, -2))


def _attempt(rig: Rig, job: Job, aim: Aim) -> tuple[Child, str]:
    job.prepare()
    note = rig.folder / "note"
    child = Child(rig, partial(work_until_killed, job.work, aim, note))
    if child.wait() != -signal.SIGKILL:
        child.succeed(len(child.told))
    job.check(child)
    return child, note.read_text().strip()
