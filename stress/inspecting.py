"""Runs to kill, and what must hold of the log afterwards."""

import shutil
from functools import partial

from harness.camera import CAMERA
from pcb_inspector.gui.inspect.state import Way
from pcb_inspector.store.log import log_path
from stress.checks import check_log, newest_record, query, require, stray_evidence
from stress.children import Child, Work, command
from stress.killer import Job
from stress.rig import OLD_RECORDS, RECIPE, Rig, write_schema_1_log
from stress.window import run_window

BOARDS = 10  # in one run


class Inspecting:
    """One data folder takes all the kills, but for those of a first start."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self._station, self._after = rig, rig.home, 0
        self._lot, self._one = rig.lot("lot", BOARDS), rig.lot("one", 1)
        self._watched = rig.lot("watched", 0)

    def jobs(self) -> list[Job]:
        def inspect(*source: object) -> Work:
            return command("inspect", *source, "--recipe", RECIPE, "--json")

        camera = inspect("--camera", CAMERA, "--count", BOARDS)
        watch = inspect("--watch", self._watched, "--count", BOARDS)
        return [
            Job("inspect: a folder", inspect(self._lot), self._go_on, self._check, 3),
            Job("window: a folder", partial(run_window, Way.REPLAY, self._lot, BOARDS), self._go_on, self._check, 3),
            Job("inspect: the emulated camera", camera, self._go_on, self._check, 2),
            Job("inspect: a watched folder", watch, self._drop_files, self._check),
            Job("inspect: no log yet", inspect(self._one), self._start_anew, self._check),
            Job("inspect: a log of schema 1", inspect(self._one), self._start_from_schema_1, self._check_migrated),
        ]

    def _go_on(self) -> None:
        self._rig.use(self._station)
        self._after = newest_record() if log_path().exists() else 0

    def _drop_files(self) -> None:
        self._go_on()
        self._rig.lot(f"watched/{len(list(self._watched.iterdir()))}", BOARDS)

    def _start_anew(self) -> None:
        shutil.rmtree(home := self._rig.folder / "new station", ignore_errors=True)
        self._rig.new_home(home)
        self._after = 0

    def _start_from_schema_1(self) -> None:
        self._start_anew()
        write_schema_1_log()
        self._after = OLD_RECORDS

    def _check(self, killed: Child) -> None:
        """The next start comes first, so that it is the product that meets what the kill left."""
        following = Child(self._rig, command("inspect", self._one, "--recipe", RECIPE, "--json")).succeed(1)
        check_log([*killed.told, *following], after=self._after)
        require(not (stray := stray_evidence()), f"evidence without a record outlasts the next board: {stray}")
        twice = query("SELECT source FROM inspections WHERE file_key NOT NULL GROUP BY file_key HAVING count(*) > 1")
        require(not twice, f"watched files were inspected twice: {twice}")
        left = [path.name for path in self._rig.home.glob("log.sqlite?*")]
        require(not left, f"the log's side files outlast the next run: {left}")

    def _check_migrated(self, killed: Child) -> None:
        self._check(killed)
        require(query("SELECT count(*) FROM inspections WHERE source = 'old'") == [(OLD_RECORDS,)], "old records lost")
