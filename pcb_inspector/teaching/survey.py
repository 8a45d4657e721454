"""Compares the good boards with one another: whether parts move, and whether any board is not good after all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial, reduce

import cv2
import numpy as np

from pcb_inspector.autoencoder.runtime import BASE_LIMIT
from pcb_inspector.errors import TeachError
from pcb_inspector.inspection.coarse import exemplar_of, strangeness
from pcb_inspector.inspection.defect_map import CONTEXT_PX, Restorer, evidence_map
from pcb_inspector.inspection.geometry import disc
from pcb_inspector.inspection.values import CELL_PX, Floats, Image, Mask
from pcb_inspector.inspection.workers import on_all_cores
from pcb_inspector.teaching.calibrate import Calibration, calibrate, oddest
from pcb_inspector.teaching.golden import Others, golden_of, median_of, on_fixture
from pcb_inspector.teaching.line_up import explained
from pcb_inspector.teaching.report import LeftOut
from pcb_inspector.teaching.scratch import Kept, Scratch
from pcb_inspector.teaching.stack import KeptBoard, mask_of

_SUSPECT = 0.7  # the evidence at which a defect is as likely as not
_MOVING_SHARE = 0.003  # of a typical good board's cells; on bare boards a tenth of this is suspect
_PLAY = 0.012  # of the board's longer side: how far beyond their taught places moving parts are followed
_REACH_PX = CONTEXT_PX + 40  # no pixel has a say in evidence further off: the network's sight, then the cells nearby
_MOST_EXEMPLARS = 24
_LEAST_COARSE_STRETCH = 0.8


@dataclass(frozen=True)
class Survey:
    """The boards that are believed to be good. Each is on the golden image's fixture, as it would be inspected."""

    sources: list[str]
    boards: list[Kept]
    golden: Image
    mask: Mask
    evidence: list[Kept]  # the base model's on each board, against the golden image of the others
    exemplars: tuple[Image, ...] = ()  # only where parts move
    coarse: Calibration | None = None


def survey(
    boards: Sequence[KeptBoard], restore: Restorer, scratch: Scratch, *, outline_is_drawn: bool
) -> tuple[Survey, list[LeftOut]]:
    """Leaves out odd boards one at a time, and starts afresh without each, so that it leaves no trace."""
    good = list(boards)
    left_out: list[LeftOut] = []
    while True:
        found = _compare(good, restore, scratch, outline_is_drawn)
        if isinstance(found, Survey):
            return found, left_out
        left_out.append(LeftOut(good.pop(found).source, "it differs from the other boards as a defective one would"))
        if len(left_out) >= len(good):
            raise TeachError(explained("half of these boards differ from the rest as defective ones would", left_out))


def evidence_against_others(
    boards: Sequence[Kept], restore: Restorer, scratch: Scratch, golden: Image | None = None
) -> list[Kept]:
    """A map for each board, against `golden` or else that of the other boards. One board alone gives none.

    The network runs on a board when its map is first read, and many never are.
    """
    others, cells = Others(boards), tuple(side // CELL_PX for side in boards[0].shape[:2])

    def evidence(index: int) -> Floats:
        board = boards[index].whole()
        return evidence_map(board, restore(board, others.golden_without(index) if golden is None else golden))

    return [scratch.when_read(cells, partial(evidence, index)) for index in range(len(boards)) if len(boards) > 1]


def _compare(boards: Sequence[KeptBoard], restore: Restorer, scratch: Scratch, outline_is_drawn: bool) -> Survey | int:
    """The survey of all these boards, or the index of an odd one."""
    sources, golden, mask = [b.source for b in boards], golden_of([b.pixels for b in boards]), mask_of(boards)

    def within(outline: Mask, guide: Image | None = None) -> Survey:
        pictures = [on_fixture(board.pixels, golden, outline) for board in boards]
        return Survey(sources, pictures, golden, outline, evidence_against_others(pictures, restore, scratch, guide))

    if len(boards) < 3:
        return within(mask)
    # Of three, the other two would carry half of a defect; the median of all three carries none.
    close = within(mask, golden if len(boards) == 3 else None)
    wide = cache(lambda: within(mask if outline_is_drawn else _with_play(mask)))
    if _parts_move(close, wide):
        return _with_coarse_view(wide(), scratch)
    if any(each.whole().max() > BASE_LIMIT for each in close.evidence):
        by_median = close if len(boards) == 3 else within(mask, median_of(close.boards))
        if (odd := oddest(by_median.evidence, BASE_LIMIT, 1)) is not None:
            return odd
    return close


def _with_coarse_view(found: Survey, scratch: Scratch) -> Survey | int:
    """The survey of boards whose parts move, or the index of an odd one."""
    exemplars = tuple(exemplar_of(board.whole()) for board in found.boards[:_MOST_EXEMPLARS])

    def strangeness_of(index: int) -> Floats:
        small = exemplars[index] if index < len(exemplars) else exemplar_of(found.boards[index].whole())
        others = [[other] for other in exemplars if other is not small]
        return reduce(np.minimum, on_all_cores(partial(strangeness, small), others))

    strange = [scratch.keep(strangeness_of(index)) for index in range(len(found.boards))]
    floor = 1 + float(np.mean([each.whole().mean() for each in strange]))
    odd = oddest(strange, floor, _LEAST_COARSE_STRETCH) if len(strange) >= 5 else None
    odd = oddest(found.evidence, BASE_LIMIT, 1) if odd is None else odd
    if odd is not None:
        return odd
    return replace(found, exemplars=exemplars, coarse=calibrate(strange, floor, (_LEAST_COARSE_STRETCH, np.inf)))


def _parts_move(close: Survey, wide: Callable[[], Survey]) -> bool:
    """Whether even a typical board differs from the rest in many places, when `close`ly outlined.

    If so, the maps of the `wide` outline are needed instead. Well inside both outlines they are the same as the close
    ones, and what they show there nearly always settles it, which spares the network a run over every board.
    """
    many = _MOVING_SHARE * (cv2.countNonZero(close.mask) / CELL_PX**2)
    if len(close.boards) > 3 and _typically_suspect(close.evidence[:1], many):
        widened = cv2.bitwise_xor(close.mask, wide().mask)
        near = cv2.dilate(widened, np.ones((2 * _REACH_PX + 1,) * 2, np.uint8))[::CELL_PX, ::CELL_PX]
        if _typically_suspect(wide().evidence, many, near == 0):
            return True
    return _typically_suspect(close.evidence, many)


def _typically_suspect(evidence: Sequence[Kept], many: float, counted: Mask | bool = True) -> bool:
    """Whether three maps in four have more than `many` suspect cells. It stops reading once too few can."""
    counts = np.full(len(evidence), np.prod(evidence[0].shape))
    for index, each in enumerate(evidence):
        counts[index] = np.count_nonzero((each.whole() > _SUSPECT) & counted)
        if np.percentile(counts, 25) <= many:
            return False
    return True


def _with_play(mask: Mask) -> Mask:
    """Widens the outline, and closes the gaps between leads, where a bent lead or a solder bridge would lie."""
    reach = _PLAY * max(cv2.boundingRect(mask)[2:])
    grown = cv2.inRange(cv2.distanceTransform(cv2.bitwise_not(mask), cv2.DIST_L2, 5), 0, 3 * reach)
    return cv2.erode(grown, disc(round(2 * reach)))
