from datetime import date, datetime, time, timedelta

import pytest

from pcb_inspector.store.dates import parse_since, parse_until
from pcb_inspector.store.errors import RecordError

pytestmark = pytest.mark.usefixtures("central_europe")

DAY = ["2026-03-14", " 2026/3/14 ", "20260314", "14.03.2026", "3/14/2026", "14 march 2026", "Mar 14, 2026"]
DAY += ["14-MAR-2026", "Saturday, 14th March 2026", "2026年3月14日", "2026년 3월 14일", "2026. 3. 14."]
MOMENT = ["2026-03-14 18:30", "2026-03-14t18:30:00", "14/03/2026 6:30 pm", "2026-03-14T17:30Z", "2026-03-14 17:30 UTC"]
MOMENT += ["2026-03-14T19:30:00.000+02:00"]


@pytest.mark.parametrize("text", DAY)
def test_a_day_runs_from_local_midnight_to_the_next(text):
    assert parse_since(text).isoformat() == "2026-03-14T00:00:00+01:00"
    assert parse_until(text).isoformat() == "2026-03-15T00:00:00+01:00"


@pytest.mark.parametrize("text", MOMENT)
def test_a_time_is_local_unless_it_says_otherwise(text):
    assert parse_since(text).isoformat() == parse_until(text).isoformat() == "2026-03-14T18:30:00+01:00"


def test_a_day_whose_midnight_the_clocks_skip_begins_at_one(set_zone):
    set_zone("CLT4CLST,M9.1.6/24,M4.1.6/24")
    assert parse_since("2026-09-06").isoformat() == parse_until("2026-09-05").isoformat() == "2026-09-06T01:00:00-03:00"


def test_months_and_words():
    assert (parse_since("2026-02").day, parse_until("February 2026").isoformat()) == (1, "2026-03-01T00:00:00+01:00")
    assert parse_since("2026-01-02").month == parse_since("01.01.2026").month == 1
    assert parse_since("Today") == parse_until("yesterday") == datetime.combine(date.today(), time()).astimezone()
    assert parse_since("06:00") == datetime.combine(date.today(), time(6)).astimezone()
    assert parse_since("yesterday 22:00") == datetime.combine(date.today() - timedelta(1), time(22)).astimezone()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2026", "could be 01 February or 02 January"),
        ("1.2.2026 06:00", "could be"),
        ("14/03/26", "four digits"),
        ("20-03-20", "four digits"),
        ("14 March", "four digits"),
        ("2026", "month"),
        ("monday", "four digits"),
        ("monday 06:00", "four digits"),
        ("0001-01-01", "four digits"),
        ("2026-14-03", "not a date"),
        ("2026-02-30", "not a date"),
        ("", "not a date"),
        ("9" * 400, "not a date"),
        ("2026-03-14 06:" + "9" * 40, "not a date"),
        ("2026-03-14 06:00+99:00", "not a date"),
        ("2026-03-14 06:00 CST", "time zone"),
        ("2026-03-14 06:00 UTC+2", "time zone"),
        ("2026-10-25 02:30", "clocks change"),
        ("2026-03-29 02:30", "clocks change"),
    ],
)
def test_what_is_ambiguous_or_no_date_is_refused(text, cause):
    with pytest.raises(RecordError, match=cause):
        parse_since(text)
