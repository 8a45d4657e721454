"""What a recipe passes because it has learned from false calls."""

from dataclasses import dataclass, field

import numpy as np

from pcb_inspector.inspection.areas import board_mask_of, cell_weights
from pcb_inspector.inspection.values import CELL_PX, Mask
from pcb_inspector.store.recipes import Recipe


@dataclass(frozen=True, eq=False)
class Cost:
    dulled: Mask = field(repr=False)  # true for each cell where a mark that only just reaches the threshold passes
    dulled_share: float = 0.0  # of the board
    highest_passed: float = 0.0  # the score up to which a mark passes in the dullest cell
    variants: int = 0  # at each, what looks like the false call passes at any score


def cost_of(recipe: Recipe) -> Cost:
    """At the recipe's threshold and with its areas: a lower threshold, or a keener area, does not undo a ceiling."""
    reference, learned = recipe.reference, recipe.reference.learned
    if learned is None:
        return Cost(np.zeros(reference.tolerance.shape, bool))
    weights, board = cell_weights(reference.areas, reference.golden.shape), board_mask_of(reference)
    on_board = board[::CELL_PX, ::CELL_PX] > 0
    passed = learned.ceiling * on_board * (1 if weights is None else weights)
    dulled = passed > recipe.threshold
    return Cost(dulled, float(dulled[on_board].mean()), float(passed.max()), len(learned.variants))
