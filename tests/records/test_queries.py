import random
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatch
from itertools import pairwise

import numpy as np
import pytest

from pcb_inspector.inspection.values import Kind, Verdict
from pcb_inspector.store.defects import defect_places, pareto
from pcb_inspector.store.log import Mode
from pcb_inspector.store.search import RecordFilter, Review, each_record, known, read_record, search
from pcb_inspector.store.statistics import Rate, counts, counts_by, over_time
from pcb_inspector.store.verification import mark_missed, undo, verify_call

START = datetime(2026, 3, 14, 6, tzinfo=UTC)
CHOICES = {
    "lot": ["L1", "l1", "기판", None],
    "recipe": ["alpha", "beta", None],
    "operator": ["Shift A", "Shift B"],
    "mode": list(Mode),
}


def matches(record, wanted):
    review = {
        None: True,
        Review.UNVERIFIED: record.unverified,
        Review.VERIFIED: record.human_verdict is not None,
        Review.FALSE_ALARM: (record.verdict, record.human_verdict) == ("NG", "OK"),
        Review.ESCAPE: (record.verdict, record.human_verdict) == ("OK", "NG"),
    }[wanted.review]
    texts = [(getattr(record, name), getattr(wanted, name)) for name in (*CHOICES, "serial", "verdict")]
    same = all(not pattern or (text and fnmatch(text.lower(), pattern.lower())) for text, pattern in texts)
    return (
        review
        and same
        and (wanted.since or record.time) <= record.time < (wanted.until or record.time.max.replace(tzinfo=UTC))
    )


def test_search_and_sums_agree_with_plain_counting_for_any_filter(log, add):
    rng = random.Random(0)

    def moment():
        return START + timedelta(minutes=rng.choice([15 * rng.randrange(12), rng.uniform(0, 180)]))

    for _ in range(250):
        verdict, serial = rng.choice(["OK", "OK", "NG", "ERROR"]), rng.choice([None, f"S{rng.randrange(20)}"])
        board = add(verdict, serial, at=moment(), score=rng.random(), **{k: rng.choice(v) for k, v in CHOICES.items()})
        if verdict == "NG" and rng.random() < 0.7:
            verify_call(log, board, 1, real=rng.random() < 0.5, who="Shift A")
        if verdict != "ERROR" and rng.random() < 0.2:
            mark_missed(log, board, (0, 0, 9, 9), Kind.SPUR, who="Shift A")
            if rng.random() < 0.5:
                undo(log, board, who="Shift A")
    records = [read_record(log, number) for number in range(1, 251)]
    first_judged = {(r.serial or r.id, r.recipe, r.mode): r.id for r in reversed(records) if r.verdict != "ERROR"}
    for _ in range(200):
        options = CHOICES | {"serial": ["s1", "S1*", "*2"], "verdict": list(Verdict), "review": list(Review)}
        chosen = {name: rng.choice(values) for name, values in options.items() if rng.random() < 0.2}
        wanted = RecordFilter(**chosen, **{name: moment() for name in ("since", "until") if rng.random() < 0.5})
        expected = sorted((r for r in records if matches(r, wanted)), key=lambda r: (r.time, r.id))
        assert list(each_record(log, wanted)) == expected
        ok, ng = ([r for r in expected if r.verdict == verdict] for verdict in ("OK", "NG"))
        firsts = [r.verdict for r in expected if r.id in first_judged.values()]
        answers = [r.human_verdict for r in ng if r.human_verdict]
        found = counts(log, wanted)
        assert (found.total, found.ok, found.ng) == (len(expected), len(ok), len(ng))
        assert found.first_pass == Rate(firsts.count("OK"), len(firsts))
        assert (found.false_alarms, found.unverified) == (
            Rate(answers.count("OK"), len(answers)),
            len(ng) - len(answers),
        )
        assert found.escapes == sum(bool(r.missed) for r in ok)
        assert found.highest_score == max((r.score for r in ok), default=None)
        assert found.mean_score == (pytest.approx(np.mean([r.score for r in ok])) if ok else None)
        assert sum(period.counts.total for period in over_time(log, wanted)) == len(expected)
        assert sum(part.total for part in counts_by(log, wanted, "lot").values()) == len(expected)
        assert sum(kind.unverified for kind in pareto(log, wanted)) == found.unverified


def test_a_new_record_does_not_shift_the_pages(log, add):
    ids = [add("OK", at=START) for _ in range(5)]
    first = search(log, RecordFilter(), limit=2)
    add("OK")
    assert [record.id for record in first + search(log, RecordFilter(), after=first[-1])] == ids[::-1]


def test_what_is_searched_for_stays_text(log, add):
    serials = ["007", "7", "0071", "a_c", "abc", "50%", "x\\y", "' OR 1 --"]
    for serial in serials:
        add("OK", serial, lot=serial)
    for serial in serials:
        for wanted in (RecordFilter(serial=serial), RecordFilter(lot=serial)):
            assert [record.serial for record in search(log, wanted)] == [serial]
    for pattern, serial in [("*_*", "a_c"), ("*%", "50%"), ("*\\*", "x\\y")]:
        assert [record.serial for record in search(log, RecordFilter(serial=pattern))] == [serial]
    assert sorted(known(log, "lot")) == sorted(serials)


@pytest.mark.parametrize("zone", ["CET-1CEST,M3.5.0,M10.5.0/3", "NPT-5:45", "CLT4CLST,M3.5.0/0,M10.5.0/0"])
@pytest.mark.parametrize("change", [datetime(2026, 3, 29, 2, tzinfo=UTC), datetime(2026, 10, 25, 2, tzinfo=UTC)])
def test_periods_follow_the_local_clock_across_its_changes(log, add, set_zone, zone, change):
    set_zone(zone)
    for hours in range(-96, 96):
        add("OK", at=change + timedelta(hours=hours))
    for reach_h in (96, 20, 5):
        wanted = RecordFilter(since=change - timedelta(hours=reach_h), until=change + timedelta(hours=reach_h))
        periods = over_time(log, wanted)
        assert sum(period.counts.total for period in periods) == 2 * reach_h
        assert all(one.end == following.start and one.end.minute == 0 for one, following in pairwise(periods))
    assert [period.start.day for period in over_time(log, RecordFilter())][1:8] == [
        (change + timedelta(days=days - (zone[:3] == "CLT"))).day for days in range(-3, 4)
    ]


def test_kinds_and_places_follow_what_people_said(log, add):
    assert (pareto(log, RecordFilter()), defect_places(log, RecordFilter())) == ([], None)
    add(recipe="beta", x=60)
    board = add(kinds=[Kind.SHORT, Kind.SHORT, Kind.OTHER])
    verify_call(log, board, 2, real=True, who="Shift A", kind=Kind.SPUR)
    verify_call(log, board, 3, real=False, who="Shift A")
    mark_missed(log, add("OK"), (80, 50, 90, 60), Kind.SHORT, who="Shift A")
    assert [(k.kind, k.share, k.real, k.unverified, k.missed, k.false) for k in pareto(log, RecordFilter())] == [
        ("short", Rate(3, 4), 0, 2, 1, 0),
        ("spur", Rate(1, 4), 1, 0, 0, 0),
        ("other", Rate(0, 4), 0, 0, 0, 1),
    ]
    places = defect_places(log, RecordFilter(), columns=3)
    assert (places.standard, places.golden_size, places.counts.tolist()) == ("alpha", (96, 64), [[1, 1, 0], [0, 0, 1]])


def test_a_rate_shows_its_counts_and_never_rounds_a_fault_away():
    assert [str(Rate(39, 40)), Rate(9999, 10000).percent, Rate(1, 10000).percent] == [
        "97.5 % (39 of 40)",
        "99.9 %",
        "0.1 %",
    ]
    assert Rate(0, 0).share is None


def test_the_map_takes_its_golden_image_from_any_board_of_the_product_that_kept_it(log, add):
    add("NG", recipe="beta", kept=True)
    add("NG")
    assert defect_places(log, RecordFilter()).golden is None
    add("NG", kept=True)
    add("NG")
    assert defect_places(log, RecordFilter()).golden.shape == (64, 96, 3)
