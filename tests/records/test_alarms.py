import pytest

from pcb_inspector.inspection.values import Kind
from pcb_inspector.store.alarms import Alarm, AlarmLimits, Alarms, Cause
from pcb_inspector.store.errors import RecordError


def test_ngs_in_a_row_are_broken_by_an_ok_but_not_by_an_error(made_up):
    alarms = Alarms(AlarmLimits(repeats=0))
    raised = [alarms.observe(made_up(verdict)) for verdict in ("NG", "NG", "OK", "NG", "NG", "ERROR", "NG", "NG")]
    assert raised == [[]] * 6 + [[Alarm(Cause.NG_IN_A_ROW, 3)], [Alarm(Cause.NG_IN_A_ROW, 4)]]
    alarms.reset()
    assert alarms.observe(made_up("NG")) == []


def test_a_defect_repeats_when_recent_boards_have_it_in_one_place(made_up):
    alarms = Alarms(AlarmLimits(ng_in_a_row=0, within_boards=5))
    boards = [made_up(x=100), made_up("OK"), made_up(x=300), made_up(x=105), made_up("OK"), made_up(x=95)]
    assert not any(map(alarms.observe, boards))  # the first has dropped out of sight
    assert alarms.observe(made_up(x=100)) == [Alarm(Cause.SAME_PLACE, 3, (100, 8, 108, 16), Kind.SHORT)]


def test_one_board_raises_no_alarm_however_often_it_is_inspected(made_up):
    alarms = Alarms()
    assert not any(alarms.observe(made_up("NG", "A1", kinds=[Kind.SPUR] * 3)) for _ in range(5))


def test_limits_that_could_never_be_met_are_refused():
    for limits in ({"repeats": 30}, {"radius_px": -1}):
        with pytest.raises(RecordError):
            AlarmLimits(**limits)
