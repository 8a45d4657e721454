import shutil

import pytest

from pcb_inspector.paths import data_folder
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import load_recipe, recipes_folder, revise
from pcb_inspector.store.search import RecordFilter, search
from pcb_inspector.store.verification import verify_call


@pytest.fixture
def recipe(product):
    return load_recipe(shutil.copytree(product.recipe, recipes_folder() / "relay"))


def test_listing_rolling_back_exporting_and_importing(run, recipe, tmp_path):
    revise(recipe, threshold=2, who="Shift A", why="too many calls")
    assert "Shift A  threshold 2  too many calls (threshold changed from 1 to 2)" in run("recipe", "list").out
    assert "revision 3" in run("recipe", "rollback", "relay", 1, "--who", "Shift B").out
    assert "Shift B  threshold 1  rolled back to revision 1" in run("recipe", "history", "relay").out.splitlines()[2]

    file = tmp_path / "relay.pcbrecipe"
    assert run("recipe", "export", "relay", "--out", file).status == 0
    assert "already a recipe named relay" in run("recipe", "import", file).err
    assert run("recipe", "import", file, "--recipe", "twin").status == 0
    assert [line.split()[0] for line in run("recipe", "list").out.splitlines()] == ["relay", "twin"]


def test_learning_is_tried_dry_and_then_saved(run, recipe, product):
    assert "nothing new" in run("recipe", "learn", "relay").out
    board = min(product.bad.iterdir())
    assert run("inspect", board, "--recipe", "relay", "--json").verdicts == ["NG"]
    with Log() as log:
        (record,) = search(log, RecordFilter())
        for call in record.calls:
            verify_call(log, record.id, call.number, real=False, who="Shift A")
    assert f"NG to OK  record {record.id}  {board}  (verified OK)" in run("recipe", "learn", "relay", "--dry-run").out
    assert load_recipe("relay").revision == 1
    assert "Saved as revision 2" in run("recipe", "learn", "relay").out
    assert run("inspect", board, "--recipe", "relay", "--json").verdicts == ["OK"]
    assert "OK to NG" in run("recipe", "rollback", "relay", 1, "--dry-run").out
    shutil.rmtree(data_folder() / "evidence")
    assert "Not replayed, for want of a picture: 2 boards" in run("recipe", "rollback", "relay", 1, "--dry-run").out


def test_a_pin_guards_every_command_that_changes_a_recipe(run, recipe, product, monkeypatch):
    monkeypatch.setenv("PCB_INSPECTOR_NEW_PIN", "4711")
    assert run("recipe", "pin").status == 0
    changes = [["rollback", "relay", 1], ["import", "x.pcbrecipe"], ["learn", "relay"], ["pin", "--remove"]]
    for command in (*(["recipe", *change] for change in changes), ["teach", product.teach, "--recipe", "relay"]):
        assert "PIN is needed" in run(*command).err
    monkeypatch.setenv("PCB_INSPECTOR_PIN", "0000")
    assert "PIN is wrong" in run("recipe", "rollback", "relay", 1).err
    assert load_recipe("relay").revision == 1
    monkeypatch.setenv("PCB_INSPECTOR_PIN", "4711")
    assert run("recipe", "rollback", "relay", 1).status == 0
