"""Yield and score drift of the records that a filter selects. Every rate keeps its counts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from pcb_inspector.inspection.values import Verdict
from pcb_inspector.store.database import Database
from pcb_inspector.store.dates import in_local_time
from pcb_inspector.store.search import RecordFilter, clean, search

_TALLY_SPAN = timedelta(minutes=15)
_MONDAY = datetime(2001, 1, 1)
_STEPS = tuple(timedelta(minutes=count) for count in (1, 5, 15, 60, 240, 1440, 7 * 1440, 28 * 1440))
_FEW_PERIODS = 12
_BOARDS_A_PERIOD = 10  # the yield of fewer is mostly noise

# Both give the columns of `_Sums`.
_SUMS_OF_TALLIES = """sum(boards), sum(firsts), sum(human_ok), sum(human_ng),
    total(score_sum), max(score_max), sum(threshold_sum), sum(elapsed_sum)"""
_SUMS_OF_RECORDS = """count(*), sum(NOT judged_before), sum(human_verdict IS 'OK'), sum(human_verdict IS 'NG'),
    total(score), max(score), sum(threshold), sum(elapsed_ms)"""


@dataclass(frozen=True)
class Rate:
    count: int
    of: int

    @property
    def share(self) -> float | None:
        return self.count / self.of if self.of else None

    @property
    def percent(self) -> str:
        if self.share is None:
            return "\N{EN DASH}"
        percent = 100 * self.share
        if 0 < self.count < self.of:  # rounding must not make a lot look flawless
            percent = min(max(percent, 0.1), 99.9)
        return f"{percent:.1f} %"

    def __str__(self) -> str:
        return f"{self.percent} ({self.count} of {self.of})"


@dataclass(frozen=True)
class Counts:
    ok: int
    ng: int
    error: int
    unverified: int  # NG boards
    first_pass: Rate  # OK at the first attempt that was judged; a board with no serial has only one
    false_alarms: Rate  # of the verified NG boards, those found good
    escapes: int  # OK boards on which a defect was marked
    mean_score: float | None  # these two are of OK boards, whose drift comes before false calls do
    highest_score: float | None
    mean_threshold: float | None
    mean_elapsed_ms: float | None  # of the judged boards

    @property
    def total(self) -> int:
        return self.ok + self.ng + self.error

    @property
    def passed(self) -> Rate:
        return Rate(self.ok, self.ok + self.ng)


@dataclass(frozen=True)
class Period:
    start: datetime  # in local time
    end: datetime
    counts: Counts


class _Sums(NamedTuple):
    boards: int = 0
    firsts: int = 0
    human_ok: int = 0
    human_ng: int = 0
    score_sum: float = 0
    score_max: float | None = None
    threshold_sum: float = 0
    elapsed_sum: float = 0


def counts(log: Database, wanted: RecordFilter) -> Counts:
    """Its `total` is also the number of records that a search finds."""
    return _counts(_sums_by(log, wanted, "''")[""])


def counts_by(
    log: Database, wanted: RecordFilter, column: Literal["mode", "recipe", "lot", "operator"]
) -> dict[str, Counts]:
    """Records with no such name come under the empty one."""
    return {name: _counts(sums) for name, sums in sorted(_sums_by(log, wanted, column).items())}


def over_time(log: Database, wanted: RecordFilter, most_periods: int = 100) -> list[Period]:
    """Equal periods of the local clock, from a minute to four weeks. Those without a record are left out."""
    first, last = (search(log, wanted, limit=1, oldest_first=oldest) for oldest in (True, False))
    if not first or not last:
        return []
    span = last[0].time - first[0].time
    most_periods = min(most_periods, max(_FEW_PERIODS, counts(log, wanted).total // _BOARDS_A_PERIOD))
    step = next((step for step in _STEPS if span / step < most_periods), _STEPS[-1])
    periods = []
    start = _period_round(first[0].time, step)[0]
    while start <= last[0].time:
        end = _period_round(start, step)[1]
        since = max(start, wanted.since.astimezone()) if wanted.since else start
        until = min(end, wanted.until.astimezone()) if wanted.until else end
        if (found := counts(log, replace(wanted, since=since, until=until))).total:
            periods.append(Period(start, end, found))
        start = end
    return periods


def _period_round(moment: datetime, step: timedelta) -> tuple[datetime, datetime]:
    """Days follow the wall clock. Shorter periods keep their length when the clocks change."""
    local = moment.astimezone()
    into = (local.replace(tzinfo=None) - _MONDAY) % step
    if step <= timedelta(hours=1):
        return (local - into).astimezone(), (local - into + step).astimezone()
    start = local.replace(tzinfo=None) - into
    return in_local_time(start), in_local_time(start + step)


def _sums_by(log: Database, wanted: RecordFilter, group: str) -> dict[str, dict[str, list[_Sums]]]:
    """For each value of the SQL expression `group`, and each verdict. As in a filter, the case of A to Z is ignored."""
    spellings: dict[bytes, str] = {}
    sums: dict[str, dict[str, list[_Sums]]] = defaultdict(lambda: defaultdict(list))
    for query, values in _sum_queries(wanted):
        for name, verdict, *numbers in log.read(f"SELECT ifnull({group}, ''), verdict, {query} GROUP BY 1, 2", values):
            sums[spellings.setdefault(name.encode().lower(), name)][verdict].append(_Sums(*numbers))
    return sums


def _sum_queries(wanted: RecordFilter) -> Iterator[tuple[str, list[object]]]:
    """Whole quarters of an hour come from the tallies, and only what is left from the records themselves."""

    def from_records(part: RecordFilter) -> tuple[str, list[object]]:
        rows, values = part.rows()
        return f"{_SUMS_OF_RECORDS} {rows}", values

    since = wanted.since and wanted.since.astimezone(UTC)
    until = wanted.until and wanted.until.astimezone(UTC)
    origin = _MONDAY.replace(tzinfo=UTC)
    whole_since = since and since + (origin - since) % _TALLY_SPAN
    whole_until = until and until - (until - origin) % _TALLY_SPAN
    if clean(wanted.serial) or wanted.review or (whole_since and whole_until and whole_since >= whole_until):
        yield from_records(wanted)
        return
    where, values = replace(wanted, since=whole_since, until=whole_until).where()
    yield f"{_SUMS_OF_TALLIES} FROM tallies WHERE {where}", values
    if since != whole_since:
        yield from_records(replace(wanted, until=whole_since))
    if until != whole_until:
        yield from_records(replace(wanted, since=whole_until))


def _counts(sums: dict[str, list[_Sums]]) -> Counts:
    ok, ng, error = (_added(sums[verdict]) for verdict in (Verdict.OK, Verdict.NG, Verdict.ERROR))
    judged, verified = ok.boards + ng.boards, ng.human_ok + ng.human_ng
    return Counts(
        ok=ok.boards,
        ng=ng.boards,
        error=error.boards,
        unverified=ng.boards - verified,
        first_pass=Rate(ok.firsts, ok.firsts + ng.firsts),
        false_alarms=Rate(ng.human_ok, verified),
        escapes=ok.human_ng,
        mean_score=ok.score_sum / ok.boards if ok.boards else None,
        highest_score=ok.score_max,
        mean_threshold=(ok.threshold_sum + ng.threshold_sum) / judged if judged else None,
        mean_elapsed_ms=(ok.elapsed_sum + ng.elapsed_sum) / judged if judged else None,
    )


def _added(parts: list[_Sums]) -> _Sums:
    highest = max((part.score_max for part in parts if part.score_max is not None), default=None)
    totals = (sum(column) for column in zip(*(part._replace(score_max=0) for part in parts), strict=True))
    return _Sums(*totals)._replace(score_max=highest)
