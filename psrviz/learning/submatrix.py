"""A submatrix of Z, estimated from counts."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.discovery.candidates import Candidates

NORMAL_95 = 1.959964
"""Standard deviations on each side of a 95% interval."""


@dataclass(frozen=True)
class SampledZ:
    histories: Candidates
    tests: Candidates
    successes: Ints
    """[history, test]: the episodes that began with h and went on with t."""
    trials: Ints
    """[history, test]: the episodes that began with h and went on with t's actions."""
    chances: Floats
    """[history]: the share of the episodes with h's actions that gave h's observations."""

    @property
    def values(self) -> Floats:
        """[history, test]: the estimate of P(t | h)."""
        return self.successes / self.trials

    @cached_property
    def singular_values(self) -> Floats:
        return np.linalg.svd(self.values, compute_uv=False).astype(float)

    def block(self, rows: Ints | slice, columns: Ints | slice) -> Floats:
        return self.successes[rows][:, columns] / self.trials[rows][:, columns]

    def interval(self, row: int, column: int) -> tuple[float, float]:
        """Wilson's 95% interval for one entry."""
        hits, n = int(self.successes[row, column]), int(self.trials[row, column])
        square = NORMAL_95**2
        middle = (hits + square / 2) / (n + square)
        half = NORMAL_95 * sqrt(hits * (n - hits) / n + square / 4) / (n + square)
        return middle - half if hits else 0.0, middle + half if hits < n else 1.0
