import csv
import shutil
import threading

import cv2
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from pcb_inspector.gui.review.thumbnails import read_thumbnail
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.gui.words import kind_words
from pcb_inspector.inspection.chain import Inspector
from pcb_inspector.paths import data_folder
from pcb_inspector.store.log import Log
from pcb_inspector.store.pin import set_pin
from pcb_inspector.store.recipes import load_recipe, revise


@pytest.fixture
def returns(product, tmp_path):
    """Three good boards, two bad ones in a subfolder, and a file that is no picture."""
    folder = tmp_path / "returns"
    (folder / "tray").mkdir(parents=True)
    for number, path in enumerate(sorted(product.good.iterdir()), start=1):
        shutil.copy(path, folder / f"good{number}.png")
    for number, path in enumerate(sorted(product.bad.iterdir())[:2], start=1):
        shutil.copy(path, folder / "tray" / f"bad{number}.png")
    (folder / "torn.png").write_bytes(b"torn")
    return folder


def settle(user):
    """Until the workspace has nothing left to do, thumbnails included."""

    def idle():
        user.window.review.gallery.viewport().repaint()
        return not any(job.busy for job in user.window.review.findChildren(Job))

    user.wait(idle)


def open_folder(user, recipe, folder):
    review = user.go("review")
    settle(user)
    user.choose("Ctrl+Shift+O", recipe)
    user.choose("Ctrl+O", folder)
    settle(user)
    return review


def drop(widget, path):
    carried = QMimeData()
    carried.setUrls([QUrl.fromLocalFile(str(path))])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(9, 9), actions, carried, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
        QApplication.sendEvent(widget, event)
        assert event.isAccepted() and event.dropAction() == Qt.DropAction.CopyAction


def pick(box, text):
    QTest.keyClick(box, Qt.Key.Key_Home)
    for _ in range(box.findText(text)):
        QTest.keyClick(box, Qt.Key.Key_Down)
    assert box.currentText() == text


def names(review):
    return [judged.board.path.stem for judged in review.gallery.boards]


def labels(review):
    return {judged.board.path.stem: judged.label for judged in review.gallery.boards if judged.label}


def figures(review):
    return [int(figure.text()) for figure in review.tally.figures.values()]


def click_board(review, name, modifier=Qt.KeyboardModifier.NoModifier):
    gallery = review.gallery
    index = gallery.model().index(names(review).index(name))
    gallery.scrollTo(index)
    QTest.mouseClick(gallery.viewport(), Qt.MouseButton.LeftButton, modifier, gallery.visualRect(index).center())


def test_the_reviewers_day(user, recipe, returns, monkeypatch, tmp_path):
    files = {path: path.stat().st_mtime_ns for path in returns.rglob("*")}
    review = user.go("review")
    settle(user)
    assert review.welcome.isVisible()
    user.choose("Ctrl+Shift+O", recipe)

    # Drop the folder, and cancel while the third board is in hand.
    record, third_in_hand, go_on = Log.record, threading.Event(), threading.Event()

    def held_at_the_third(log, inspection, *arguments, **options):
        if inspection.source.endswith("good3.png"):
            third_in_hand.set()
            go_on.wait(120)
        return record(log, inspection, *arguments, **options)

    monkeypatch.setattr(Log, "record", held_at_the_third)
    drop(review, returns)
    user.wait(lambda: third_in_hand.is_set() and figures(review) == [2, 0, 0])
    assert review.folder_bar.progress.isVisible() and review.folder_bar.progress.bar.maximum() == 6
    user.press("Esc")
    go_on.set()
    settle(user)
    assert review.folder_bar.state.text() == "3 of 6 done"
    click_board(review, "good1")
    user.press("G")  # and close at once

    user.restart()
    review = user.go("review")
    settle(user)
    assert (review.folder_bar.state.text(), labels(review)) == ("3 of 6 done", {"good1": "good"})
    user.click("Resume")
    settle(user)
    assert figures(review) == [3, 2, 1]
    records = user.records()
    assert sorted(record["source"] for record in records) == sorted(str(path) for path in files if path.is_file())
    assert {record["mode"] for record in records} == {"offline"}

    # The ERROR comes first, then the highest score.
    by_score = names(review)
    scores = [judged.board.result.score for judged in review.gallery.boards[1:]]
    assert by_score[0] == "torn" and scores == sorted(scores, reverse=True)
    worst, second = by_score[1:3]
    click_board(review, "torn")
    settle(user)
    assert "not a JPEG" in review.comparison.message.text.text()
    user.press("Right")
    settle(user)
    assert (review.board.name.text(), review.board.word.text()) == (f"{worst}.png", "NG")
    user.wait(lambda: not user.clipped())

    # Four pictures, one zoom.
    panes, whole = review.comparison.panes, review.comparison.board.in_view()
    assert all(pane.isVisible() for pane in panes) and review.comparison.heatmap.heat.image is not None
    user.press(".")
    first_call = review.gallery.boards[1].board.result.calls(1.0)[0]
    for pane in panes:
        assert pane.in_view().width() < whole.width() / 1.5
        assert pane.in_view().contains(*first_call.golden_box[:2])
    user.press("2")
    assert [pane.isVisible() for pane in panes] == [False, True, False, False]
    user.press("0")

    # Each key labels and moves on; undo goes back.
    user.press("B", "G", "U", "Ctrl+Z")
    settle(user)
    assert labels(review) == {"good1": "good", worst: "bad", second: "good"}
    assert review.gallery.current.stem == by_score[3]
    user.press("D")
    assert names(review) == [second] and "False call" in review.board.note.text()
    user.press("B")
    settle(user)
    assert names(review) == [] and review.boards.nothing.isVisible()
    user.press("Ctrl+Z")
    user.wait(lambda: names(review) == [second])
    user.press("Ctrl+Y", "A")
    settle(user)
    assert labels(review)[second] == "bad"

    pick(review.filters.verdict, "NG")
    assert names(review) == [worst, second]
    pick(review.filters.verdict, "Any verdict")
    pick(review.filters.kind, kind_words(first_call.kind))
    assert worst in names(review) and set(names(review)) <= {worst, second}
    user.press("A")
    pick(review.filters.order, "By name")
    assert names(review) == ["good1", "good2", "good3", "torn", "bad1", "bad2"]
    settle(user)

    # Another threshold needs no network and changes no record.
    with monkeypatch.context() as patch:
        network_runs = []
        patch.setattr(Inspector, "inspect", lambda *arguments: network_runs.append(arguments))
        user.type(review.threshold.number.textFromValue(10), review.threshold.number)
        user.press("Return")
        settle(user)
    assert figures(review) == [5, 0, 1] and review.tally.escapes.text() == "2 of 2 bad"
    assert "2 NG would pass" in review.tally.preview.text()
    user.wait(lambda: not user.clipped())
    assert not network_runs and user.records() == records and load_recipe(recipe).revision == 1
    user.click("Revert")
    assert figures(review) == [3, 2, 1] and review.tally.escapes.text() == "0 of 2 bad"

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "labels"), ""))
    user.press("Ctrl+E")
    settle(user)
    with (tmp_path / "labels.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["label"], row["verdict"]) for row in csv.DictReader(file)]
    assert rows == [("good", "OK"), ("", "OK"), ("", "OK"), ("", "ERROR"), ("bad", "NG"), ("bad", "NG")]
    assert files == {path: path.stat().st_mtime_ns for path in returns.rglob("*")}


def test_moved_files_keep_label_and_result_and_changed_ones_do_not(user, recipe, lot, product):
    folder = lot("OK", "NG")
    review = open_folder(user, recipe, folder)
    user.press("Ctrl+A", "U")
    settle(user)
    moved = folder.rename(folder.with_name("moved"))
    user.press("F5")
    settle(user)
    assert "such file or folder" in review.fault.text()
    user.choose("Ctrl+O", moved)
    settle(user)
    assert labels(review) == {"1": "unsure", "2": "unsure"} and len(user.records()) == 2

    shutil.copy(min(product.bad.iterdir()), moved / "1.png")
    click_board(review, "1")
    user.press("G")
    settle(user)
    assert "has changed" in review.fault.text()
    user.press("F5")
    settle(user)
    click_board(review, "1")
    assert figures(review) == [0, 2, 0] and labels(review) == {"2": "unsure"} and not review.fault.isVisible()
    assert "changed since it was labelled Unsure" in review.board.note.text()


def test_copies_side_by_side_are_inspected_once(user, recipe, lot):
    folder = lot("NG")
    for name in ("2.png", "3.png"):
        shutil.copy(folder / "1.png", folder / name)
    open_folder(user, recipe, folder)
    assert (figures(user.window.review), len(user.records())) == ([0, 3, 0], 1)


def test_apply_needs_the_pin_and_only_a_revision_that_changes_scores_needs_a_new_run(user, recipe, lot):
    review = open_folder(user, recipe, lot("NG"))
    set_pin("1234")
    user.press("]")
    user.in_dialog(lambda: user.click("Apply"), lambda dialog: dialog.reject())
    settle(user)
    assert load_recipe(recipe).revision == 1
    tried = review.threshold.trial
    user.in_dialog(lambda: user.click("Apply"), lambda _: (user.type("1234"), user.click("Unlock")))
    settle(user)
    assert (load_recipe(recipe).threshold, review.threshold.trial) == (tried, None)
    assert review.folder_bar.state.text() == "1 of 1 done" and len(user.records()) == 1

    review.follow_recipe(revise(load_recipe(recipe), min_size_px=5).folder)
    settle(user)
    assert review.folder_bar.state.text() == "0 of 1 done" and review.board.word.text() == "Waiting"


def test_checking_again_takes_new_files_and_errors_and_nothing_else(user, recipe, lot, product):
    folder = lot("OK", "ERROR")
    review = open_folder(user, recipe, folder)
    shutil.copy(min(product.bad.iterdir()), folder / "3.png")
    user.click("Check again")
    settle(user)
    assert [record["verdict"] for record in user.records()] == ["OK", "ERROR", "ERROR", "NG"]
    assert figures(review) == [1, 1, 1]


def test_pictures_can_be_labelled_without_a_usable_recipe(user, lot, tmp_path):
    review = open_folder(user, tmp_path / "no recipe", lot("OK", "NG"))
    assert "no recipe" in review.fault.text() and review.comparison.look.frame is not None
    user.press("G", "B", "Del")
    settle(user)
    assert labels(review) == {"1": "good"}


def test_a_label_that_cannot_be_stored_is_not_shown(user, recipe, lot):
    review = open_folder(user, recipe, lot("OK"))
    (data_folder() / "reviews.sqlite").write_bytes(b"damaged" * 100)
    user.press("G")
    settle(user)
    assert "reviews.sqlite" in review.fault.text() and labels(review) == {}
    assert not review.board.labels["good"].isChecked()


def test_only_thumbnails_in_view_are_made(user, tmp_path, product, monkeypatch):
    folder = tmp_path / "many"
    folder.mkdir()
    small = cv2.imencode(".png", cv2.resize(cv2.imread(str(product.golden)), (24, 16)))[1].tobytes()
    for number in range(60):
        (folder / f"{number}.png").write_bytes(small)
    made = []
    spy = "pcb_inspector.gui.review.thumbnails.read_thumbnail"
    monkeypatch.setattr(spy, lambda path: made.append(int(path.stem)) or read_thumbnail(path))
    user.go("review")
    user.choose("Ctrl+O", folder)
    settle(user)
    assert 0 in made and max(made) < 20
    user.press("End")
    settle(user)
    assert 59 in made and 30 not in made and len(made) == len(set(made))


def test_a_thumbnail_stands_upright_like_the_frame_that_its_calls_lie_on(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # turned by a quarter
    Image.new("RGB", (1600, 800), "red").save(tmp_path / "turned.jpg", exif=exif)
    thumbnail = read_thumbnail(tmp_path / "turned.jpg")
    assert (thumbnail.image.size().toTuple(), thumbnail.frame_side_px) == ((160, 320), 1600)
    assert thumbnail.image.pixelColor(5, 5).red() > 240
