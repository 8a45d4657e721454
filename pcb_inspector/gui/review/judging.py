"""The folder at one threshold: each board's standing, the counts, and which boards the filters let through."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from pcb_inspector.inspection.values import Kind, Verdict
from pcb_inspector.store.reviews import Board, BoardLabel


class Disagreement(Enum):
    ESCAPE = auto()
    FALSE_CALL = auto()


class Order(Enum):
    HIGHEST = auto()
    LOWEST = auto()
    NEAREST = auto()  # to the threshold
    NAME = auto()


_DISAGREEMENTS: dict[tuple[Verdict | None, BoardLabel | None], Disagreement] = {
    (Verdict.OK, BoardLabel.BAD): Disagreement.ESCAPE,
    (Verdict.NG, BoardLabel.GOOD): Disagreement.FALSE_CALL,
}


class Judged(NamedTuple):
    board: Board
    label: BoardLabel | None
    verdict: Verdict | None  # None while the board waits
    flipped: bool  # the recipe's own threshold gives the other verdict

    @property
    def disagreement(self) -> Disagreement | None:
        return _DISAGREEMENTS.get((self.verdict, self.label))


Test = Callable[[Judged], bool]


def judge(
    boards: Iterable[Board], label_of: Callable[[Board], BoardLabel | None], threshold: float, recipe_threshold: float
) -> list[Judged]:
    def one(board: Board) -> Judged:
        if board.result is None:
            return Judged(board, label_of(board), None, flipped=False)
        verdict = board.result.verdict(threshold)
        flipped = threshold != recipe_threshold and verdict is not board.result.verdict(recipe_threshold)
        return Judged(board, label_of(board), verdict, flipped)

    return [one(board) for board in boards]


def has_call(board: Board, kind: Kind, threshold: float) -> bool:
    return board.result is not None and board.result.peaks.get(kind, 0) >= threshold


def in_order(boards: list[Judged], order: Order, threshold: float) -> list[Judged]:
    """By score, ERRORs come first, since any of them may be a bad board; boards that wait come last."""

    def rank(judged: Judged) -> float:
        result = judged.board.result
        if result is None or result.score is None:
            return math.inf if result is None else -math.inf
        if order is Order.NEAREST:
            return abs(result.score - threshold)
        return result.score if order is Order.LOWEST else -result.score

    return boards if order is Order.NAME else sorted(boards, key=rank)


@dataclass(frozen=True)
class Tally:
    verdicts: Counter[Verdict | None]
    flips: Counter[Verdict | None]  # by the verdict that they would get
    labels: Counter[BoardLabel | None]
    escapes: tuple[int, int]  # how many, out of how many inspected boards with that label
    false_calls: tuple[int, int]


def tally(boards: list[Judged]) -> Tally:
    pairs = Counter((judged.verdict, judged.label) for judged in boards)

    def share(verdict: Verdict, label: BoardLabel) -> tuple[int, int]:
        return pairs[verdict, label], pairs[Verdict.OK, label] + pairs[Verdict.NG, label]

    return Tally(
        verdicts=Counter(judged.verdict for judged in boards),
        flips=Counter(judged.verdict for judged in boards if judged.flipped),
        labels=Counter(judged.label for judged in boards),
        escapes=share(Verdict.OK, BoardLabel.BAD),
        false_calls=share(Verdict.NG, BoardLabel.GOOD),
    )
