"""Draws a board's artwork: footprints, routed traces, vias, pours, silkscreen and, if asked, parts."""

import math
from dataclasses import dataclass, fields

import cv2
import numpy as np
from numpy.random import Generator

from pcb_inspector.inspection.values import Floats, Image, Mask
from pcb_inspector.synthetic.noise import pick
from pcb_inspector.synthetic.routing import Cell, route

_PART_COLOURS = [(28, 28, 30), (45, 42, 44), (95, 140, 185), (200, 110, 50), (215, 220, 222), (40, 45, 160)]


@dataclass(frozen=True)
class Layout:
    """Anti-aliased layers of one size, 0 to 255."""

    copper: Mask
    pads: Mask  # copper that the solder mask leaves open
    holes: Mask
    silk: Mask
    parts: Image  # (height, width, 4): colour and opacity

    def warped(self, matrix: Floats, size: tuple[int, int]) -> "Layout":
        layers = (getattr(self, layer.name) for layer in fields(self))
        return Layout(*(cv2.warpAffine(layer, matrix, size, borderMode=cv2.BORDER_REFLECT) for layer in layers))


def draw_layout(rng: Generator, size: tuple[int, int], pitch_px: float, *, assembled: bool = False) -> Layout:
    """A random design of (width, height) `size`, whose traces run `pitch_px` apart."""
    artist = _Artist(rng, size, pitch_px, assembled)
    artist.drill_mounting_holes()
    artist.route_nets(artist.place_footprints())
    if rng.random() < 0.7:
        artist.pour()
    return artist.finished()


class _Artist:
    """Works on a routing grid, whose cells are one trace pitch across."""

    def __init__(self, rng: Generator, size: tuple[int, int], pitch_px: float, assembled: bool) -> None:
        width, height = size
        self.rng, self.pitch, self.assembled = rng, pitch_px, assembled
        self.copper, self.pads, self.holes, self.silk = np.zeros((4, height, width), np.uint8)
        self.parts = np.zeros((height, width, 4), np.uint8)
        self.taken = np.zeros((int(height / pitch_px), int(width / pitch_px)), bool)
        self.trace_width = rng.uniform(0.3, 0.62)
        self.tented_vias = rng.random() < 0.4

    def drill_mounting_holes(self) -> None:
        rows, columns = self.taken.shape
        if min(rows, columns) >= 24:
            for x, y in [(3, 3), (columns - 4, 3), (3, rows - 4), (columns - 4, rows - 4)]:
                self._disc((x, y), 2.0, self.copper, self.pads)
                self._disc((x, y), 1.25, self.holes)
                self.taken[y - 2 : y + 3, x - 2 : x + 3] = True

    def place_footprints(self) -> list[tuple[list[Cell], int]]:
        """Returns each row of pins, with the cells that its pads reach from their centres."""
        rng = self.rng
        rows, columns = self.taken.shape
        pin_rows = []
        for number in range(int(rows * columns / rng.uniform(18, 45)) + 6):
            through_hole = rng.random() < 0.55
            count = pick(rng, [4, 6, 7, 8, 10] if number % 3 == 0 else [1, 1, 2, 3])
            step = 3 if through_hole else pick(rng, [1, 2]) if count > 3 else 2
            span = 3 if count == 1 else pick(rng, [0, 6, 8] if through_hole else [6, 8])
            along = pick(rng, [(1, 0), (0, 1)])
            origin = np.array([rng.integers(columns), rng.integers(rows)])
            pins = np.array([[origin + np.multiply(along, i * step) + np.multiply(along[::-1], side)
                              for i in range(count)] for side in sorted({0, span})])  # fmt: skip
            (x0, y0), (x1, y1) = pins.min((0, 1)) - 3, pins.max((0, 1)) + 4
            if min(x0, y0) < 0 or x1 > columns or y1 > rows or self.taken[y0:y1, x0:x1].any():
                continue
            self._footprint(pins, along, step, through_hole)
            pin_rows += [([(int(x), int(y)) for x, y in row], int(step > 1)) for row in pins]
        return pin_rows

    def route_nets(self, pin_rows: list[tuple[list[Cell], int]]) -> None:
        """Joins rows of pins to rows nearby, so that their traces run side by side as buses do."""
        rng = self.rng
        rows, columns = self.taken.shape
        for pins, reach in sorted(pin_rows, key=lambda row: -len(row[0])):
            others = [row for row, _ in pin_rows if math.dist(row[0], pins[0]) > 8.5]
            others.sort(key=lambda row: math.dist(row[0], pins[0]) * rng.uniform(0.5, 2))
            goals = [pin for row in others[:4] for pin in row] or [
                (int(rng.integers(columns)), int(rng.integers(rows)))
            ]
            for pin, goal in zip(pins, goals * len(pins), strict=False):
                if not reach:  # fine-pitch pads are left along their length, before any turn
                    pin = self._escape(pin, pins, goal)
                path, arrived = route(self.taken, pin, goal, reach)
                self._trace(path)
                if not arrived and len(path) > 1:
                    self._disc(path[-1], 0.75, self.copper, *([] if self.tented_vias else [self.pads]))
                    self._disc(path[-1], 0.33, self.holes)

    def pour(self) -> None:
        rng = self.rng
        clearance = self.pitch * rng.uniform(0.35, 0.9)
        from_copper = cv2.distanceTransform(cv2.inRange(self.copper, 0, 127), cv2.DIST_L2, 5)
        poured: Mask = (from_copper > clearance).astype(np.uint8)
        edge = max(2, int(self.pitch * 0.7))
        poured[:edge] = poured[-edge:] = poured[:, :edge] = poured[:, -edge:] = 0
        if rng.random() < 0.3:
            poured[:, : int(poured.shape[1] * rng.uniform(0.2, 0.6))] = 0
        sliver = int(self.pitch * 0.3) * 2 + 1
        poured = cv2.morphologyEx(poured, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (sliver,) * 2))
        if rng.random() < 0.25:  # a hatched pour
            period = max(6, int(self.pitch * rng.uniform(0.5, 1.2)))
            y, x = np.indices(poured.shape) % period < period * rng.uniform(0.3, 0.6)
            poured[x & y & (cv2.erode(poured, np.ones((sliver, sliver), np.uint8)) > 0)] = 0
        np.maximum(self.copper, cv2.GaussianBlur(poured * 255, (3, 3), 0.7), out=self.copper)

    def finished(self) -> Layout:
        silk = cv2.subtract(self.silk, cv2.dilate(self.pads, np.ones((5, 5), np.uint8)))
        return Layout(self.copper, self.pads, self.holes, silk, self.parts)

    def _footprint(self, pins: Floats, along: Cell, step: int, through_hole: bool) -> None:
        """`pins` is (rows, pins in a row, 2)."""
        rng = self.rng
        radius, drill = rng.uniform(0.95, 1.25), rng.uniform(0.35, 0.6)
        half = np.multiply(along, step * 0.31) + np.multiply(along[::-1], 1.0)
        for number, (x, y) in enumerate(pins.reshape(-1, 2)):
            if not through_hole:
                self._rectangle(np.array([x, y]) - half, np.array([x, y]) + half, self.copper, self.pads)
            elif number == 0:
                self._rectangle(np.array([x, y]) - radius, np.array([x, y]) + radius, self.copper, self.pads)
            else:
                self._disc((x, y), radius, self.copper, self.pads)
            if through_hole:
                self._disc((x, y), radius * drill, self.holes)
            self.taken[y - 1 : y + 2, x - 1 : x + 2] = True

        low, high = pins.min((0, 1)), pins.max((0, 1))
        stroke = max(2, round(self.pitch * 0.16))
        cv2.rectangle(self.silk, self._px(low - 1.7), self._px(high + 1.7), 255, stroke, cv2.LINE_AA)
        name = pick(rng, "RCDL" if pins.shape[1] == 1 else "UJ") + str(rng.integers(1, 40))
        self._text(self.silk, name, low - (1.5, 2.2), (255,))
        if self.assembled and rng.random() < 0.9:
            inset = np.multiply(along[::-1], 0.5 if len(pins) > 1 else -1.2) - np.multiply(along, 0.9)
            colour = pick(rng, _PART_COLOURS)
            cv2.rectangle(self.parts, self._px(low + inset), self._px(high - inset), (*colour, 255), -1)
            if len(pins) > 1 and pins.shape[1] > 2:
                self._text(self.parts, str(rng.integers(100, 999)), low + 2.2, (*(c // 2 + 70 for c in colour), 255))

    def _escape(self, pin: Cell, row: list[Cell], goal: Cell) -> Cell:
        axis = int(row[0][1] == row[-1][1])
        outside = list(pin)
        outside[axis] += 2 if goal[axis] > pin[axis] else -2
        x, y = outside
        if self.taken[y, x]:
            return pin
        self.taken[y, x] = True
        self._trace([pin, (x, y)])
        return x, y

    def _trace(self, path: list[Cell]) -> None:
        width = max(2, round(self.pitch * self.trace_width * pick(self.rng, [1, 1, 1, 0.7])))
        cv2.polylines(self.copper, [np.array([self._px(cell) for cell in path])], False, 255, width - 1, cv2.LINE_AA)

    def _text(self, layer: Mask, text: str, at: Floats, colour: tuple[int, ...]) -> None:
        cv2.putText(layer, text, self._px(at), cv2.FONT_HERSHEY_SIMPLEX, self.pitch / 17, colour, 1, cv2.LINE_AA)

    def _disc(self, centre: Cell, radius: float, *layers: Mask) -> None:
        for layer in layers:
            cv2.circle(layer, self._px(centre), round(radius * self.pitch), 255, -1, cv2.LINE_AA)

    def _rectangle(self, low: Floats, high: Floats, *layers: Mask) -> None:
        for layer in layers:
            cv2.rectangle(layer, self._px(low), self._px(high), 255, -1)

    def _px(self, cell: Cell | Floats) -> tuple[int, int]:
        return round((cell[0] + 0.5) * self.pitch), round((cell[1] + 0.5) * self.pitch)
