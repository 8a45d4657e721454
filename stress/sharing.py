"""Windows and command lines in one data folder: its first opening, then a shift with everything going on at once."""

import shutil
import sys
from functools import partial
from itertools import pairwise
from multiprocessing.synchronize import Barrier
from pathlib import Path
from threading import Event

from harness.camera import CAMERA
from harness.mosquitto import Mosquitto, running_mes
from harness.waiting import PATIENCE_S, wait_for
from pcb_inspector.gui.inspect.state import Origin, Way
from pcb_inspector.store.log import Log
from pcb_inspector.store.lots import unfinished_lot
from pcb_inspector.store.recipes import load_recipe, resolve_recipe, revise
from pcb_inspector.store.revisions import latest_revision
from stress.checks import check_log, query, require, stray_evidence
from stress.children import PROCESSES, Child, Work, command
from stress.rig import OLD_RECORDS, RECIPE, Rig, write_schema_1_log
from stress.window import operator, run_window

_ROLLBACKS = 3
_LAST_REVISION = 2 + _ROLLBACKS


def run(folder: Path, boards: int, seed: int) -> None:
    rig = Rig(folder, seed)
    _open_together(rig, rounds=max(1, boards // 30))
    with running_mes(folder) as mes:
        _share_a_shift(rig, boards, mes)


def _open_together(rig: Rig, rounds: int) -> None:
    one = rig.lot("one", 1)
    inspect = command("inspect", one, "--recipe", RECIPE, "--json")
    works: list[Work] = [partial(run_window, Way.REPLAY, one, 1), inspect, inspect, inspect]
    for number in range(rounds):
        rig.new_home(rig.folder / f"new {number}")
        if old_records := OLD_RECORDS * (number % 2):
            write_schema_1_log()
        barrier = PROCESSES.Barrier(len(works))
        children = [Child(rig, partial(_meeting_at_the_log, barrier, work)) for work in works]
        check_log([verdict for child in children for verdict in child.succeed(1)], after=old_records)
        require(query("SELECT count(*) FROM inspections") == [(old_records + len(works),)], "records are missing")
        require(query("SELECT count(*) FROM about") == [(1,)], "the log was set up twice")
    print(f"{len(works)} processes at once created a log {rounds - rounds // 2} times and migrated one {rounds // 2}")


def _meeting_at_the_log(barrier: Barrier, work: Work) -> int:
    met = Event()

    def meet(event: str, _: object) -> None:
        if event == "sqlite3.connect" and not met.is_set():
            met.set()
            barrier.wait(PATIENCE_S)

    sys.addaudithook(meet)
    return work()


def _share_a_shift(rig: Rig, boards: int, mes: Mosquitto) -> None:
    budget_bytes = boards * 50_000  # for about a third of them
    rig.new_home(rig.folder / "station", mes=mes.settings, evidence={"budget_gb": budget_bytes / 1e9})
    revise(load_recipe(RECIPE), threshold=1.25)
    inspect = ("inspect", "--recipe", RECIPE, "--json", "--lot")
    window = Child(rig, partial(_run_and_start_again, rig.lot("watched", boards), boards))
    camera = Child(rig, command(*inspect, "window", "--camera", CAMERA, "--count", boards))
    files = Child(rig, command(*inspect, "files", rig.lot("lot", boards)))
    wait_for(lambda: all(each.told or not each.process.is_alive() for each in (window, camera, files)), "verdicts")
    for number in range(_ROLLBACKS):
        for work in (
            command("recipe", "rollback", RECIPE, 1 + number % 2),
            command("send"),
            command("export", "--out", rig.folder / f"{number}.csv"),
        ):
            Child(rig, work).succeed()
    told = [*window.succeed(boards + 1), *camera.succeed(boards), *files.succeed(boards)]
    Child(rig, command("send")).succeed()

    check_log(told, pruned=True)
    require(not (stray := stray_evidence()), f"evidence without a record: {stray}")
    (kept, kept_bytes), total = query("SELECT count(*), sum(bytes) FROM evidence")[0], len(told)
    require(kept < total and kept_bytes < 1.25 * budget_bytes + 200_000, f"{kept_bytes} bytes of evidence are kept")
    for revision, threshold in query("SELECT DISTINCT revision, threshold FROM inspections"):
        require(load_recipe(RECIPE, revision).threshold == threshold, "a record names a revision that did not judge it")
    lots = dict(query("SELECT lot, count(*) FROM inspections GROUP BY lot"))
    require(lots == {"window": 2 * boards + 1, "files": boards}, f"the lots have {lots}")
    with Log() as log:
        require((lot := unfinished_lot(log)) and lot.name == "window", "the window's lot is no longer open")
    production = [record for (record,) in query("SELECT id FROM inspections WHERE mode = 'production' ORDER BY id")]
    wait_for(lambda: production[-1] in mes.arrived_s, "the last message to the MES")
    require(mes.first_arrivals() == production, "the MES did not get every record in order")
    sources = query("SELECT lot || mode || (file_key IS NULL) FROM inspections ORDER BY id")
    turns = sum(one != other for one, other in pairwise(sources))
    print(f"{total} boards from 3 processes, which took {turns} turns at the log; evidence is kept of {kept}")
    print(f"The MES got {len(production)} records in order, in {len(mes.received)} messages")
    (last,) = query("SELECT revision FROM inspections WHERE id = ?", window.told[-1]["record_id"])
    require(last == (_LAST_REVISION,), f"the window was started again, and still judges by revision {last[0]}")


def _run_and_start_again(watched: Path, boards: int) -> int:
    with operator() as user:
        user.set_up(RECIPE, Origin(Way.WATCH, str(watched)), "window")
        user.run(boards)
        user.desk.controls.stop.trigger()
        user.watch_until(lambda: not user.desk.status.running)
        user.watch_until(lambda: latest_revision(resolve_recipe(RECIPE)) == _LAST_REVISION)
        shutil.copyfile(min(watched.iterdir()), watched / "one more.png")
        user.run(1)
        return user.exit_status()
