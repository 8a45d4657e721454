"""Small pieces of plane geometry that several steps share."""

import cv2
import numpy as np

from pcb_inspector.inspection.values import Box, Floats, Image, Mask, Polygon

Window = tuple[slice, slice]  # the rows and columns of an array


def moved(points: Floats, homography: Floats) -> Floats:
    """(n, 2) points through a (3, 3) homography."""
    return cv2.perspectiveTransform(np.asarray(points, np.float64).reshape(1, -1, 2), homography)[0]


def corners(box: Box) -> Floats:
    x0, y0, x1, y1 = box
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], np.float64)


def box_round(points: Floats) -> Box:
    (x0, y0), (x1, y1) = np.rint(points.min(0)), np.rint(points.max(0))
    return int(x0), int(y0), int(x1), int(y1)


def box_of(marked: Floats) -> Box:
    """Round what is set in a mask, or round (n, 2) whole-numbered points."""
    x, y, width, height = cv2.boundingRect(marked)
    return x, y, x + width, y + height


def boxes_of_pieces(mask: Mask) -> list[Box]:
    """One for each connected piece that lies within no other."""
    return list(map(box_of, cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]))


def area_of(box: Box | None) -> int:
    return (box[2] - box[0]) * (box[3] - box[1]) if box else 0


def moved_box(box: Box, homography: Floats) -> Box:
    return box_round(moved(corners(box), homography))


def polygon_of(points: Floats | Polygon) -> Polygon:
    return tuple((round(float(x), 2), round(float(y), 2)) for x, y in points)


def shifted_box(box: Box, dx: int, dy: int) -> Box:
    return box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy


def grown(box: Box, by_px: int) -> Box:
    return box[0] - by_px, box[1] - by_px, box[2] + by_px, box[3] + by_px


def overlap(one: Box, other: Box) -> Box | None:
    x0, y0, x1, y1 = max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])
    return (x0, y0, x1, y1) if x0 < x1 and y0 < y1 else None


def window_of(box: Box, factor: int = 1) -> Window:
    """The index of all that the box touches, in an array that is shrunk by `factor`."""
    x0, y0, x1, y1 = (max(0, edge) for edge in box)
    return np.s_[y0 // factor : -(-y1 // factor), x0 // factor : -(-x1 // factor)]


def shrunk(image: Image, factor: int) -> Image:
    """The means of squares of `factor` pixels, a power of two. A remainder at the right and bottom is dropped."""
    while factor > 1:  # OpenCV halves several times faster than it does any other ratio
        height, width = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        factor //= 2
    return image


def shrink_factor(shape: tuple[int, ...], longest_px: int) -> int:
    """The smallest power of two that brings the longer side within `longest_px`, if its shorter allows."""
    wanted, most = np.ceil(np.log2(max(shape[:2]) / longest_px)), np.log2(min(shape[:2]) / 4)
    return 1 << max(0, int(min(wanted, most)))


def disc(radius_px: int) -> Image:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius_px + 1,) * 2)


def strongest_channel(image: Image) -> Floats:
    """The largest of each pixel's three values; many times quicker than numpy's `max` along the last axis."""
    blue, green, red = cv2.split(image)
    return cv2.max(cv2.max(blue, green), red)


def edge_strength(image: Image) -> Mask:
    """The range of grey levels near each pixel, with most of a camera's noise averaged out."""
    grey = cv2.blur(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (3, 3))
    return cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
