import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta

import pytest

from pcb_inspector.errors import InspectorError
from pcb_inspector.inspection.values import Call, Inspection, Kind, Verdict
from pcb_inspector.store.reviews import BoardLabel, Choice, LabelError, Reviews


def call(score, kind, length_px=9.0):
    return Call((1, 2, 3, 4), (5, 6, 7, 8), score, kind, length_px, 2.0, 12.0)


MARKS = (call(2.0, Kind.SHORT), call(1.5, Kind.OTHER, 2.0), call(0.7, Kind.SPUR), call(0.4, Kind.SHORT))
NG = Inspection("board", 1.0, 5.0, 2.0, MARKS, min_size_px=3.0)


@pytest.fixture
def reviews():
    with Reviews() as reviews:
        yield reviews


@pytest.fixture
def picture(tmp_path):
    path = tmp_path / "1.png"
    path.write_bytes(b"first")
    return path


def label(reviews, path, label):
    board = reviews.confirmed(reviews.look_up([path], "judge")[0])
    return reviews.set_labels([replace(board, label=label)])[0].label


def test_a_result_judges_as_its_inspection_does_at_every_threshold(reviews, picture):
    reviews.keep_result(reviews.recognise(picture, "judge"), "judge", NG)
    with Reviews() as again:
        (board,) = again.look_up([picture], "judge")
    for threshold in (0.2, 0.7, 1.0, 2.0, 2.01):
        assert board.result.verdict(threshold) is NG.at_threshold(threshold).verdict
        assert board.result.calls(threshold) == NG.at_threshold(threshold).calls
    assert board.result.peaks == {Kind.SHORT: 2.0, Kind.SPUR: 0.7}


def test_another_judge_keeps_the_label_but_not_the_result(reviews, picture):
    reviews.keep_result(reviews.recognise(picture, "judge"), "judge", NG)
    label(reviews, picture, BoardLabel.BAD)
    (board,) = reviews.look_up([picture], "other")
    assert (board.result, board.label) == (None, BoardLabel.BAD)


def test_label_and_result_follow_a_moved_file(reviews, picture):
    reviews.keep_result(reviews.recognise(picture, "judge"), "judge", NG)
    label(reviews, picture, BoardLabel.BAD)
    board = reviews.recognise(picture.rename(picture.with_name("moved.png")), "judge")
    assert (board.label, board.result.verdict(1.0)) == (BoardLabel.BAD, Verdict.NG)


def test_a_replaced_file_inherits_nothing_and_the_old_picture_loses_nothing(reviews, picture):
    reviews.keep_result(reviews.recognise(picture, "judge"), "judge", NG)
    label(reviews, picture, BoardLabel.GOOD)
    picture.write_bytes(b"another")
    assert reviews.look_up([picture], "judge")[0].result is None
    board = reviews.recognise(picture, "judge")
    assert (board.result, board.label, board.former_label) == (None, None, BoardLabel.GOOD)
    picture.write_bytes(b"first")
    assert reviews.recognise(picture, "judge").label is BoardLabel.GOOD


def test_a_file_that_changes_in_hand_gets_neither_result_nor_label(reviews, picture):
    board = reviews.recognise(picture, "judge")
    picture.write_bytes(b"still being copied")
    assert reviews.keep_result(board, "judge", NG).result is None
    with pytest.raises(LabelError, match="has changed"):
        reviews.confirmed(board)


def test_results_that_nobody_uses_are_pruned_and_labels_are_not(reviews, tmp_path):
    paths = in_use, labelled, unused, recent = [tmp_path / f"{number}.png" for number in range(4)]
    for path in paths:
        path.write_text(path.name)
        board = reviews.keep_result(reviews.recognise(path, "judge"), "judge", NG)
        day = date.today() - timedelta(days=28 if path == recent else 31)
        reviews.read("UPDATE results SET used_day = ? WHERE content = ?", [str(day), board.content])
    label(reviews, labelled, BoardLabel.BAD)
    reviews.prune(reviews.look_up([in_use], "judge"), "judge")
    boards = reviews.look_up(paths, "judge")
    assert [board.path for board in boards if board.result] == [in_use, recent]
    assert [board.path for board in boards if not board.content] == [unused]
    assert boards[1].label is BoardLabel.BAD


def test_every_label_stays_in_the_file(reviews, picture):
    before = [label(reviews, picture, new) for new in (BoardLabel.GOOD, BoardLabel.BAD, None)]
    assert before == [None, BoardLabel.GOOD, BoardLabel.BAD]
    assert reviews.look_up([picture], "judge")[0].label is None
    assert [row[0] for row in reviews.read("SELECT label FROM labels ORDER BY id")] == ["good", "bad", None]


def test_a_label_outlives_a_process_that_dies_without_closing(picture):
    program = """import os, sys, dataclasses, pathlib
from pcb_inspector.store.reviews import BoardLabel, Reviews
reviews = Reviews()
reviews.set_labels([dataclasses.replace(reviews.recognise(pathlib.Path(sys.argv[1]), ""), label=BoardLabel.BAD)])
os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", program, picture]).returncode == 9
    with Reviews() as reviews:
        assert reviews.look_up([picture], "judge")[0].label is BoardLabel.BAD


@pytest.mark.skipif(sys.platform != "linux", reason="needs pipes, and names that are not text")
def test_odd_files(reviews, tmp_path):
    odd, pipe = tmp_path / os.fsdecode(b"\xff'.png"), tmp_path / "pipe.png"
    odd.write_bytes(b"x")
    os.mkfifo(pipe)
    label(reviews, odd, BoardLabel.UNSURE)
    reviews.remember(Choice((odd,), odd))
    assert reviews.last_choice() == Choice((odd,), odd)
    assert reviews.recognise(odd, "judge").label is BoardLabel.UNSURE
    with pytest.raises(LabelError, match="cannot be read"):
        label(reviews, pipe, BoardLabel.BAD)


@pytest.mark.parametrize("damage", ["score = 0.1", "score = 'x'", "peaks = '{'"])
def test_a_damaged_result_is_no_result(reviews, picture, damage):
    reviews.keep_result(reviews.recognise(picture, "judge"), "judge", NG)
    reviews.read(f"UPDATE results SET {damage}")
    assert reviews.recognise(picture, "judge").result is None


def test_a_newer_or_damaged_file_is_refused_and_left_as_it_is():
    with Reviews() as reviews:
        path = reviews.path
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(InspectorError, match="newer"):
        Reviews()
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(InspectorError, match=r"reviews\.sqlite"):
        Reviews()
    assert path.read_bytes() == b"not a database" * 100
