"""No NG goes unseen, and any board of the run can be opened again."""

import threading

import pytest

from pcb_inspector.autoencoder import runtime
from pcb_inspector.gui.inspect import board_pane, run, shelf
from pcb_inspector.gui.widgets.exhibit import Exhibit
from pcb_inspector.inspection.late_pictures import LatePictures
from pcb_inspector.store.settings import save_settings, settings_from
from tests.gui.conftest import whole


@pytest.fixture
def tiny_shelf(monkeypatch):
    monkeypatch.setattr(shelf, "BUDGET_BYTES", 0)


def test_good_boards_do_not_push_an_ng_or_an_error_off_the_screen(user, recipe, lot):
    user.set_up(recipe, lot("OK", "NG", "OK", "ERROR", "NG", "OK"))
    user.run_to_the_end()
    assert "not yet seen: 2" in user.desk.verdict.waiting.text()
    seen = []
    for _ in range(4):
        seen.append((user.desk.run.shown.number, user.verdict()))
        user.press("N")
    assert seen == [(2, "NG"), (4, "ERROR"), (5, "NG"), (6, "OK")]
    assert not user.desk.verdict.go_on.isEnabled()


def test_without_the_hold_the_screen_moves_on_and_skipped_boards_stay_unseen(user, recipe, lot):
    user.set_up(recipe, lot("NG", "NG", "OK"))
    user.run_to_the_end()
    user.press("Ctrl+H")
    user.wait(lambda: user.verdict() == "OK")
    assert "not yet seen: 1" in user.desk.verdict.waiting.text()
    user.press("N")
    assert user.desk.run.shown.number == 2


def test_an_ng_is_not_taken_as_seen_until_its_picture_has_been_in_sight(user, recipe, lot, tiny_shelf, monkeypatch):
    may_open, recalled = threading.Event(), board_pane.recalled_pictures
    monkeypatch.setattr(board_pane, "recalled_pictures", lambda *asked: may_open.wait(60) and recalled(*asked))
    user.set_up(recipe, lot("OK", "NG", "OK", "NG", "NG", "OK"))
    user.press("Ctrl+H")
    user.desk.run._glance.setInterval(0)
    user.go("records")
    user.desk.controls.start.trigger()
    user.wait(lambda: user.desk.status.finished)
    user.go("inspect")
    assert (user.desk.run.shown.number, len(user.desk.run.unseen)) == (2, 3)
    user.press("N")
    user.answer("X")
    assert (user.desk.run.shown.number, user.desk.viewer.pictures, user.desk.run.records) == (4, None, {})
    may_open.set()
    user.wait(lambda: user.verdict() == "OK")
    assert [board.number for board in user.desk.run.unseen] == [5]


def test_step_goes_on_from_an_ng(on_ng):
    on_ng.step()
    assert on_ng.verdict() == "OK"
    assert not on_ng.desk.run.unseen


def test_an_earlier_ok_does_not_look_like_the_current_verdict(user, recipe, lot):
    user.set_up(recipe, lot("OK", "NG"))
    user.step()
    assert user.lit() == "OK"
    user.step()
    assert user.lit() == "NG"
    user.press("PgUp")
    assert user.verdict() == "OK"
    assert user.lit() is None
    assert "earlier board" in user.desk.verdict.notice.text()


def test_arrow_keys_in_the_list_open_boards(on_ng):
    on_ng.run_to_the_end()
    on_ng.click_row(on_ng.desk.run_panel.table, 0)
    on_ng.press("Down")
    assert (on_ng.desk.run.shown.number, on_ng.verdict()) == (2, "OK")


def test_a_board_that_left_memory_opens_from_its_evidence_without_a_second_record(user, recipe, lot, tiny_shelf):
    folder = lot("NG", "OK", "OK")
    user.set_up(recipe, folder)
    user.step()
    user.press("F")
    first = user.picture().astype(int)
    user.run_to_the_end()
    assert sum(user.desk.worker.shelf.get(board) is not None for board in user.desk.run.boards) == 1
    (folder / "2.png").replace(folder / "1.png")
    user.click_row(user.desk.run_panel.table, 0)
    user.wait(lambda: user.desk.viewer.pictures)
    assert abs(user.picture() - first).mean() < 2  # it is kept as a JPEG
    assert len(user.records()) == sum(user.counts().values()) == 3


def test_a_board_without_evidence_is_made_again_unless_its_file_is_gone_or_another(user, recipe, lot, tiny_shelf):
    save_settings(settings_from({"evidence": {"ok_days": 0}}))
    user.set_up(recipe, folder := lot("OK", "OK", "OK", "NG"))
    user.step()
    first = whole(user.desk.viewer.pictures.restored)
    user.run_to_the_end()
    (folder / "3.png").replace(folder / "2.png")
    for _ in range(2):
        user.press("PgUp")
        user.wait(lambda: "cannot be shown" in user.desk.viewer.message.title.text())
        assert (user.verdict(), user.desk.viewer.view.isVisible()) == ("OK", False)
    user.press("PgUp")
    user.wait(lambda: user.desk.viewer.pictures)
    assert (whole(user.desk.viewer.pictures.restored) == first).all()
    assert len(user.records()) == 4


def test_an_ng_that_waits_behind_another_workspace_rings_the_bell(user, recipe, lot):
    user.set_up(recipe, lot("NG"))
    called = []
    user.desk.attention_changed.connect(called.append)
    user.step()
    bells = [called[-1]]
    for name in ("records", "inspect"):
        user.go(name)
        bells.append(called[-1])
    assert bells == [False, True, False]


def test_a_long_run_lists_few_boards_keeps_its_ng_and_counts_them_all(user, recipe, lot, monkeypatch):
    monkeypatch.setattr(run, "LISTED_BOARDS", 3)
    user.set_up(recipe, lot("OK", "NG", "OK", "NG", "OK", "OK"))
    user.run_to_the_end()
    assert [row[0] for row in user.rows(user.desk.run_panel.table)] == ["2", "4", "6"]
    assert user.counts() == {"OK": 4, "NG": 2, "ERROR": 0}
    assert user.desk.run_panel.table.marked() == 0


def test_pictures_are_assembled_only_for_boards_in_sight_and_never_by_the_window(user, recipe, lot, monkeypatch):
    monkeypatch.setattr(runtime, "_SCREENED_FROM_PX", 0)
    threads, assembled = [], Exhibit.of

    def spy(pictures):
        if isinstance(pictures, LatePictures):
            threads.append(threading.current_thread())
        return assembled(pictures)

    monkeypatch.setattr(Exhibit, "of", spy)
    user.set_up(recipe, lot("OK", "OK", "OK"))
    user.step()
    assert user.desk.viewer.pictures and len(threads) == 1
    user.go("records")
    user.desk.controls.start.trigger()
    user.wait(lambda: user.desk.status.finished)
    assert len(threads) == 1
    user.go("inspect")
    user.wait(lambda: user.desk.viewer.pictures)
    assert user.desk.run.shown.number == 3 and len(threads) == 2
    assert threading.main_thread() not in threads


def test_good_boards_leave_memory_first(on_ng, monkeypatch):
    pictures = on_ng.desk.viewer.pictures
    monkeypatch.setattr(shelf, "BUDGET_BYTES", 3 * whole(pictures.board).nbytes)  # room for two boards
    on_ng.run_to_the_end()
    assert [on_ng.desk.worker.shelf.get(board) is not None for board in on_ng.desk.run.boards] == [True, False, True]
