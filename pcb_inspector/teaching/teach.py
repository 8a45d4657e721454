"""From good boards to a calibrated reference."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce

import cv2
import numpy as np

from pcb_inspector.autoencoder.runtime import BASE_LIMIT, Device, is_worth_screening, open_restorer, shipped_model
from pcb_inspector.errors import TeachError
from pcb_inspector.inspection.areas import ignored_mask
from pcb_inspector.inspection.coarse import SCORE_POWER
from pcb_inspector.inspection.defect_map import Restorer, evidence_map
from pcb_inspector.inspection.values import Frame, Image, Reference
from pcb_inspector.store.recipe_limits import check_markup, check_something_is_inspected
from pcb_inspector.synthetic.capture import etch_extremes, recapture
from pcb_inspector.teaching.appraise import BOLD_CONTRAST, picture_warnings, smallest_defect_px
from pcb_inspector.teaching.blind import code_places, made_alike
from pcb_inspector.teaching.calibrate import Calibration, calibrate, oddest
from pcb_inspector.teaching.golden import on_fixture
from pcb_inspector.teaching.markup import NO_MARKUP, Markup
from pcb_inspector.teaching.outline import is_binarised
from pcb_inspector.teaching.report import Progress, Taught, TeachReport
from pcb_inspector.teaching.scratch import Kept, Scratch, in_memory
from pcb_inspector.teaching.stack import mask_of, stack
from pcb_inspector.teaching.survey import Survey, evidence_against_others, survey

_FEWEST_WITNESSES = 2  # simulated captures make up the number
_ADVISED_BOARDS = {False: 5, True: 15}  # by whether parts move
_HELD_OUT_SHARE = 0.4
_MOST_STRETCH = 1.6


def teach(
    frames: Iterable[Frame],
    *,
    quick: bool = False,
    model: bytes | None = None,
    markup: Markup = NO_MARKUP,
    device: Device = "auto",
    progress: Progress = lambda *_: None,
) -> Taught:
    """Raises TeachError when no recipe can be made.

    Nothing is trained with `quick`, which calibrates the base model as it is, or with a `model`, which calibrates that.
    """
    check_markup(markup.outline, markup.areas, markup.min_size_px)
    with Scratch() as scratch:
        return _teach(frames, scratch, quick or model is not None, model, markup, device, progress)


def _teach(
    frames: Iterable[Frame],
    scratch: Scratch,
    quick: bool,
    model: bytes | None,
    markup: Markup,
    device: Device,
    progress: Progress,
) -> Taught:
    given = None if model is None else open_restorer(model, device)  # first, so that a bad one wastes no work
    restore = open_restorer(shipped_model("base"), device)
    progress("Aligning the good boards", 0)
    stacked = stack(frames, markup, scratch)
    markup, strangers, places = stacked.markup, stacked.left_out, code_places(stacked.boards)
    blind = ignored_mask(markup.areas, stacked.boards[0].pixels.shape, places)
    if blind is not None:
        check_something_is_inspected(mask_of(stacked.boards), blind)
    progress("Comparing them with one another", 0.3 if quick else 0.05)
    good, odd = survey(made_alike(stacked.boards, blind), restore, scratch, outline_is_drawn=markup.outline is not None)
    # A few boards seldom span the process window, so the fine features that its ends would alter are learned too.
    extremes = _simulated(good, restore, etch_extremes(good.golden))
    if len(good.boards) == 2:
        _check_pair(good, extremes)

    evidence, unseen, tuned = good.evidence, range(len(good.evidence)), None
    if given:
        restore = given
    elif not quick:
        from pcb_inspector.teaching.finetune import fine_tune  # torch takes seconds to load

        seen = len(good.boards) - round(_HELD_OUT_SHARE * len(good.boards))
        doubts = reduce(np.maximum, map(Kept.whole, [*evidence[:seen], *extremes]))
        on_share = _stage(progress, "Training the autoencoder", 0.12, 0.66)
        tuned = fine_tune(good.boards[:seen], good.mask, doubts, device, on_share)
        model, restore, unseen = tuned.model, open_restorer(tuned.model, device), range(seen, len(good.boards))
    if model is None:
        model = shipped_model("base")  # a quick recipe keeps it too: its tolerance would not suit a later base model
    else:
        evidence = evidence_against_others(good.boards, restore, scratch)
        extremes = _simulated(good, restore, etch_extremes(good.golden))

    progress("Setting the threshold", 0.6 if quick else 0.68)
    rng, last = np.random.default_rng(0), good.boards[-1].whole()
    recaptured = _simulated(good, restore, (recapture(last, rng, 0.5) for _ in range(_FEWEST_WITNESSES - len(unseen))))
    witnesses = [*unseen, *range(len(evidence), len(evidence) + len(recaptured))]
    # Past a point a wider tolerance sees nothing. Unless the coarse view stands in, false calls are the lesser evil.
    stretches = (1, np.inf if good.coarse else _MOST_STRETCH)
    fine = calibrate([*evidence, *recaptured, *extremes], BASE_LIMIT, stretches, witnesses)
    coarse_tolerance = good.coarse.tolerance if good.coarse else None
    reference = Reference(good.golden, good.mask, fine.tolerance, model, good.exemplars, coarse_tolerance)
    if tuned and is_worth_screening(reference):
        from pcb_inspector.teaching.own_screen import own_screen

        on_share = _stage(progress, "Training the screen", 0.72, 0.94)
        reference = replace(reference, screen=own_screen(reference, tuned, good.boards, device, on_share))

    progress("Trying it on painted defects", 0.8 if quick else 0.96)
    inspected = good.mask if blind is None else cv2.subtract(good.mask, blind)
    smallest, smallest_bold = smallest_defect_px(last, replace(reference, mask=inspected), restore)
    report = TeachReport(
        boards=tuple(good.sources),
        left_out=(*strangers, *odd),
        warnings=(*_warnings(good, fine, smallest, markup), *picture_warnings(good.boards[0].whole(), inspected)),
        fine_tuned=not quick,
        parts_move=bool(good.exemplars),
        good_scores=_good_scores(fine, good.coarse, witnesses),
        smallest_defect_px=smallest or smallest_bold,
    )
    progress("Done", 1)
    marked = replace(reference, outline=markup.outline, areas=markup.areas, min_size_px=markup.min_size_px)
    return Taught(replace(marked, code_places=places), report)


def _stage(progress: Progress, name: str, start: float, end: float) -> Callable[[float], None]:
    """Announces a stage, and returns what hears the share of it that is done."""
    progress(name, start)
    return lambda share: progress(name, start + (end - start) * share)


def _check_pair(good: Survey, harmless: Sequence[Kept]) -> None:
    """Two boards cannot outvote each other, and to learn their difference as harmless could pass a defect for ever."""
    difference = in_memory(np.maximum(*map(Kept.whole, good.evidence)))
    if oddest([difference, *harmless], BASE_LIMIT, 1) == 0:
        raise TeachError(
            f"{good.sources[0]} and {good.sources[1]} differ as a good and a defective board would, and two boards "
            "cannot show which is right: add good boards (assembled ones need 15 or more), or teach from one alone"
        )


def _simulated(good: Survey, restore: Restorer, pictures: Iterable[Image]) -> list[Kept]:
    """Evidence on pictures that were made from a good board."""
    maps = []
    for picture in pictures:
        if is_binarised(good.golden):
            cv2.threshold(picture, 127, 255, cv2.THRESH_BINARY, picture)
        board = on_fixture(in_memory(picture), good.golden, good.mask).whole()
        maps.append(in_memory(evidence_map(board, restore(board, good.golden))))
    return maps


def _good_scores(fine: Calibration, coarse: Calibration | None, witnesses: Sequence[int]) -> tuple[float, ...]:
    by_board = dict(enumerate(coarse.scores)) if coarse else {}
    return tuple(
        max(score, by_board.get(index, 0) ** SCORE_POWER) for index, score in zip(witnesses, fine.scores, strict=True)
    )


def _warnings(good: Survey, fine: Calibration, smallest: float | None, markup: Markup) -> list[str]:
    count, advised = len(good.boards), _ADVISED_BOARDS[bool(good.exemplars)]
    warnings = []
    if count < advised:
        warnings.append(f"too few good boards to learn how they vary: {count}, where {advised} or more are advised")
    if count == 1:
        warnings.append("with one board, a defect on it cannot be noticed and would be taught as good: check it by eye")
    if good.mask.all() and not markup.outline and not is_binarised(good.golden):
        warnings.append("no plain fixture could be told from the board, so the whole frame is inspected")
    if not good.coarse and max(fine.scores) >= 1:
        warnings.append("some of the good boards would have been NG: expect false calls, and add more boards")
    if smallest is None:
        warnings.append(
            f"the good boards differ so much that faint defects, under {BOLD_CONTRAST} grey levels, may pass"
        )
    return warnings
