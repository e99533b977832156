"""The PSR of each rank that a function's Z gives, and how well it predicts the function."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats
from psrviz.discovery.function.submatrix import FunctionZ
from psrviz.systems.divergence import Walks
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.system import System

SMOOTHINGS = (1e-4, 1e-3, 1e-2, 0.1, 0.3)
"""The chances to try that a step shows any observation alike, and forgets the history. A little
of this keeps a PSR's predictions above 0, and lets it recover from an unexpected step."""


class Fit(NamedTuple):
    psr: LearnedPsr
    divergence: float
    """From the function to the PSR, in bits a step."""


class Fits:
    """Weighted least squares over all the rows of Z, which averages out a network's errors."""

    def __init__(self, z: FunctionZ, walks: Walks) -> None:
        self.z, self._walks = z, walks
        self._best: dict[int, Fit] = {}
        # The tests whose every extension has been asked about: the empty one, and the last core's.
        self._stems = tuple(dict.fromkeys(((), *z.tests.stems[: z.tests.core_size])))

    def best(self, rank: int) -> Fit:
        """The PSR of this rank with the smoothing that predicts the walks best."""
        if rank not in self._best:
            best = self._tested(rank, 0)
            for smoothing in SMOOTHINGS:
                if smoothing < 10 * best.divergence:  # more would cost more bits than it could save
                    best = min(best, self._tested(rank, smoothing), key=lambda fit: fit.divergence)
            self._best[rank] = best
        return self._best[rank]

    def psr(self, rank: int, smoothing: float = 0) -> LearnedPsr:
        """The fitted model, in the basis of the core tests."""
        z, model = self.z, self._model(rank, smoothing)
        rows, columns = z.select(rank)
        tests, histories = tuple(z.tests.subset(columns)), tuple(z.histories.subset(rows))
        outcomes = model.outcomes(tests).T
        inverse = np.linalg.pinv(outcomes)
        m, M = model.one_step @ inverse.T, inverse @ np.asarray(model.operators) @ outcomes
        initial = (model.start @ outcomes).clip(0, 1)
        return LearnedPsr(model.alphabet, tests, histories, initial, m, M)

    def _tested(self, rank: int, smoothing: float) -> Fit:
        psr = self.psr(rank, smoothing)
        return Fit(psr, self._walks.divergence(psr))

    def _model(self, rank: int, smoothing: float) -> System:
        """Operators in the basis of Z's leading left singular vectors.

        A column's weights in that basis are the outcome vector of its test. An operator takes a
        test's outcome vector to that of the test with one more step in front.
        """
        system, columns = self.z.system, self._columns
        outcomes = self.z.basis(rank).T @ columns
        inverse, closing = np.linalg.pinv(outcomes[0]), outcomes[0, :, 0]
        start = system.matrix([()], self._stems)[0] @ inverse
        mean_state = columns[0].sum(axis=0) / self.z.weights.sum() @ inverse
        forgetting = np.outer(closing, mean_state) / len(system.observations)
        operators = (1 - smoothing) * outcomes[1:] @ inverse + smoothing * forgetting
        shape = (*system.alphabet.shape, rank, rank)
        return System(system.alphabet, start, operators.reshape(shape), closing)

    @cached_property
    def _columns(self) -> Floats:
        """[1 + step, row, stem]: the weighted columns of the stems, then of their extensions."""
        z, steps = self.z, self.z.system.alphabet.steps
        longer = [(step, *stem) for step in steps for stem in self._stems]
        columns = z.weights[:, None] * z.system.matrix(z.histories, [*self._stems, *longer])
        return columns.reshape(len(columns), 1 + len(steps), -1).swapaxes(0, 1)
