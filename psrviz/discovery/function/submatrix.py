"""A function's Z."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.discovery.candidates import ITSELF, Candidates
from psrviz.discovery.selection import Points, pick
from psrviz.systems.function import FunctionSystem
from psrviz.systems.sequences import Seq

MOST_EXTENSIONS = 200
"""The most one-step extensions of the core histories that get a row. The likeliest are kept."""

DOUBLE_NOISE, SINGLE_NOISE = 1e-13, 1e-6
"""Shares of the largest singular value. A smaller one may be the rounding of the function's
answers, in double and in single precision."""


@dataclass(frozen=True)
class FunctionZ:
    """The rows that the loop asks for, and those of some walks, each with a weight.

    What a network says after a step that it would never take is arbitrary. So a row's weight is
    the square root of the probability of its history's least likely step. The singular values are
    those of the weighted rows.
    """

    system: FunctionSystem
    histories: Candidates
    tests: Candidates
    values: Floats
    weights: Floats
    slack: float
    """How the core is picked: see `selection.SLACK`."""

    @classmethod
    def of(
        cls,
        system: FunctionSystem,
        walked: list[Seq],
        slack: float,
        histories: Candidates,
        tests: Candidates,
    ) -> Self:
        chances = _least_chances(system, histories)
        places = np.argsort(np.argsort(-chances * (histories.step != ITSELF), kind="stable"))
        wanted = (histories.step == ITSELF) | (places < MOST_EXTENSIONS)
        rows = histories.subset(wanted & (chances > system.floor)).including(walked)
        weights = np.sqrt(_least_chances(system, rows))
        return cls(system, rows, tests, system.matrix(rows, tests), weights, slack)

    @property
    def singular_values(self) -> Floats:
        return self._svd[1]

    @property
    def rounding(self) -> float:
        """A singular value below this may be nothing but rounding."""
        share = SINGLE_NOISE if self.system.answers.is_single else DOUBLE_NOISE
        return share * float(self.singular_values[0])

    @property
    def visible(self) -> int:
        """How many singular values stand above rounding."""
        return int(np.count_nonzero(self.singular_values > self.rounding))

    @property
    def highest_rank(self) -> int:
        """Of a PSR that this Z can give. It needs as many tests that are extended by every step."""
        return min(self.visible, self.tests.core_size)

    def block(self, rows: Ints, columns: Ints) -> Floats:
        return self.values[np.ix_(rows, columns)]

    def select(self, rank: int) -> tuple[Ints, Ints]:
        """The rows and the columns of a core."""
        left, _, right = self._svd
        rows, columns = (
            np.sort(pick(Points(side, np.arange(len(side)), np.eye(rank)), self.slack))
            for side in (left[:, :rank], right[:rank].T)
        )
        return rows, columns

    def basis(self, rank: int) -> Floats:
        """[row, rank]: the leading left singular vectors."""
        return self._svd[0][:, :rank]

    @cached_property
    def _svd(self) -> tuple[Floats, Floats, Floats]:
        return np.linalg.svd(self.weights[:, None] * self.values, full_matrices=False)


def _least_chances(system: FunctionSystem, histories: Candidates) -> Floats:
    """The probability of each history's least likely step. All but its last must be possible."""

    def least(history: Seq) -> float:
        answers = system.answers.after([history[:t] for t in range(len(history))])
        return min((answer[step] for answer, step in zip(answers, history, strict=True)), default=1)

    system.answers.after([history[:-1] for history in histories])  # in one batch
    return np.array(list(map(least, histories)), float)
