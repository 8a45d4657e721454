"""Saving, the PIN, and recipes that change or break while they are open."""

import shutil

from pcb_inspector.store.archive import export_recipe
from pcb_inspector.store.pin import pin_is_set, pin_matches, set_pin
from pcb_inspector.store.recipes import list_recipes, load_recipe, revise


def test_the_pin_guards_each_change_and_can_be_changed_and_removed(engineer, user, recipe, product, tmp_path):
    def try_a_wrong_pin(dialog):
        engineer.enter("0000")
        assert dialog.isVisible() and dialog.problem.isVisible()
        user.press("Esc")

    def is_refused(button):
        user.in_dialog(lambda: user.click(button), try_a_wrong_pin)
        return not engineer.setup.librarian.job.busy and not engineer.wizard.teaching.busy

    set_pin("2468")
    revise(load_recipe(recipe), threshold=1.5)
    export_recipe(recipe, tmp_path / "widget.pcbrecipe")
    engineer.will_choose_file(tmp_path / "widget.pcbrecipe")
    engineer.open(recipe)
    assert is_refused("Import")
    engineer.tab("Revisions")
    user.click_row(engineer.pages.revisions.table, 1)
    assert is_refused("Roll back to it")
    engineer.give_boards("Relay", product.teach)
    engineer.go_to_teaching()
    assert is_refused("Teach")
    engineer.confirm("Leave the wizard", "Leave")
    engineer.tab("Tune")
    user.press("]")
    assert is_refused("Save")
    assert is_refused("PIN is set")
    assert load_recipe(recipe).revision == 2 and list_recipes() == [] and pin_matches("2468")

    def mistype_then_change(dialog):
        for field, text in zip(dialog.fields, ("2468", "1357", "1358"), strict=True):
            user.type(text, field)
        user.press("Return")
        assert "twice" in dialog.problem.text()
        engineer.fill("2468", "1357", "1357")(dialog)

    user.in_dialog(lambda: user.click("PIN is set"), mistype_then_change)
    assert pin_matches("1357") and not pin_matches("2468")
    user.in_dialog(lambda: user.click("PIN is set"), lambda _: (user.type("1357"), user.click("Remove the PIN")))
    assert not pin_is_set()


def test_unsaved_changes_survive_a_revision_made_elsewhere(engineer, user, recipe, tmp_path):
    engineer.open(recipe)
    engineer.tab("Tune")
    user.press("]")
    other = shutil.copytree(recipe, tmp_path / "other")
    user.in_dialog(lambda: user.choose("Ctrl+Shift+O", other), lambda _: user.press("Esc"))
    user.go("inspect")
    revise(load_recipe(recipe), mm_per_px=0.05, who="<b>Quality</b>", why="<i>x")
    user.go("setup")
    user.wait(lambda: engineer.draft.saved.revision == 2)
    assert "<b>Quality</b>" in engineer.pages.revisions.details.toPlainText()
    engineer.enter("0.5", engineer.pages.tune.tuning.min_size)
    engineer.save("")
    saved = load_recipe(recipe)
    assert (saved.threshold, saved.mm_per_px, saved.reference.min_size_px) == (1.05, 0.05, 10)


def test_a_damaged_recipe_is_mended_by_rolling_back(engineer, user, recipe):
    (recipe / "revision-0002.json").write_text("{")
    engineer.open(recipe)
    table = engineer.pages.revisions.table
    assert "revision-0002.json" in engineer.notice() and table.isVisible()
    assert user.clipped() == []
    user.click_row(table, 1)
    engineer.answer("Roll back to it", "Quality")
    user.wait(lambda: engineer.draft.saved)
    assert [row[0] for row in user.rows(table)] == ["3, in force", "2, damaged", "1"]
    engineer.tab("Summary")
    assert engineer.pages.summary.name.text() == "widget"


def test_an_old_revision_is_replayed_before_it_is_restored(engineer, user, recipe, lot, shift):
    shift(recipe, lot("OK"), lot("NG", name="bad"))
    revise(revise(load_recipe(recipe), threshold=9), threshold=1)
    engineer.open(recipe)
    engineer.tab("Revisions")
    user.click_row(engineer.pages.revisions.table, 1)
    user.click("Replay this revision")
    user.wait(lambda: engineer.pages.replay.result)
    engineer.tab("Revisions")

    def read_and_give_up(dialog):
        assert "Verified bad boards that would pass: 1" in dialog.text.text()
        user.press("Esc")

    user.in_dialog(lambda: user.click("Roll back to it"), read_and_give_up)
    assert load_recipe(recipe).revision == 3
