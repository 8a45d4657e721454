import io
import os
import re
import shutil
import threading
import zipfile
import zlib
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
import pytest
from PIL import Image

from pcb_inspector.inspection.values import Frame, Kind
from pcb_inspector.inspection.workers import CORES
from pcb_inspector.reports.export import export
from pcb_inspector.reports.frames import pixels_of
from pcb_inspector.reports.report import report
from pcb_inspector.sources.folder import read_frame as read_file
from pcb_inspector.store.errors import LogError, RecordError
from pcb_inspector.store.evidence import evidence_path, read_frame, read_frame_file, read_pictures
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.png import encode_png
from pcb_inspector.store.retention import Retention, disk_use, prune_some
from pcb_inspector.store.search import RecordFilter, each_record, read_record
from pcb_inspector.store.verification import mark_missed, undo, verify_call


def kept(log):
    ids = [record.id for record in each_record(log, RecordFilter()) if record.has_evidence]
    assert ids == sorted(int(path.stem) for path in log.path.parent.rglob("*.zip"))
    return ids


def used(log):
    return disk_use(log, Retention()).bytes


def test_a_camera_frame_is_shown_again_and_replays_with_the_same_score(log, green):
    for pixels in (green.bad[0].pixels, green.good[0]):
        seen = green.inspect(pixels)
        frame = Frame("camera 1", pixels, serial="007", masked=((1, 2, 3, 4),))
        record = read_record(log, log.record(seen, Mode.PRODUCTION, frame=frame))
        again, pictures = read_frame(log, record), read_pictures(log, record)
        assert (again.serial, again.masked) == ("007", ((1, 2, 3, 4),))
        assert green.inspect(again.pixels).score == record.score == seen.score
        assert record.inspection().calls == seen.calls
        np.testing.assert_allclose(pictures.defect_map, seen.pictures.defect_map, atol=0.0011)
        np.testing.assert_allclose(pictures.to_frame, seen.pictures.to_frame, rtol=1e-6)
        for name in ("board", "golden", "restored"):
            assert cv2.PSNR(getattr(pictures, name), getattr(seen.pictures, name)) > 35
        called = seen.pictures.defect_map.repeat(4, 0).repeat(4, 1) >= 1
        assert (pictures.restored[called] == seen.pictures.restored[called]).all()
    assert len(log.read("SELECT * FROM goldens")) == 1


def test_the_file_is_kept_as_it_was_when_it_was_inspected(log, made_up, tmp_path):
    path, noise = tmp_path / "board.JPG", np.random.default_rng(0).integers(0, 256, (2, 40, 60), dtype=np.uint8)
    cv2.imwrite(str(path), noise[0])
    frame, content = read_file(path), path.read_bytes()
    copied = log.record(made_up(), Mode.OFFLINE, frame=frame)
    cv2.imwrite(str(path), noise[1])
    overwritten = log.record(made_up("ERROR"), Mode.OFFLINE, frame=frame)
    path.unlink()
    assert read_frame_file(log, read_record(log, copied)) == (".jpg", content)
    for number in (copied, overwritten):
        assert np.array_equal(read_frame(log, read_record(log, number)).pixels, frame.pixels)
    assert read_pictures(log, read_record(log, overwritten)) is None


@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (33, 7), (5, 301, 3), (65, 1, 3), (2049, 512), (2400, 301, 3)])
def test_a_kept_png_is_one_that_others_read_exactly(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)[::-1]
    content = encode_png(pixels)
    Image.open(io.BytesIO(content)).verify()
    chunks = re.finditer(rb"(....)IDAT", content, re.DOTALL)
    zlib.decompress(b"".join(content[chunk.end() :][: int.from_bytes(chunk[1])] for chunk in chunks))
    assert np.array_equal(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED), pixels)


def test_half_a_file_has_no_record_and_is_replaced_by_the_next(log, add, monkeypatch):
    def fill_disk(descriptor):
        os.ftruncate(descriptor, 100)
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_disk)
        with pytest.raises(LogError, match="No space left"):
            add(kept=True)
    assert (list(each_record(log, RecordFilter())), used(log)) == ([], 0)
    assert [add(kept=True)] == kept(log) == [1]
    with zipfile.ZipFile(evidence_path(log, 1)) as archive:
        assert archive.testzip() is None


def test_damaged_evidence_is_named_and_deleted_evidence_is_absent(log, add):
    record = read_record(log, add(kept=True))
    evidence_path(log, record.id).write_bytes(b"rubbish")
    with pytest.raises(RecordError, match="evidence of record 1"):
        read_frame(log, record)
    evidence_path(log, record.id).unlink()
    assert read_frame(log, record) is read_pictures(log, record) is None


def test_a_log_started_anew_leaves_the_old_ones_evidence_alone(log, add, made_up):
    content = evidence_path(log, add(kept=True)).read_bytes()
    with Log(log.path.with_name("new.sqlite")) as new:
        assert new.record(made_up(), Mode.PRODUCTION, frame=Frame("camera", made_up().pictures.board)) == 1
    assert evidence_path(log, 1).read_bytes() == content


def test_the_budget_takes_good_boards_first_and_never_an_unverified_ng(log, add):
    verified, reopened, unverified, escape, old_ok, new_ok = (add(v, kept=True) for v in ["NG"] * 3 + ["OK"] * 3)
    for number in (verified, reopened):
        verify_call(log, number, 1, real=True, who="Shift A")
    undo(log, reopened, who="Shift A")
    mark_missed(log, escape, (0, 0, 9, 9), Kind.SPUR, who="Shift A")
    for next_to_go in (old_ok, new_ok, verified, escape):
        assert prune_some(log, Retention(budget_gb=(used(log) - 1) / 1e9)) == 1
        assert next_to_go not in kept(log)
    assert prune_some(log, Retention(1e-9, 0, 0)) == 0
    assert kept(log) == [reopened, unverified]
    use = disk_use(log, Retention(1e-9))
    assert use.over_budget
    assert use.unverified_bytes == sum(evidence_path(log, number).stat().st_size for number in kept(log))
    for number in kept(log):
        verify_call(log, number, 1, real=False, who="Shift A")
    prune_some(log, Retention(1e-9))
    assert (used(log), len(list(each_record(log, RecordFilter())))) == (0, 6)


def test_offline_evidence_goes_first_and_takes_no_room_from_production(log, add, made_up):
    old_ok, new_ok = add("OK", kept=True), add("OK", kept=True)
    budget = Retention(budget_gb=used(log) / 1e9)
    verified, _ = add("NG", mode=Mode.OFFLINE, kept=True), add("OK", mode=Mode.DEMO, kept=True)
    verify_call(log, verified, 1, real=True, who="Shift A")
    board = made_up()
    other_product = replace(board, pictures=replace(board.pictures, golden=board.pictures.golden[::-1].copy()))
    unverified = log.record(other_product, Mode.OFFLINE, frame=Frame("tray", board.pictures.board))
    assert prune_some(log, budget) == 2
    assert kept(log) == [old_ok, new_ok, unverified]
    assert prune_some(log, Retention(budget_gb=budget.budget_gb - 1e-9)) == 1
    assert kept(log) == [new_ok, unverified]


def test_a_station_that_keeps_to_its_budget_is_not_said_to_be_over_it(log, add):
    add("OK", kept=True)
    log.retention = Retention(budget_gb=2.5 * used(log) / 1e9)
    for _ in range(6):
        add("OK", kept=True)
        assert not disk_use(log, log.retention).over_budget
    assert 1 not in kept(log)


def test_once_their_share_is_full_offline_boards_keep_no_copy_until_it_is_deleted(log, add, made_up):
    first = add("NG", mode=Mode.OFFLINE, kept=True)
    log.retention = Retention(budget_gb=4 * (used(log) + 1) / 1e9)
    second = add("NG", mode=Mode.DEMO, kept=True)
    uncopied = [add("NG", mode=Mode.OFFLINE, kept=True), add("OK", mode=Mode.DEMO, kept=True)]
    production = add("NG", kept=True)
    assert kept(log) == [first, second, production] and disk_use(log, log.retention).offline_is_full
    assert [record.id for record in each_record(log, RecordFilter()) if record.uncopied_digest] == uncopied
    shutil.rmtree(evidence_path(log, first).parents[1])
    with Log(retention=log.retention) as next_run:
        again = next_run.record(made_up(), Mode.OFFLINE, frame=Frame("tray", made_up().pictures.board))
    assert kept(log) == [second, production, again]


def test_a_board_with_no_copy_is_shown_from_its_file_while_that_is_unchanged(add, made_up, tmp_path, monkeypatch):
    add("NG", mode=Mode.OFFLINE, kept=True)
    monkeypatch.chdir(tmp_path)
    pixels = made_up().pictures.board
    cv2.imwrite("board.png", pixels)
    with Log(retention=Retention(1e-9)) as log:
        record = read_record(log, log.record(made_up(serial="S1"), Mode.OFFLINE, frame=Frame("board.png", pixels)))
        monkeypatch.chdir(tmp_path.parent)
        assert not record.has_evidence and np.array_equal(pixels_of(log, record), pixels)
        verify_call(log, record.id, 1, real=True, who="Shift A")
        export(log, RecordFilter(), tmp_path / "boxes.zip")
        with zipfile.ZipFile(tmp_path / "boxes.zip") as boxes:
            assert np.array_equal(np.array(Image.open(boxes.open("JPEGImages/00000002.png")))[..., ::-1], pixels)
        report(log, RecordFilter(serial="S1"), tmp_path / "a.html")
        assert "no room for a copy" in (tmp_path / "a.html").read_text(encoding="utf-8")
        cv2.imwrite(str(tmp_path / "board.png"), pixels[::-1])
        assert pixels_of(log, record) is None
        (tmp_path / "board.png").unlink()
        assert pixels_of(log, record) is None


def test_old_evidence_goes_while_boards_are_recorded(log, add):
    ages = [("NG", 900), ("NG", 400), ("NG", 300), ("OK", 8), ("ERROR", 8), ("OK", 6)]
    ids = [add(verdict, at=datetime.now(UTC) - timedelta(days=days), kept=True) for verdict, days in ages]
    for number in ids[1:3]:
        verify_call(log, number, 1, real=True, who="Shift A")
    assert kept(log) == ids  # a log that was given no rule removes nothing
    log.retention = Retention()
    add("OK", kept=True)
    assert kept(log) == [1, 3, 6, 7]
    log.retention = replace(log.retention, ok_days=0)
    add("NG", kept=True)
    add("OK", kept=True)
    assert kept(log) == [1, 3, 8]


@pytest.mark.parametrize("bad", [{"budget_gb": 0}, {"budget_gb": float("nan")}, {"ok_days": -1}, {"ng_days": 1e9}])
def test_a_rule_out_of_range_is_refused(bad):
    with pytest.raises(RecordError):
        Retention(**bad)


def test_packing_starts_no_thread_for_each_board(monkeypatch):
    """Each would leave a kilobyte behind, for months."""
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda thread: started.append(thread) or start(thread))
    for _ in range(CORES + 1):
        encode_png(np.zeros((8, 8, 3), np.uint8))
    assert len(started) <= CORES
