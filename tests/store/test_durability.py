"""What a power cut, a kill or a tidy user could do to the data folder. The commands in /stress do it for real."""

import errno
import os
import sqlite3
import time

import numpy as np
import pytest

from pcb_inspector.demo import demo_recipe
from pcb_inspector.inspection.values import Frame
from pcb_inspector.store import evidence
from pcb_inspector.store.errors import LogError
from pcb_inspector.store.files import replace_file
from pcb_inspector.store.log import Log, Mode, log_path
from pcb_inspector.store.recipes import save_taught

FRAME = Frame("camera", np.zeros((8, 8, 3), np.uint8))
posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows syncs no folders, and deletes no open file")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PCB_INSPECTOR_HOME", str(tmp_path / "new" / "data"))
    return tmp_path / "new" / "data"


@pytest.fixture
def unsynced(monkeypatch, home):
    """Gives the paths whose content, or whose name in their folder, a power cut could take."""
    files, names, fsync = set(), set(), os.fsync

    def note(descriptor):
        fsync(descriptor)
        inode = os.fstat(descriptor).st_ino
        files.add(inode)
        if os.path.isdir(descriptor):  # noqa: PTH112
            names.update((inode, name) for name in os.listdir(descriptor))  # noqa: PTH208

    def unsynced():
        ours = [path for path in (home.parent, *home.parent.rglob("*")) if not path.name.startswith("log.sqlite")]
        named = [path for path in ours if (path.parent.stat().st_ino, path.name) in names]
        return set(ours) - {path for path in named if path.is_dir() or path.stat().st_ino in files}

    monkeypatch.setattr(os, "fsync", note)
    return unsynced


@posix_only
def test_evidence_and_its_folders_are_on_the_disk_before_the_record_is_committed(unsynced, ng):
    at_commit = []
    with Log() as log:
        assert log.read("PRAGMA synchronous")[0][0] == 2  # FULL: the commit itself is synced
        log._connection.set_trace_callback(lambda sql: sql == "COMMIT" and at_commit.append(unsynced()))
        log.record(ng, Mode.PRODUCTION, frame=FRAME)
    assert at_commit == [set()]


@posix_only
def test_a_new_recipe_and_the_demo_are_on_the_disk_once_they_are_saved(unsynced, make_taught):
    save_taught("board", make_taught())
    demo_recipe()
    assert unsynced() == set()


def test_the_next_write_removes_old_drafts_and_nothing_else(tmp_path):
    old_file, old_folder, young = (tmp_path / f".{digit * 32}.partial" for digit in "abc")
    old_folder.mkdir()
    for path in (old_file, old_folder / "golden.png", young, users := tmp_path / ".film.partial"):
        path.touch()
    for path in (old_file, old_folder, users):
        os.utime(path, (time.time() - 2 * 86400,) * 2)
    replace_file(tmp_path / "new", b"")
    assert set(tmp_path.iterdir()) == {young, users, tmp_path / "new"}


@pytest.mark.parametrize(("mode", "frame"), [(Mode.OFFLINE, FRAME), (Mode.PRODUCTION, None)])
def test_the_evidence_of_a_failed_record_goes_with_the_next_record(home, ng, mode, frame):
    with Log() as log:
        log.read("CREATE TEMP TRIGGER full BEFORE INSERT ON evidence BEGIN SELECT RAISE(FAIL, 'full'); END")
        with pytest.raises(LogError):
            log.record(ng, Mode.PRODUCTION, frame=FRAME)
    with Log() as log:
        record = log.record(ng, mode, frame=frame)
        assert list(home.rglob("*.zip")) == [evidence.evidence_path(log, record)] * (frame is not None)


@pytest.mark.parametrize(("number", "advice"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "folder is read-only")])
def test_a_failed_write_says_what_to_do_and_leaves_no_half_file(home, ng, monkeypatch, number, advice):
    def refuse(_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "fsync", refuse)
    with Log() as log, pytest.raises(LogError, match=advice):
        log.record(ng, Mode.PRODUCTION, frame=FRAME)
    assert not list(home.rglob("*.zip"))


@posix_only
@pytest.mark.parametrize("replaced", [False, True])
def test_a_log_that_is_deleted_in_use_confirms_no_more_records(ng, replaced):
    with Log() as log:
        log.record(ng, Mode.PRODUCTION)
        for path in log_path().parent.glob("log.sqlite*"):
            path.unlink()
        if replaced:
            sqlite3.connect(log_path()).close()
        with pytest.raises(LogError, match="deleted, moved or replaced"):
            log.record(ng, Mode.PRODUCTION)
