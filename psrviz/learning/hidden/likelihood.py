"""Maximising a likelihood over tables whose rows are distributions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats

Tables = Sequence[Floats]
Expectation = Callable[[Tables], tuple[float, Tables]]
"""From probabilities to the log-likelihood and the expected counts: the E step."""


class Maximum(NamedTuple):
    counts: Tables
    """Proportional, row by row, to the probabilities."""
    log_likelihood: float
    converged: bool


def normalised(counts: Tables) -> list[Floats]:
    return [table / table.sum(axis=-1, keepdims=True) for table in counts]


def maximise(
    counts: Tables, expected: Expectation, priors: Sequence[float], passes: int, tolerance: float
) -> Maximum:
    """Go on by L-BFGS from EM's expected counts, since EM converges slowly near the optimum.

    It works on the square roots of the counts, which keeps every probability positive and gives a
    common entry and a rare one about the same curvature. It has converged once ten iterations
    gain less than `tolerance`. The limit is in passes, not seconds, so a seed fixes the result.
    """
    from scipy.optimize import OptimizeResult, minimize  # slow to load

    cuts = np.cumsum([table.size for table in counts])[:-1]
    losses: list[float] = []

    def squared(roots: Floats) -> list[Floats]:
        parts = zip(np.split(roots, cuts), counts, priors, strict=True)
        return [part.reshape(like.shape) ** 2 + prior for part, like, prior in parts]

    def loss(roots: Floats) -> tuple[float, Floats]:
        tables = squared(roots)
        likelihood, used = expected(normalised(tables))
        gradients = [
            uses / table - uses.sum(axis=-1, keepdims=True) / table.sum(axis=-1, keepdims=True)
            for uses, table in zip(used, tables, strict=True)
        ]
        return -likelihood, -2 * roots * _flat(gradients)

    def stop_on_plateau(intermediate_result: OptimizeResult) -> None:
        losses.append(intermediate_result.fun)
        if len(losses) > 10 and losses[-11] - losses[-1] < tolerance:
            raise StopIteration

    options = {"maxfun": passes, "maxcor": 20, "gtol": 1e-3, "ftol": 0}
    first = np.sqrt(_flat(counts))
    optimum = minimize(
        loss, first, jac=True, method="L-BFGS-B", options=options, callback=stop_on_plateau
    )
    return Maximum(squared(optimum.x), -optimum.fun, optimum.nfev <= passes)


def _flat(tables: Tables) -> Floats:
    return np.concatenate([table.ravel() for table in tables])
