"""Compares the good boards with one another: whether parts move, and whether any board is not good after all."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pcb_inspector.autoencoder.runtime import BASE_LIMIT
from pcb_inspector.errors import TeachError
from pcb_inspector.inspection.coarse import exemplar_of, strangeness
from pcb_inspector.inspection.defect_map import Restorer, evidence_map
from pcb_inspector.inspection.geometry import disc
from pcb_inspector.inspection.values import CELL_PX, Floats, Image, Mask
from pcb_inspector.teaching.calibrate import Calibration, calibrate, oddest
from pcb_inspector.teaching.report import LeftOut
from pcb_inspector.teaching.stack import Board, explained, golden_of, mask_of

_SUSPECT = 0.7  # the evidence at which a defect is as likely as not
_MOVING_SHARE = 0.003  # of a typical good board's cells; on bare boards a tenth of this is suspect
_PLAY = 0.012  # of the board's longer side: how far beyond their taught places moving parts are followed
_MOST_IN_MEDIAN = 9
_MOST_EXEMPLARS = 24
_LEAST_COARSE_STRETCH = 0.8


@dataclass(frozen=True)
class Survey:
    """The boards that are believed to be good. Each is on the golden image's fixture, as it would be inspected."""

    sources: list[str]
    boards: list[Image]
    golden: Image
    mask: Mask
    evidence: list[Floats]  # the base model's on each board, against the golden image of the others
    exemplars: tuple[Image, ...] = ()  # only where parts move
    coarse: Calibration | None = None


def survey(boards: Sequence[Board], restore: Restorer, *, outline_is_drawn: bool) -> tuple[Survey, list[LeftOut]]:
    """Leaves out odd boards one at a time, and starts afresh without each, so that it leaves no trace."""
    good = list(boards)
    left_out: list[LeftOut] = []
    while True:
        found, odd = _compare(good, restore, outline_is_drawn)
        if odd is None:
            return found, left_out
        left_out.append(LeftOut(good.pop(odd).source, "it differs from the other boards as a defective one would"))
        if len(left_out) >= len(good):
            raise TeachError(explained("half of these boards differ from the rest as defective ones would", left_out))


def _compare(boards: Sequence[Board], restore: Restorer, outline_is_drawn: bool) -> tuple[Survey, int | None]:
    """The survey of all these boards, and the index of an odd one."""
    sources, golden, mask = [b.source for b in boards], golden_of([b.pixels for b in boards]), mask_of(boards)
    pictures = [on_fixture(board.pixels, golden, mask) for board in boards]
    # Of three, the other two would carry half of a defect; the median of all three carries none.
    evidence = evidence_against_others(pictures, restore, golden if len(boards) == 3 else None)
    if not _parts_move(evidence, mask):
        suspicious = len(boards) >= 3 and max(each.max() for each in evidence) > BASE_LIMIT
        return Survey(sources, pictures, golden, mask, evidence), _odd_one(pictures, restore) if suspicious else None

    mask = mask if outline_is_drawn else _with_play(mask)
    pictures = [on_fixture(board.pixels, golden, mask) for board in boards]
    small = [exemplar_of(picture) for picture in pictures]
    exemplars = tuple(small[:_MOST_EXEMPLARS])
    strange = [strangeness(each, [other for other in exemplars if other is not each]) for each in small]
    floor = 1 + float(np.mean([each.mean() for each in strange]))
    coarse = calibrate(strange, floor, (_LEAST_COARSE_STRETCH, np.inf))
    found = Survey(sources, pictures, golden, mask, evidence_against_others(pictures, restore), exemplars, coarse)
    odd = oddest(strange, floor, _LEAST_COARSE_STRETCH) if len(boards) >= 5 else None
    return found, oddest(found.evidence, BASE_LIMIT, 1) if odd is None else odd


def evidence_against_others(boards: Sequence[Image], restore: Restorer, golden: Image | None = None) -> list[Floats]:
    """A map for each board, against `golden` or else that of the other boards. One board alone gives none."""
    maps = []
    for index, board in enumerate(boards if len(boards) > 1 else []):
        guide = golden_of([*boards[:index], *boards[index + 1 :]]) if golden is None else golden
        maps.append(evidence_map(board, restore(board, guide)))
    return maps


def _odd_one(boards: Sequence[Image], restore: Restorer) -> int | None:
    """Judges by the median, which is slow to find but bears no trace even of a defect that several boards share."""
    median = np.median(boards[:_MOST_IN_MEDIAN], axis=0).astype(np.uint8)
    return oddest(evidence_against_others(boards, restore, median), BASE_LIMIT, 1)


def _parts_move(evidence: Sequence[Floats], mask: Mask) -> bool:
    """Whether even a typical board differs from the rest in many places."""
    if len(evidence) < 3:
        return False
    cells = cv2.countNonZero(mask) / CELL_PX**2
    return bool(np.percentile([np.sum(each > _SUSPECT) for each in evidence], 25) > _MOVING_SHARE * cells)


def _with_play(mask: Mask) -> Mask:
    """Widens the outline, and closes the gaps between leads, where a bent lead or a solder bridge would lie."""
    reach = _PLAY * max(cv2.boundingRect(mask)[2:])
    grown = cv2.inRange(cv2.distanceTransform(cv2.bitwise_not(mask), cv2.DIST_L2, 5), 0, 3 * reach)
    return cv2.erode(grown, disc(round(2 * reach)))


def on_fixture(board: Image, golden: Image, mask: Mask) -> Image:
    return cv2.copyTo(board, mask, golden.copy())
