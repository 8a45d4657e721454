import shutil

from pcb_inspector.store.log import log_path
from pcb_inspector.store.recipes import load_recipe


def test_the_minimum_size_shows_what_it_hides_and_nothing_is_recorded(engineer, user, recipe, product, stamped):
    engineer.open(recipe)
    engineer.tune_on(product.good, stamped)
    tune = engineer.pages.tune
    engineer.enter("30", tune.tuning.min_size)
    assert engineer.counts() == ["2", "0", "2"]
    assert len(tune.tuning.histogram.bars[False, True].opts["height"]) == 1  # the bad boards that pass
    assert not tune.boards.job.busy  # no board goes through the network again

    user.click("Next mistake")
    user.wait(lambda: tune.board.inspection)
    assert {row[0] for row in user.rows(tune.board.calls)} == {"Hidden"}
    assert user.rows(tune.table)[tune.table.marked()][2] == "Escape"
    engineer.save("")
    assert load_recipe(recipe).reference.min_size_px == 30
    assert not tune.boards.job.busy and engineer.counts()[0] == "2"
    assert not log_path().exists() or user.records() == []


def test_a_new_area_scores_the_boards_again(engineer, user, recipe, stamped, lot, pen_on):
    engineer.open(recipe)
    engineer.tune_on(stamped, lot("NG"))
    tune, editor = engineer.pages.tune, engineer.pages.marks.editor
    assert engineer.counts()[:2] == ["0", "2"]
    left, top, right, bottom = next(t for t in tune.trials if t.is_false_call).inspection.calls[0].golden_box
    engineer.tab("Areas")
    user.press("R")
    pen_on(editor.canvas.canvas, editor.canvas.plane).drag((left - 12, top - 12), (right + 12, bottom + 12))
    engineer.tab("Tune")
    assert tune.trials == []
    user.wait(lambda: len(tune.trials) == 3)
    assert engineer.counts()[:2] == ["0", "0"]


def test_doubtful_boards_are_never_counted_in_the_recipes_favour(engineer, user, recipe, product, lot):
    good = lot("OK", "ERROR")
    bad = shutil.move(lot("OK", name="bad"), good / "bad")
    engineer.open(recipe)
    engineer.tune_on(good, bad)
    tune = engineer.pages.tune
    user.wait(lambda: "count as bad: 1" in engineer.notice() and engineer.counts()[0] == "1")
    assert [row[2] for row in user.rows(tune.table)] == ["ERROR", "Passed", "Escape"]
    assert tune.tuning.false_calls.detail.text() == "of 1 good"
    assert "not counted: 1" in tune.tuning.advice.text() and "No threshold separates" in tune.tuning.advice.text()
    user.click_row(tune.table, 0)
    user.wait(lambda: tune.board.viewer.message.title.text() == "This board was not inspected")


def test_an_empty_log_is_explained(engineer, user, recipe):
    engineer.open(recipe)
    engineer.tab("Tune")
    user.press("V")
    user.wait(lambda: "no verified board" in engineer.notice())
    user.press("]", "]", "[")
    assert engineer.pages.bar.words.text() == "Not saved: threshold 1.00 \u2192 1.05"
    user.press("Ctrl+R")
    user.wait(lambda: engineer.pages.replay.message.title.text() == "There is no stored board to replay")
    engineer.tab("Learn")
    user.press("L")
    user.wait(lambda: engineer.pages.learn.message.title.text() == "There is nothing to learn from yet")
