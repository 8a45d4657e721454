import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from pcb_inspector.care.backup import back_up
from pcb_inspector.care.manifest import BackupError
from pcb_inspector.care.restore import restore
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.station import Station
from pcb_inspector.store import evidence, files
from pcb_inspector.store.log import Log
from pcb_inspector.store.lots import open_lot, unfinished_lot
from pcb_inspector.store.outbox import count_waiting
from pcb_inspector.store.pin import pin_matches
from pcb_inspector.store.recipes import load_recipe, revise
from pcb_inspector.store.reviews import Choice, Reviews
from pcb_inspector.store.search import RecordFilter, each_record


@pytest.fixture
def backup(home, tmp_path):
    return back_up(tmp_path / "backups").folder


@pytest.fixture
def move_to(monkeypatch):
    return lambda folder: monkeypatch.setenv("PCB_INSPECTOR_HOME", str(folder))


def rows(path):
    with closing(sqlite3.connect(path)) as database:
        return [line for line in database.iterdump() if "sqlite_sequence" not in line]


def test_a_restored_station_has_everything_and_goes_on(home, run, contents, boards, tmp_path, move_to):
    for name in (
        "cameras/1.pfs",
        "captures/monday/frame_0001.png",
        "translations/pcb-inspector_de.qm",
        "my/.film.partial",
    ):
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(name)
    (home / "recipes" / f".{32 * 'a'}.partial").touch()
    assert run("backup", tmp_path / "stick")[0] == 0
    (backup,) = (tmp_path / "stick").iterdir()
    assert run("restore", backup, "--check")[0] == 0
    (new := tmp_path / "new").mkdir()
    move_to(new)
    status, out = run("restore", backup)
    assert (status, "Restored 4 records" in out, "Waiting for the MES: 3 records" in out) == (0, True, True)

    old, restored = contents(home), contents(new)
    for name in ("log.sqlite", "reviews.sqlite"):
        assert rows(new / name) == rows(home / name)
        del old[name], restored[name]
    assert restored == {name: old[name] for name in old if not name.startswith(("diagnostics", "recipes/."))}
    assert pin_matches("2468") and not pin_matches("1111")
    if os.name == "posix":
        assert {(folder / "settings.ini").stat().st_mode & 0o77 for folder in (backup, new)} == {0}
    assert run("inspect", boards / "bad.png", "--recipe", "sensor")[0] == 1


def test_a_backup_during_a_run_that_prunes_restores_whole(home, boards, tmp_path, move_to):
    (home / "settings.ini").write_text("[evidence]\nbudget_gb = 0.001\n")
    (tmp_path / "lot").mkdir()
    for number in range(400):
        shutil.copy(boards / "good.png", tmp_path / "lot" / f"{number}.png")
    command = [sys.executable, "-m", "pcb_inspector", "inspect", tmp_path / "lot", "--recipe", "sensor", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as station:
        printed = [json.loads(station.stdout.readline())["image"] for _ in range(10)]
        once = []

        def let_the_run_overtake(*_):
            """The log is copied, and its evidence is not. The run goes on until it has pruned all that it may."""
            if not once:
                once.append(revise(load_recipe("sensor"), threshold=1.5))
                with Log() as log:
                    newest = log.read("SELECT max(id) FROM inspections")[0][0]
                    while log.read("SELECT 1 FROM evidence WHERE inspection_id = ?", [newest]):
                        assert station.stdout.readline()

        try:
            backup = back_up(tmp_path / "backups", progress=let_the_run_overtake)
            assert json.loads(station.stdout.readline())["verdict"] == "OK"
        finally:
            station.kill()
    assert backup.evidence_gone > 0 and not backup.evidence_lost

    restore(backup.folder, tmp_path / "new")
    move_to(tmp_path / "new")
    with Log() as log:
        records = list(each_record(log, RecordFilter()))
        assert set(printed) <= {record.source for record in records}
        kept = [record for record in records if record.has_evidence]
        assert kept and all(evidence.read_frame(log, record) for record in kept)
        assert len(kept) == len(list((tmp_path / "new").rglob("*.zip")))
        sums = "SELECT (SELECT total(bytes) FROM evidence) + total(length(jpeg)) FROM goldens"
        assert log.read("SELECT evidence_bytes FROM about")[0][0] == log.read(sums)[0][0]
    assert load_recipe("sensor", records[-1].revision).threshold == records[-1].threshold


@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 100)], ids=["deleted", "cut short"])
def test_lost_evidence_of_production_is_a_warning_and_the_rest_is_copied(home, run, tmp_path, harm):
    harm(next(home.rglob("2.zip")))
    status, out = run("backup", tmp_path / "stick")
    assert (status, "1 production record, such as number 2, is missing or damaged" in out) == (1, True)
    assert run("restore", *(tmp_path / "stick").iterdir(), "--check")[0] == 0
    assert run("backup", tmp_path / "stick", "--no-evidence")[0] == 0


def test_offline_evidence_may_be_deleted(home, run, boards, tmp_path):
    run("inspect", boards / "bad.png", "--recipe", "sensor")
    shutil.rmtree(next(home.glob("evidence/*/offline")))
    status, out = run("backup", tmp_path / "stick")
    assert (status, "pruned or deleted: the evidence of 1 record" in out) == (0, True)


@pytest.mark.skipif(os.name == "nt", reason="a folder with an open file cannot be removed")
def test_a_slow_copy_is_not_cleared_away_and_one_that_was_is_no_backup(home, tmp_path):
    place, ages = tmp_path / "share", []

    def take_two_days(*_):
        (draft,) = place.glob(".*")
        ages.append(time.time() - draft.stat().st_mtime)
        os.utime(draft, (time.time() - 2 * 86400,) * 2)

    whole = back_up(place, progress=take_two_days).folder
    assert max(ages) < 86400

    def let_another_program_tidy(*_):
        if ages:
            take_two_days()
            ages.clear()
            files._remove_abandoned_drafts.cache_clear()
            files.replace_file(place / "note", b"")

    with pytest.raises(BackupError, match="removed the copy"):
        back_up(place, progress=let_another_program_tidy)
    assert set(place.iterdir()) == {whole, place / "note"}


def test_no_record_after_a_restore_can_be_taken_for_one_that_the_mes_has_had(home, backup, boards, tmp_path, move_to):
    def next_message():
        with Station(load_recipe("sensor")) as station:
            assert count_waiting(station.log) == 3
            return station.log.identity, station.inspect(read_frame(boards / "good.png")).record_id

    messages = [next_message()]
    manifest = json.loads((backup / "backup.json").read_text())
    for name, created in (("soon", "2999-01-01T00:00:00Z"), ("years later", "2000-01-01T00:00:00Z")):
        (backup / "backup.json").write_text(json.dumps(manifest | {"created": created}))
        restore(backup, tmp_path / name)
        move_to(tmp_path / name)
        messages.append(next_message())
    identities, numbers = zip(*messages, strict=True)
    assert len(set(identities)) == 1  # so that the MES knows a waiting record that it has had
    assert numbers == (5, 1_000_005, 500_000_005)


def test_recipes_elsewhere_come_along_and_the_lot_follows_the_data_folder(home, run, boards, tmp_path, move_to):
    outside = shutil.copytree(boards / "recipe", tmp_path / "share" / "relay")
    run("inspect", boards / "good.png", "--recipe", outside)
    with Log() as log, Reviews() as reviews:
        open_lot(log, "L-3", "Shift A", load_recipe("sensor").folder)
        reviews.remember(Choice((), load_recipe("sensor").folder))
    status, out = run("backup", tmp_path / "stick", "--no-evidence")
    assert (status, f"Also copied the recipe {outside}" in out, "no longer there" in out) == (0, True, True)
    shutil.rmtree(tmp_path / "share")
    out = run("restore", *(tmp_path / "stick").iterdir(), "--to", new := tmp_path / "new")[1]
    assert f"copy {new / 'outside-recipes' / '1' / 'relay'} there" in out
    assert load_recipe(new / "outside-recipes" / "1" / "relay").revision == 2
    assert not outside.exists() and not (new / "evidence").exists()
    move_to(new)
    with Log() as log, Reviews() as reviews:
        assert unfinished_lot(log).recipe_folder == reviews.last_choice().recipe == new / "recipes" / "sensor"
        assert not any(record.has_evidence for record in each_record(log, RecordFilter()))


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_links_are_followed_but_an_unplugged_disk_is_not_passed_over(home, tmp_path):
    for name in ("evidence", "recipes/sensor"):
        (home / name).symlink_to((home / name).rename(tmp_path / (home / name).name))
    (home / "recipes" / "round").symlink_to(home)
    files = back_up(tmp_path / "evidence" / "backups").manifest.files
    assert len(files) == 13  # 3 of evidence, 6 of the recipe, 2 databases, settings and PIN
    (tmp_path / "evidence").rename(tmp_path / "unplugged")
    with pytest.raises(BackupError, match="connect its disk"):
        back_up(tmp_path / "stick")


def test_what_would_be_no_backup_is_refused(home, run, tmp_path, move_to):
    assert "would be lost with it" in run("backup", home / "backups")[1]
    with (home / "log.sqlite").open("r+b") as log:
        log.seek(4096)
        log.write(b"\xff" * 64)
    status, out = run("backup", tmp_path / "stick")
    assert (status, "damaged" in out or "malformed" in out) == (2, True)
    move_to(tmp_path / "wrong account")
    assert "nothing to back up" in run("backup", tmp_path / "stick")[1]
    assert not (tmp_path / "stick").exists()


@pytest.mark.parametrize(("spare", "cause"), [(0, "MB are free there"), (-(10**9), "No space left")])
def test_a_full_disk_is_left_as_it_was(home, process, small_disk, spare, cause):
    disk, within = small_disk
    done = process(
        "backup", disk, within=within, first=f"import pcb_inspector.care.copying as c; c.SPARE_BYTES={spare}"
    )
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True), done.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize(("signal", "left"), [("SIGTERM", 0), ("SIGKILL", 1)])
def test_an_interrupted_backup_leaves_nothing_that_looks_whole(home, process, run, tmp_path, signal, left):
    last_moment = "import signal, pcb_inspector.care.backup as b\n"
    last_moment += f"b.write_manifest = lambda *_: signal.raise_signal(signal.{signal})"
    assert process("backup", tmp_path / "stick", first=last_moment, TMPDIR=str(tmp_path)).returncode != 0
    drafts = list((tmp_path / "stick").iterdir())
    assert len(drafts) == left
    for draft in drafts:
        assert "not a whole backup" in run("restore", draft, "--check")[1]
        assert f"{draft} is left over" in run("backup", tmp_path / "stick")[1]


def test_a_restore_overwrites_nothing(home, backup, run, contents, tmp_path):
    before = contents(home)
    status, out = run("restore", backup)
    assert (status, "is not empty" in out, contents(home)) == (2, True, before)

    def a_run_begins(*_):
        (tmp_path / "new").mkdir(exist_ok=True)
        (tmp_path / "new" / "log.sqlite").write_text("a new record")

    with pytest.raises(BackupError):
        restore(backup, tmp_path / "new", a_run_begins)
    assert contents(tmp_path / "new") == {"log.sqlite": b"a new record"}


def changing_the_manifest(change):
    def harm(backup):
        manifest = json.loads((backup / "backup.json").read_text())
        (backup / "backup.json").write_text(json.dumps(manifest | change(manifest, backup)))

    return harm


def naming(name):
    """A whole file outside the backup, under a name that would put it outside the restored folder."""

    def change(manifest, backup):
        outside = shutil.copy(backup / "pin.json", backup.parent / "escaped")
        return {"files": {name.format(outside): manifest["files"]["pin.json"]}}

    return changing_the_manifest(change)


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda b: next(b.rglob("3.zip")).unlink(), "3.zip is missing"),
        (lambda b: (b / "pin.json").write_bytes((b / "pin.json").read_bytes().upper()), "pin.json has changed"),
        (lambda b: (b / "log.sqlite").write_bytes(b""), "log.sqlite has changed"),
        (lambda b: (b / "backup.json").write_text('{"format": 1, "crea'), "backup.json is damaged"),
        (lambda b: (b / "backup.json").write_text("[]"), "backup.json is damaged"),
        (changing_the_manifest(lambda *_: {"format": 2}), "update PCB Inspector"),
        (changing_the_manifest(lambda *_: {"files": {}}), "backup.json is damaged"),
        *((naming(name), "not a name within a folder") for name in ("../escaped", "recipes/../../escaped", "{}")),
    ],
)
def test_a_damaged_backup_restores_nothing(backup, run, tmp_path, harm, cause):
    harm(backup)
    (place := tmp_path / "place").mkdir()
    for how in (["--check"], ["--to", place / "new"]):
        status, out = run("restore", backup, *how)
        assert (status, cause in out, list(place.iterdir())) == (2, True, []), out
