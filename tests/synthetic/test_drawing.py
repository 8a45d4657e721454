import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcb_inspector.inspection.values import Kind
from pcb_inspector.synthetic.defects import paint_defects
from pcb_inspector.synthetic.layout import draw_layout
from pcb_inspector.synthetic.pairs import geometry_of
from pcb_inspector.synthetic.render import choose_finish, render
from pcb_inspector.synthetic.samples import sample_boards


def painted(seed, kinds):
    rng = np.random.default_rng(seed)
    layout = draw_layout(rng, (400, 400), 18)
    clean = render(layout, choose_finish(rng, "green"), rng)
    return layout, clean, paint_defects(clean, geometry_of(layout), rng, kinds)


def test_a_seed_gives_the_same_boards_and_no_two_are_alike():
    first, again = (sample_boards(3, good=2, bad=1, size=(320, 240)) for _ in range(2))
    assert all(np.array_equal(a.pixels, b.pixels) for a, b in zip(first, again, strict=True))
    assert not np.array_equal(first[0].pixels, first[1].pixels)
    assert [bool(sample.defects) for sample in first] == [False, False, True]


@settings(max_examples=10, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6))
def test_labels_cover_what_was_painted_and_nothing_else(seed):
    _, clean, result = painted(seed, list(Kind))
    change = np.abs(result.image - clean).max(2)
    assert change[result.labels > 0].min() >= 10
    for number, defect in enumerate(result.defects, 1):
        x, y, width, height = cv2.boundingRect((result.labels == number).view(np.uint8))
        assert defect.box == (x, y, x + width, y + height)


@pytest.mark.parametrize(
    ("kind", "on_copper"),
    {
        Kind.OPEN_CIRCUIT: True,
        Kind.MOUSE_BITE: True,
        Kind.PIN_HOLE: True,
        Kind.MISSING_HOLE: True,
        Kind.SHORT: False,
        Kind.SPUR: False,
        Kind.SPURIOUS_COPPER: False,
    }.items(),
)
def test_each_kind_lies_where_the_copper_allows_it(kind, on_copper):
    cases = [painted(seed, [kind] * 4) for seed in range(4)]
    under = np.concatenate([layout.copper[result.labels > 0] > 127 for layout, _, result in cases])
    assert sum(len(result.defects) for _, _, result in cases) >= 4
    assert np.mean(under == on_copper) > 0.8
