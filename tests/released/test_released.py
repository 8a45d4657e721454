"""What released versions stored opens whole."""

import configparser
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from pcb_inspector.autoencoder import runtime, trained
from pcb_inspector.autoencoder.runtime import open_inspector, open_model_inspector
from pcb_inspector.care import manifest
from pcb_inspector.care.onlooker import Onlooker
from pcb_inspector.care.restore import restore
from pcb_inspector.inspection.late_pictures import LatePictures
from pcb_inspector.inspection.values import CameraSettings, Kind
from pcb_inspector.paths import data_folder
from pcb_inspector.reports.report import report
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.store import evidence, reviews, revisions, schema
from pcb_inspector.store.history import history as recipe_history
from pcb_inspector.store.log import Log
from pcb_inspector.store.lots import unfinished_lot
from pcb_inspector.store.outbox import count_waiting
from pcb_inspector.store.pin import pin_matches
from pcb_inspector.store.recipes import changed, load_recipe, revise
from pcb_inspector.store.search import RecordFilter, each_record, read_record
from pcb_inspector.store.settings import as_typed, load_settings
from pcb_inspector.store.statistics import counts
from pcb_inspector.store.verification import history

HERE = Path(__file__).parent
VERSIONS = {
    "recipe": revisions.FORMAT_VERSION,
    "log": schema.SCHEMA_VERSION,
    "reviews": len(reviews.MIGRATIONS),
    "model-card": trained.FORMAT_VERSION,
    "backup": manifest.FORMAT_VERSION,
    "settings": 1,
    "pin": 1,
}


def into_the_data_folder(sample):
    return shutil.copytree(HERE / sample, data_folder(), dirs_exist_ok=True)


def assert_judges_as_it_did(inspector, threshold, sample):
    """A better alignment may move a score a little, and a box by a cell."""
    for name, then in json.loads((HERE / sample / "judged.json").read_bytes()).items():
        now = inspector.inspect(read_frame(HERE / sample / name), threshold)
        assert (now.verdict, now.score) == (then["verdict"], pytest.approx(then["score"], abs=0.15))
        assert np.ravel([call.box for call in now.calls]) == pytest.approx(np.ravel(then["boxes"]), abs=4)


def test_every_version_of_every_format_has_a_sample():
    needed = {f"{name}-{version}" for name, newest in VERSIONS.items() for version in range(1, newest + 1)}
    assert {folder.name for folder in HERE.glob("*-*")} == needed


@pytest.mark.parametrize("version", range(1, revisions.FORMAT_VERSION + 1))
def test_a_recipe_judges_as_it_did_also_after_a_revision(version):
    recipe = load_recipe(into_the_data_folder(f"recipe-{version}") / "recipe")
    assert json.loads((recipe.folder / "revision-0001.json").read_bytes())["format"] == version
    assert not any(entry.damaged for entry in recipe_history(recipe.folder))
    revise(recipe, camera=CameraSettings(gain_db=3))
    for each in (recipe, load_recipe(recipe.folder)):
        assert_judges_as_it_did(open_inspector(each.reference), each.threshold, f"recipe-{version}")


def test_recipe_3_has_a_screen_that_lets_its_calls_through(monkeypatch):
    monkeypatch.setattr(runtime, "_SCREENED_FROM_PX", 0)
    recipe = load_recipe(HERE / "recipe-3" / "recipe")
    inspector = open_inspector(recipe.reference)
    assert recipe.reference.screen
    assert isinstance(inspector.inspect(read_frame(HERE / "recipe-3" / "bad.jpg"), 1).pictures, LatePictures)
    assert_judges_as_it_did(inspector, recipe.threshold, "recipe-3")


def test_recipe_1_has_its_values():
    recipe = load_recipe(HERE / "recipe-1" / "recipe")
    assert (recipe.revision, recipe.threshold, recipe.mm_per_px, recipe.who) == (2, 1.1, 0.05, "")
    assert (recipe.why, len(recipe.report.boards)) == ("threshold changed from 1 to 1.1", 4)


def test_recipe_2_has_its_values_and_needs_them_to_pass_its_board():
    recipe = load_recipe(HERE / "recipe-2" / "recipe")
    reference = recipe.reference
    assert (recipe.revision, recipe.threshold, recipe.mm_per_px, recipe.who) == (3, 1.2, 0.05, "Shift A")
    assert (recipe.camera, reference.min_size_px) == (CameraSettings(900, 1.5, (1.5, 1, 2)), 3)
    assert [(area.name, area.sensitivity) for area in reference.areas] == [("label", 0), ("fine pitch", 1.5)]
    assert (len(reference.outline), len(reference.exemplars), len(reference.learned.variants)) == (4, 5, 1)
    assert reference.learned.ceiling.max() == pytest.approx(0.6)
    board = read_frame(HERE / "recipe-2" / "excused.jpg")
    for without in (changed(recipe, learned=None), changed(recipe, areas=())):
        assert open_inspector(without.reference).inspect(board, recipe.threshold).verdict == "NG"


@pytest.mark.parametrize("version", range(1, schema.SCHEMA_VERSION + 1))
def test_a_log_keeps_every_value_and_can_be_reported(version, tmp_path):
    def rows(log, table):
        return [dict(row) for row in log.read(f"SELECT * FROM {table}")]

    path = into_the_data_folder(f"log-{version}") / "log.sqlite"
    with Onlooker(path, "log") as old:
        assert old.version == version
        tables = [name for (name,) in old.read("SELECT name FROM sqlite_master WHERE type = 'table'")]
        before = {table: rows(old, table) for table in tables}
    with Log() as log:
        for table in tables:
            assert all(new.items() >= old.items() for old, new in zip(before[table], rows(log, table), strict=True))
        assert report(log, RecordFilter(), tmp_path / "old.html") == len(before["inspections"]) > 0


def test_log_2_has_its_lots_verifications_and_pictures():
    shown = json.loads((into_the_data_folder("log-2") / "shown.json").read_bytes())
    with Log() as log:
        first, second, *_ = records = list(each_record(log, RecordFilter()))
        assert [(each.verdict, each.human_verdict, each.lot, each.attempt) for each in records] == [
            ("NG", "NG", "L-1", 1),
            ("OK", "NG", "L-1", 2),
            ("NG", None, "L-2", 1),
            ("ERROR", None, "L-2", 1),
        ]
        assert [step.action for step in history(log, 1)] == ["false", "undo", "real"]
        assert (first.calls[0].kind, second.missed[0].kind) == (Kind.SHORT, Kind.SPUR)
        assert (unfinished_lot(log).name, count_waiting(log), counts(log, RecordFilter()).total) == ("L-2", 3, 4)
        assert evidence.read_frame(log, first).masked == ((2, 2, 10, 10),)
        assert evidence.digest_of(evidence.read_frame(log, first).pixels) == shown["1"]["frame"]
        for record_id, then in shown.items():
            pictures = evidence.read_pictures(log, read_record(log, int(record_id)))
            assert pictures.defect_map.max() == pytest.approx(then["peak"], abs=0.001)
            for name in ("board", "restored"):  # their distance from the golden image shows that they lie on it
                distance = np.abs(getattr(pictures, name).astype(int) - pictures.golden).mean()
                assert distance == pytest.approx(then[name], abs=0.3)


def test_reviews_1_knows_its_pictures_wherever_they_are():
    into_the_data_folder("reviews-1")
    with reviews.Reviews() as kept:
        assert kept.last_choice().recipe.name == "relay"
        for name, then in json.loads((HERE / "recipe-2" / "judged.json").read_bytes()).items():
            board = kept.recognise(HERE / "recipe-2" / name, "relay")
            assert (board.label, board.result.verdict(1.2)) == ("bad" if then["boxes"] else "good", then["verdict"])
            assert [list(call.box) for call in board.result.calls(1.2)] == then["boxes"]


def test_model_card_1_judges_as_it_did():
    model = trained.read_model(HERE / "model-card-1" / "model.onnx")
    assert (model.card.format, model.card.architecture, model.card.effort.crop_px) == (1, "compact", 48)
    assert_judges_as_it_did(open_model_inspector(model), 1, "model-card-1")


def test_settings_1_and_pin_1():
    written = configparser.ConfigParser(interpolation=None)
    written.read(into_the_data_folder("settings-1") / "settings.ini")
    settings = load_settings()
    assert len(written.sections()) == 6
    for section in written.sections():
        for name, text in written[section].items():
            assert as_typed(getattr(getattr(settings, section), name)).replace("\\", "/") == text
    into_the_data_folder("pin-1")
    assert pin_matches("2468") and not pin_matches("2469")


def test_backup_1():
    restore(HERE / "backup-1", data_folder())
    assert load_settings().station.id == "AOI-2"
