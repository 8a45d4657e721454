import io
import os
import zipfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
import pytest
from PIL import Image

from pcb_inspector.inspection.values import Frame, Kind
from pcb_inspector.sources.folder import read_frame as read_file
from pcb_inspector.store.errors import LogError, RecordError
from pcb_inspector.store.evidence import evidence_path, read_frame, read_frame_file, read_pictures
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.png import encode_png
from pcb_inspector.store.retention import Retention, disk_use, prune
from pcb_inspector.store.search import RecordFilter, each_record, read_record
from pcb_inspector.store.verification import mark_missed, undo, verify_call


def kept(log):
    ids = [record.id for record in each_record(log, RecordFilter()) if record.has_evidence]
    assert ids == sorted(int(path.stem) for path in log.path.parent.rglob("*.zip"))
    return ids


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


def test_a_file_is_copied_only_while_it_holds_what_was_inspected(log, made_up, tmp_path):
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


@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (33, 7), (5, 301, 3)])
def test_a_kept_png_is_one_that_others_read_exactly(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)[::-1]
    content = encode_png(pixels)
    Image.open(io.BytesIO(content)).verify()
    assert np.array_equal(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED), pixels)


def test_half_a_file_has_no_record_and_is_replaced_by_the_next(log, add, monkeypatch):
    def fill_disk(descriptor):
        os.ftruncate(descriptor, 100)
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_disk)
        with pytest.raises(LogError, match="No space left"):
            add(kept=True)
    assert (list(each_record(log, RecordFilter())), disk_use(log).bytes) == ([], 0)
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


def test_a_log_started_anew_leaves_the_old_ones_evidence_alone(log):
    with Log(log.path.with_name("new.sqlite")) as new:
        assert evidence_path(new, 1) != evidence_path(log, 1)


def test_the_budget_takes_good_boards_first_and_never_an_unverified_ng(log, add):
    verified, reopened, unverified, escape, old_ok, new_ok = (add(v, kept=True) for v in ["NG"] * 3 + ["OK"] * 3)
    for number in (verified, reopened):
        verify_call(log, number, 1, real=True, who="Shift A")
    undo(log, reopened, who="Shift A")
    mark_missed(log, escape, (0, 0, 9, 9), Kind.SPUR, who="Shift A")
    for next_to_go in (old_ok, new_ok, verified, escape):
        assert prune(log, Retention(budget_gb=(disk_use(log).bytes - 1) / 1e9)) == 1
        assert next_to_go not in kept(log)
    assert prune(log, Retention(1e-9, 0, 0)) == 0
    assert kept(log) == [reopened, unverified]
    assert disk_use(log).protected_bytes == sum(evidence_path(log, number).stat().st_size for number in kept(log))
    for number in kept(log):
        verify_call(log, number, 1, real=False, who="Shift A")
    prune(log, Retention(1e-9))
    assert (disk_use(log).bytes, len(list(each_record(log, RecordFilter())))) == (0, 6)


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
