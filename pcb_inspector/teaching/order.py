"""Teaches and saves a recipe. One that is taught anew keeps what its user drew and typed, or says what was lost."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.align import Aligner
from pcb_inspector.inspection.areas import board_mask_of
from pcb_inspector.inspection.checks import check_size
from pcb_inspector.inspection.pose import Pose
from pcb_inspector.inspection.values import CameraSettings, Frame, Reference
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.recipe_limits import check_camera
from pcb_inspector.store.recipes import Recipe, check_target, load_recipe, save_taught
from pcb_inspector.store.revisions import check_scale, latest_revision
from pcb_inspector.teaching.line_up import ELECTORS
from pcb_inspector.teaching.markup import NO_MARKUP, Markup
from pcb_inspector.teaching.report import Progress
from pcb_inspector.teaching.teach import teach


@dataclass(frozen=True)
class Order:
    """What to teach. A markup or camera of None is taken over from the recipe that is there."""

    recipe: str | Path
    quick: bool = False
    model: bytes | None = field(default=None, repr=False)
    markup: Markup | None = None
    mm_per_px: float | None = None
    camera: CameraSettings | None = None
    who: str | None = None
    why: str = ""
    device: Device = "auto"


def teach_recipe(frames: Iterable[Frame], order: Order, progress: Progress = lambda *_: None) -> Recipe:
    """Nothing is saved until `progress` has been given a share of 1, and has returned."""
    check_scale(order.mm_per_px)
    check_camera(order.camera or CameraSettings())
    folder = check_target(order.recipe)
    frames = iter(frames)
    first = list(islice(frames, ELECTORS))
    order, lost = _carried_over(order, folder, first) if latest_revision(folder) else (order, [])
    frames = chain(iter(first), frames)
    del first  # large frames would stay in memory to the end
    taught = teach(
        frames,
        quick=order.quick,
        model=order.model,
        markup=order.markup or NO_MARKUP,
        device=order.device,
        progress=progress,
    )
    taught = replace(taught, report=replace(taught.report, warnings=(*lost, *taught.report.warnings)))
    why = order.why or ("taught with a given model" if order.model else "")
    return save_taught(folder, taught, order.mm_per_px, camera=order.camera, who=order.who, why=why)


def _carried_over(order: Order, folder: Path, frames: Sequence[Frame]) -> tuple[Order, list[str]]:
    """The order with its gaps filled from the recipe in force, and warnings of what could not be kept."""
    try:
        old = load_recipe(folder)
    except RecipeError:
        return order, ["the last revision is damaged, so any outline, areas or minimum size must be set again"]
    lost = ["what was learned from verified calls is not kept: learn from them again"] if old.reference.learned else []
    if old.mm_per_px and not order.mm_per_px:
        lost.append(f"the scale of {old.mm_per_px:g} mm per pixel is not kept: set it again if it still holds")
    markup = Markup(old.reference.outline, old.reference.areas, old.reference.min_size_px)
    if order.markup is not None or markup == NO_MARKUP:
        return order, lost

    found = _first_recognised(old.reference, frames)
    if found is None:
        cause = f"these boards do not match revision {old.revision} in layout or magnification"
        return order, [f"{cause}, so set its outline, areas and minimum size again", *lost]
    source, pose = found
    placed = markup.moved(lambda points: pose.to_frame(points - 0.5) + 0.5)  # the pose maps pixel centres
    return replace(order, markup=replace(placed, drawn_on=source)), lost


def _first_recognised(reference: Reference, frames: Sequence[Frame]) -> tuple[str, Pose] | None:
    aligner = Aligner(reference.golden, board_mask_of(reference))
    for frame in frames:
        if frame.pixels is not None:
            with suppress(FrameError):
                check_size(frame.pixels, reference.golden)
                return frame.source, aligner.align(frame.pixels)
    return None
