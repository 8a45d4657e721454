"""A long run of the window. Its lists and its shelf of pictures fill first; after that nothing may grow."""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from pcb_inspector.gui.inspect.state import Origin, Way
from stress.checks import check_log, require
from stress.children import Child
from stress.rig import RECIPE, Rig
from stress.window import operator

FILLED_AFTER = 2000  # boards
# From the first third after filling to the last. Memory moves in steps of 4 MB; 10 would be a kilobyte a board.
# One thread and one handle come and go with the board in hand.
ALLOWED_GROWTH = {"memory_mb": 10, "threads": 1, "handles": 1}


def run(folder: Path, boards: int, seed: int) -> None:
    rig = Rig(folder, seed)
    rig.new_home(folder / "station", evidence={"ok_days": 0.001})  # so that old evidence is being removed too
    child = Child(rig, partial(_run_and_sample, rig.lot("lot", boards), boards, file := folder / "samples.json"))
    told = child.succeed(boards)
    check_log(told, pruned=True)
    print(", ".join(f"{number} {verdict}" for verdict, number in Counter(each["verdict"] for each in told).items()))
    samples = json.loads(file.read_text())
    print("".join(f"{name:>12}" for name in samples[0]))
    for sample in samples[:: max(1, len(samples) // 10)] + samples[-1:]:
        print("".join(f"{value:12.0f}" for value in sample.values()))
    check_growth(samples)


def check_growth(samples: list[dict[str, float]]) -> None:
    filled = [sample for sample in samples if sample["boards"] >= FILLED_AFTER]
    if not (third := len(filled) // 3):
        print(f"Growth is judged only past {FILLED_AFTER} boards.")
        return
    for name, allowed in ALLOWED_GROWTH.items():
        early, late = (median(sample[name] for sample in part) for part in (filled[:third], filled[-third:]))
        print(f"{name}: {early:.1f} early, {late:.1f} late")
        require(late - early <= allowed, f"{name} grew from {early:.1f} to {late:.1f}")


def _run_and_sample(lot: Path, boards: int, file: Path) -> int:
    samples: list[dict[str, float]] = []
    with operator() as user:

        def sample() -> None:
            if user.desk.status.running and user.boards >= len(samples) * boards / 200:
                samples.append({"boards": user.boards, **_resources()})

        # Painting each board would double the time. The rest of the window's work is done for every board.
        user.desk.worker.handed_over.connect(lambda _: user.window.setUpdatesEnabled(user.boards % 200 < 20))
        user.set_up(RECIPE, Origin(Way.REPLAY, str(lot)), "L1")
        user.run(boards, sample)
        file.write_text(json.dumps(samples or [{"boards": user.boards, **_resources()}]))
        return user.exit_status()


def _resources() -> dict[str, float]:
    process = psutil.Process()
    return {
        "memory_mb": process.memory_info().rss / 1e6,
        "threads": process.num_threads(),
        "handles": process.num_fds(),
        "cpu_s": sum(process.cpu_times()[:2]),
    }
