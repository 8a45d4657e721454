"""The engineer's day in the real window, by keys and clicks."""

import math

import numpy as np
import pytest

from pcb_inspector.store.history import history
from pcb_inspector.store.pin import pin_matches
from pcb_inspector.store.recipes import load_recipe, recipes_folder


def test_the_engineers_day(engineer, user, product, stamped, shift, pen_on, tmp_path):
    wizard, pages, draft = engineer.wizard, engineer.pages, engineer.draft
    announced = []
    engineer.setup.recipe_changed.connect(announced.append)

    # A new product: good boards, the outline, two areas and the scale.
    engineer.give_boards("Relay", product.teach)
    user.click("Next")
    user.wait(lambda: wizard.look)
    editor = wizard.editor
    assert "was found" in editor.outline.state.text()
    pen = pen_on(editor.canvas.canvas, editor.canvas.plane)
    user.click("Next")
    user.press("R")
    pen.drag((70, 200), (100, 240))
    engineer.enter("Date code", editor.areas.name)
    user.click("Polygon")
    pen.click((420, 120), (520, 120), (470, 200), (420, 120))
    user.click("Own sensitivity")
    engineer.enter("1.25", editor.areas.sensitivity)
    assert user.rows(editor.areas.table) == [["1", "Date code", "Ignored"], ["2", "", "\u00d71.25"]]
    assert user.clipped() == []
    user.click("Next")
    user.click("Mark a distance")
    pen.click((100, 300), (600, 300))
    engineer.enter("50")
    user.click("Next")

    # Teaching, in a child process.
    user.click("Quick: no training, and done in seconds")
    user.type("Process engineering", wizard.teach.who)
    user.click("Teach")
    user.wait(lambda: (wizard.recipe and draft.saved) or engineer.notice())
    assert wizard.teach.headline.text() == "Relay is taught", engineer.notice()
    assert "Smallest defect" in wizard.teach.sheet.toPlainText()
    user.click("Finish")
    folder = recipes_folder() / "Relay"
    taught = load_recipe(folder)
    assert taught.mm_per_px == pytest.approx(0.1, rel=0.01)
    date_code, fine = taught.reference.areas
    assert (date_code.name, date_code.sensitivity, fine.sensitivity, len(fine.points)) == ("Date code", 0, 1.25, 3)
    assert np.ptp(date_code.points, axis=0) == pytest.approx((30, 40), abs=4)

    # The line runs. Operators confirm the real defects, and dismiss a dot that good boards bear.
    shift(folder, stamped, product.bad)
    records = user.records()

    # Tuning: a high threshold stops the false calls, but lets bad boards through.
    engineer.tune_on(product.good, product.bad)
    tune, histogram = pages.tune, pages.tune.tuning.histogram
    assert engineer.counts() == ["0", "0", "0"]
    user.click("Add verified boards")
    user.wait(lambda: len(tune.trials) == 11)
    assert engineer.counts() == ["0", "2", "0"]
    chart = pen_on(histogram.plot, histogram.plot.getViewBox())
    highest = next(trial for trial in tune.trials if not trial.specimen.good)
    chart.click((math.log10(highest.inspection.score), -0.2))
    user.wait(lambda: tune.board.inspection)
    assert tune.board.title.text() == highest.specimen.name and tune.board.inspection.calls
    chart.drag((0, 0.6), (math.log10(9), 0.6))
    assert draft.recipe.threshold == pytest.approx(9, abs=0.3)
    assert engineer.counts() == ["6", "0", "0"]
    assert not tune.board.inspection.calls
    assert user.clipped() == []

    # The replay shows the same on the stored boards, so the change is dropped.
    user.click("Replay first")
    user.wait(lambda: pages.replay.board.inspection)
    assert [row[2:] for row in user.rows(pages.replay.table)] == [
        *[["NG", "OK", "Bad: an escape"]] * 3,
        *[["NG", "OK", "Good"]] * 2,
    ]
    assert pages.replay.board.inspection.calls
    assert user.clipped() == []
    engineer.confirm("Discard", "Discard")
    assert draft.recipe.threshold == 1

    # Learning stops the false calls alone.
    engineer.tab("Learn")
    user.click("Learn from verified calls")
    user.wait(lambda: pages.learn.lesson)
    assert pages.learn.false_calls.number.text() == "2"
    assert "passes at any score: 1" in pages.learn.cost.text() and user.clipped() == []
    assert load_recipe(folder).reference.learned is None

    def read_the_cost(dialog):
        assert "passes at any score: 1" in dialog.text.text() and "not been replayed" in dialog.text.text()
        assert dialog.text.height() >= dialog.text.heightForWidth(dialog.text.width())
        user.press("Esc")

    user.in_dialog(lambda: user.press("Ctrl+S"), read_the_cost)
    user.press("Ctrl+R")
    user.wait(lambda: pages.replay.result)
    assert [row[2:] for row in user.rows(pages.replay.table)] == [["NG", "OK", "Good"]] * 2
    engineer.save("The supplier's dot is harmless")
    assert load_recipe(folder).reference.learned is not None
    assert user.records() == records

    # The recipe goes to a file, the learning is rolled back, and the file brings it in under another name.
    engineer.will_choose_file(tmp_path / "relay.pcbrecipe")
    user.click("Export")
    user.wait(lambda: "exported" in engineer.notice())
    engineer.tab("Revisions")
    assert user.rows(pages.revisions.table)[0][2:] == ["Process engineering", "1.00", "The supplier's dot is harmless"]
    user.click_row(pages.revisions.table, 1)
    engineer.answer("Roll back to it", "Quality", "Not approved yet")
    user.wait(lambda: draft.saved.revision == 3)
    assert load_recipe(folder).reference.learned is None
    assert [entry.who for entry in history(folder)] == ["Process engineering", "Process engineering", "Quality"]
    engineer.answer("Import", "Relay trial")
    user.wait(lambda: draft.saved.name == "Relay trial")
    assert draft.saved.reference.learned is not None
    assert announced == [folder, folder, folder, recipes_folder() / "Relay trial"]

    # The station is locked for the night.
    engineer.answer("Set a PIN", "2468", "2468")
    assert pin_matches("2468") and not pin_matches("")
