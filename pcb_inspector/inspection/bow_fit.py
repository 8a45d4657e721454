"""Fits the bow to the slips of one level's landmarks."""

import numpy as np

from pcb_inspector.inspection.landmarks import Landmarks, Sighting
from pcb_inspector.inspection.values import Floats

_DAMPING = 0.1  # holds still what no landmark speaks of, such as a slide along straight traces
_EXACT_ENOUGH = 0.02  # in pixels of the level, for the landmark that a round of solving moves most
_MOST_ROUNDS = 40


class BowFit:
    """Inside, x and y come first in every array: numpy is slow along a last axis of two."""

    def __init__(self, level: Landmarks, modes: Floats, cost: Floats) -> None:
        """`modes` is (landmarks, modes), and `cost` what it takes to bend each."""
        self.level, self.modes = level, modes
        self._modes = np.ascontiguousarray(modes.T, np.float32)
        self._cost = (cost * level.factor**2).astype(np.float32)
        self._certainty = np.ascontiguousarray(level.certainty.transpose(1, 2, 0), np.float32)
        usual = np.block([[modes.T * certainty @ modes for certainty in row] for row in self._certainty])
        self._usual_inverse = np.linalg.inv(usual + np.diag(np.tile(self._cost, 2) + _DAMPING)).astype(np.float32)

    def step(self, seen: Sighting, bow: Floats) -> Floats:
        """The change of `bow` that best takes up the slips, with little say for those that their neighbours deny."""
        trust = np.clip(seen.likeness, 0, 1) ** 2 * seen.in_view
        step, strain = np.zeros((2, len(bow)), np.float32), self._cost * bow.T.astype(np.float32)
        for patience in (2.0, 0.8):
            left = seen.slip.T - step @ self._modes
            say = self._certainty * (trust / (1 + (left * left).sum(0) / (patience * self.level.factor) ** 2))
            step += self._solved(say, self._pull(say, left) - strain - (self._cost + _DAMPING) * step)
        return step.T

    def _pull(self, say: Floats, slips: Floats) -> Floats:
        return (say * slips).sum(1) @ self._modes.T

    def _solved(self, say: Floats, pull: Floats) -> Floats:
        """Conjugate gradients. They start from the answer for landmarks that are all trusted, so a few rounds do,
        where to build and solve the whole system would take as long as the rest of the alignment."""
        change, direction, last_gain = np.zeros_like(pull), np.zeros_like(pull), 1.0
        for _ in range(_MOST_ROUNDS):
            usual = (self._usual_inverse @ pull.ravel()).reshape(pull.shape)
            gain = float(np.vdot(pull, usual))
            if gain < 1e-9:
                break
            direction, last_gain = usual + gain / last_gain * direction, gain
            moves = direction @ self._modes
            resistance = self._pull(say, moves) + (self._cost + _DAMPING) * direction
            length = gain / float(np.vdot(direction, resistance))
            change, pull = change + length * direction, pull - length * resistance
            if length * np.abs(moves).max() < _EXACT_ENOUGH * self.level.factor:
                break
        return change
