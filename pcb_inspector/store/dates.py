"""Dates and times as people type them, in local time. What could mean two things is refused."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta

from dateutil import parser

from pcb_inspector.store.errors import RecordError

_DAYS_AGO = {"today": 0, "yesterday": 1}
_YEARS = range(1971, 3000)  # what every system's clock functions accept
_EXAMPLE = "write it like 2026-03-14 or 2026-03-14 06:00"
_CJK_DATE = re.compile(r"(\d{4})\s*[年년.]\s*(\d\d?)\s*[月월.]\s*(\d\d?)\s*[日일.]?")


def parse_since(text: str) -> datetime:
    """A day or a month counts from its start."""
    return _parse(text)[0]


def parse_until(text: str) -> datetime:
    """A day counts up to its end, and so does a month; a time of day is the end itself."""
    return _parse(text)[1]


def in_local_time(moment: datetime) -> datetime:
    """By way of a timestamp: for a midnight that the clocks skip, `astimezone` alone gives the evening before."""
    return datetime.fromtimestamp(moment.timestamp(), UTC).astimezone()


def _parse(typed: str) -> tuple[datetime, datetime]:
    text = _CJK_DATE.sub(r"\1-\2-\3 ", unicodedata.normalize("NFKC", typed).strip().lower())
    for word, days in _DAYS_AGO.items():
        text = text.replace(word, f"{date.today() - timedelta(days=days)} ")
    if text == "now":
        return (datetime.now().astimezone(),) * 2
    text = text.upper()  # as a time zone's name must be
    try:
        # Whatever the text leaves out shows as a difference between these two readings.
        early, late = (_read(typed, text, default) for default in (datetime(2000, 1, 1), datetime(2004, 12, 31, 23)))
    except (ValueError, ArithmeticError) as error:
        raise RecordError(f"{typed!r} is not a date: {_EXAMPLE}") from error
    has_time = early.hour == late.hour
    if has_time and (early.date(), late.date()) == (date(2000, 1, 1), date(2004, 12, 31)):
        early = late = datetime.combine(date.today(), early.timetz())
    elif (
        str(early.year) not in text or early.year not in _YEARS or (early.year, early.month) != (late.year, late.month)
    ):
        raise RecordError(f"{typed!r} needs a month and a year of four digits, from {_YEARS[0]} on: {_EXAMPLE}")
    if not has_time:
        next_midnight = datetime.combine(late.date() + timedelta(days=1), time(), late.tzinfo)
        return in_local_time(early), in_local_time(next_midnight)
    if early != late:
        raise RecordError(f"{typed!r} has a time but no day: {_EXAMPLE}")
    if early.astimezone() != early.replace(fold=1).astimezone():
        raise RecordError(f"{typed!r} falls where the clocks change: add its offset from UTC, such as +01:00")
    return (early.astimezone(),) * 2


def _read(typed: str, text: str, default: datetime) -> datetime:
    def zone(name: str | None, offset_s: int | None) -> int | None:
        # dateutil would take an unknown name for local time, and UTC+2 for two hours west.
        if (name and offset_s != 0) or re.search(r"(UTC|GMT)\s*[+-]", text):
            raise RecordError(f"{typed!r} names a time zone: leave it out for local time, or write it like +01:00")
        if abs(offset_s or 0) >= 24 * 3600:
            raise ValueError(text)
        return offset_s

    month_first = parser.parse(text, default=default, tzinfos=zone)
    if re.match(r"\d{4}", text):  # nobody writes year, day, month
        if re.match(r"\d{4}\D+(1[3-9]|[23]\d)\D", text):
            raise ValueError(text)
        return month_first
    day_first = parser.parse(text, default=default, tzinfos=zone, dayfirst=True)
    if day_first != month_first:
        raise RecordError(f"{typed!r} could be {day_first:%d %B} or {month_first:%d %B}: {_EXAMPLE}")
    return day_first
