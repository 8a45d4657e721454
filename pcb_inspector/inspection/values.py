"""The frozen values that travel along the chain."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from numpy.typing import NDArray

# OpenCV's stubs return arrays of any dtype, so these aliases state the layout in words.
Image = NDArray[Any]  # (height, width, 3) uint8, BGR
Mask = NDArray[Any]  # (height, width) uint8, 0 or 255
Floats = NDArray[Any]  # float32 or float64; the shape is stated where it is used
Box = tuple[int, int, int, int]  # x0, y0, x1, y1; the far corner is exclusive
Polygon = tuple[tuple[float, float], ...]  # x and y of each corner; pixel edges are whole numbers, as in a Box

CELL_PX = 4  # a defect map has one value for each square of this side

DEFAULT_THRESHOLD = 1.0  # teaching scales each recipe's scores so that its good boards stay below this
LOWEST_THRESHOLD = 0.2  # weaker marks are not kept as candidates
HIGHEST_THRESHOLD = 10.0

LEAST_SENSITIVITY = 0.25
MOST_SENSITIVITY = 4.0


class Verdict(StrEnum):
    OK = "OK"
    NG = "NG"
    ERROR = "ERROR"  # not inspected


class Kind(StrEnum):
    MISSING_HOLE = "missing_hole"
    MOUSE_BITE = "mouse_bite"
    OPEN_CIRCUIT = "open_circuit"
    SHORT = "short"
    SPUR = "spur"
    SPURIOUS_COPPER = "spurious_copper"
    PIN_HOLE = "pin_hole"
    OTHER = "other"


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture from a source, upright, or the reason why there is none."""

    source: str
    pixels: Image | None = field(repr=False)
    fault: str | None = None
    serial: str | None = None
    masked: tuple[Box, ...] = ()  # areas that rightly differ from board to board, such as a serial number's code
    key: str | None = None  # names a watched file's content, so that the log knows what is done
    jpeg: bytes | None = field(default=None, repr=False)  # the file, if it is a JPEG that holds these pixels upright


@dataclass(frozen=True)
class CameraSettings:
    """What a recipe asks of the camera. None leaves the camera's own value."""

    exposure_us: float | None = None
    gain_db: float | None = None
    white_balance: tuple[float, float, float] | None = None  # the ratios for red, green and blue


@dataclass(frozen=True)
class Area:
    """A part of the board whose scores are multiplied by `sensitivity`. Where areas overlap, the later one holds."""

    points: Polygon
    sensitivity: float = 0.0
    name: str = ""

    @property
    def ignored(self) -> bool:
        return self.sensitivity == 0


@dataclass(frozen=True, eq=False)
class Variant:
    """Another way in which one place may rightly look: a piece of a board on which a call was verified as false."""

    box: Box  # in the golden image, along the edges of cells
    pixels: Image = field(repr=False)


@dataclass(frozen=True, eq=False)
class Learned:
    """What verified false calls have added to the teaching."""

    ceiling: Floats = field(repr=False)  # for each cell, the score up to which a mark is harmless; mostly 0
    variants: tuple[Variant, ...] = ()


@dataclass(frozen=True, eq=False)
class Reference:
    """All that decides one product's scores. Arrays cover the golden image, and places are in its pixels."""

    golden: Image = field(repr=False)  # both sides are multiples of CELL_PX
    mask: Mask = field(repr=False)  # 255 on the board, 0 on the fixture
    tolerance: Floats = field(repr=False)  # (height / CELL_PX, width / CELL_PX) float32: the evidence that scores 1
    model: bytes | None = field(default=None, repr=False)  # the ONNX autoencoder; None is the base model
    # Where parts move: shrunken good boards, and for each of their pixels the strangeness that scores 1.
    exemplars: tuple[Image, ...] = field(default=(), repr=False)
    coarse_tolerance: Floats | None = field(default=None, repr=False)
    outline: Polygon | None = None  # drawn by the user; it stands in for `mask`
    areas: tuple[Area, ...] = ()
    min_size_px: float = 0.0  # a shorter mark is not called
    code_places: tuple[Box, ...] = ()  # where `Frame.masked` is honoured, so that a stray label hides nothing
    learned: Learned | None = None
    screen: bytes | None = field(default=None, repr=False)  # the ONNX first pass that was fitted to `model`


@dataclass(frozen=True)
class Call:
    """One suspected defect."""

    box: Box  # in the frame, as displayed upright
    golden_box: Box  # in the golden image, and so in every picture of `Pictures`
    score: float
    kind: Kind
    length_px: float  # the long side of the smallest rectangle round it, in golden pixels
    width_px: float
    area_px: float
    length_mm: float | None = None  # these three are None when the recipe has no scale
    width_mm: float | None = None
    area_mm2: float | None = None
    # A bold speck in a faint stain is outlined alone, so the minimum size also goes by how far the scores spread.
    spread_px: float = field(default=0.0, kw_only=True, compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Pictures:
    """What an inspection saw, in the golden image's coordinates. `board` and `restored` may be made when first read."""

    board: Image = field(repr=False)  # aligned, with its light matched to the golden image
    golden: Image = field(repr=False)
    restored: Image = field(repr=False)
    defect_map: Floats = field(repr=False)  # (height / CELL_PX, width / CELL_PX) float32 scores
    to_frame: Floats = field(repr=False)  # (3, 3) homography from these pictures to the frame, bow left out


@dataclass(frozen=True, eq=False)
class Inspection:
    """The outcome for one frame. The verdict and the calls follow from the threshold and the minimum size."""

    source: str
    threshold: float
    elapsed_ms: float  # from decoded pixels to verdict
    score: float | None = (
        None  # the board's highest, leaving out marks under the minimum size; None when it was not inspected
    )
    candidates: tuple[Call, ...] = ()  # every mark from LOWEST_THRESHOLD up, strongest first
    reason: str | None = None  # why it was not inspected
    pictures: Pictures | None = None
    serial: str | None = None
    record_id: int | None = None  # in the log; None until it is recorded
    min_size_px: float = 0.0

    @property
    def verdict(self) -> Verdict:
        if self.score is None:
            return Verdict.ERROR
        return Verdict.OK if self.score < self.threshold else Verdict.NG

    @property
    def calls(self) -> tuple[Call, ...]:
        return tuple(c for c in self.candidates if c.score >= self.threshold and not self._is_small(c))

    @property
    def hidden(self) -> tuple[Call, ...]:
        """What would be called but for the minimum size."""
        return tuple(c for c in self.candidates if c.score >= self.threshold and self._is_small(c))

    def at_threshold(self, threshold: float) -> "Inspection":
        """The same evidence judged again, without running a network."""
        return replace(self, threshold=threshold)

    def at_min_size(self, min_size_px: float) -> "Inspection":
        """The same evidence with another minimum size, without running a network."""
        sized = replace(self, min_size_px=min_size_px)
        large = (call.score for call in self.candidates if not sized._is_small(call))
        return replace(sized, score=next(large, 0.0)) if self.candidates else sized

    def _is_small(self, call: Call) -> bool:
        """Marks of like strength that lie closer than the minimum size count as the pieces of one defect."""
        size, (left, top, right, bottom) = self.min_size_px, call.golden_box
        if max(call.length_px, call.spread_px) >= size:
            return False
        rest = {other.golden_box for other in self.candidates if other is not call and 2 * other.score >= call.score}
        while near := {box for box in rest if max(box[0] - right, box[1] - bottom, left - box[2], top - box[3]) < size}:
            rest -= near
            x0, y0, x1, y1 = zip((left, top, right, bottom), *near, strict=True)
            left, top, right, bottom = min(x0), min(y0), max(x1), max(y1)
            if max(right - left, bottom - top) >= size:
                return False
        return True
