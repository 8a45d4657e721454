"""No NG goes unseen, and any board of the run can be opened again."""

import pytest

from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect import shelf
from pcb_inspector.inspection.values import Verdict


def banner_is_filled(user, verdict):
    return user.desk.verdict.banner.grab().toImage().pixelColor(12, 12).name() == theme.VERDICT_COLOURS[verdict]


@pytest.fixture
def tiny_shelf(monkeypatch):
    monkeypatch.setattr(shelf, "BUDGET_BYTES", 0)


def test_good_boards_do_not_push_an_ng_or_an_error_off_the_screen(user, recipe, lot):
    user.set_up(recipe, lot("OK", "NG", "OK", "ERROR", "NG", "OK"))
    user.run_to_the_end()
    assert "not yet seen: 2" in user.desk.verdict.notice.text()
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
    assert "not yet seen: 1" in user.desk.verdict.notice.text()
    user.press("N")
    assert user.desk.run.shown.number == 2


def test_step_goes_on_from_an_ng(on_ng):
    on_ng.step()
    assert on_ng.verdict() == "OK"
    assert not on_ng.desk.run.unseen


def test_an_earlier_ok_does_not_look_like_the_current_verdict(user, recipe, lot):
    user.set_up(recipe, lot("OK", "NG"))
    user.step()
    assert banner_is_filled(user, Verdict.OK)
    user.step()
    assert banner_is_filled(user, Verdict.NG)
    user.press("PgUp")
    assert user.verdict() == "OK"
    assert not banner_is_filled(user, Verdict.OK)
    assert "earlier board" in user.desk.verdict.notice.text()


def test_arrow_keys_in_the_list_open_boards(on_ng):
    on_ng.run_to_the_end()
    on_ng.click_row(on_ng.desk.run_panel.table, 0)
    on_ng.press("Down")
    assert (on_ng.desk.run.shown.number, on_ng.verdict()) == (2, "OK")


def test_a_board_that_left_memory_opens_again_without_a_second_record(user, recipe, lot, tiny_shelf):
    user.set_up(recipe, lot("NG", "OK", "OK"))
    user.step()
    user.press("F")
    first = user.picture()
    user.run_to_the_end()
    user.wait(lambda: user.desk.viewer.pictures)
    assert sum(user.desk.worker.shelf.get(board) is not None for board in user.desk.run.boards) == 1
    user.click_row(user.desk.run_panel.table, 0)
    user.wait(lambda: user.desk.viewer.pictures)
    assert (user.picture() == first).all()
    assert len(user.records()) == sum(user.counts().values()) == 3


@pytest.mark.parametrize("replaced", [True, False])
def test_a_changed_or_lost_file_is_not_shown_under_the_old_verdict(user, recipe, lot, tiny_shelf, replaced):
    folder = lot("NG", "OK")
    user.set_up(recipe, folder)
    user.step()
    user.step()
    (folder / "1.png").unlink()
    if replaced:
        (folder / "2.png").rename(folder / "1.png")
    user.press("PgUp")
    user.wait(lambda: "cannot be shown" in user.desk.viewer.message.title.text())
    assert user.verdict() == "NG"
    assert not user.desk.viewer.view.isVisible()


def test_good_boards_leave_memory_first(on_ng, monkeypatch):
    pictures = on_ng.desk.viewer.pictures
    monkeypatch.setattr(shelf, "BUDGET_BYTES", 5 * pictures.board.nbytes)  # room for two boards
    on_ng.run_to_the_end()
    assert [on_ng.desk.worker.shelf.get(board) is not None for board in on_ng.desk.run.boards] == [True, False, True]
