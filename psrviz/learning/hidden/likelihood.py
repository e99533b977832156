"""Maximising a likelihood over tables whose rows are distributions.

The E step's expected counts also give the gradient, so a quasi-Newton method can take over from EM
(Salakhutdinov, Roweis and Ghahramani, 2003). The method is L-BFGS (Liu and Nocedal, 1989).
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats

Tables = Sequence[Floats]
Expectation = Callable[[Tables], tuple[float, Tables]]
"""The E step, which takes probabilities and gives the log-likelihood and the expected counts."""

PLATEAU = 10
"""Iterations over which progress is judged, since a single one may gain little by chance."""

LBFGS_MEMORY = 20
"""The number of past gradients from which L-BFGS estimates the curvature."""

FLAT_GRADIENT = 1e-3
"""Nats for each unit of the square root of a count. A smaller gradient ends the search."""


class Maximum(NamedTuple):
    counts: Tables
    """Each row is in proportion to the probabilities at the maximum."""
    log_likelihood: float
    converged: bool
    """False if the budget of passes ran out first."""


def normalised(counts: Tables) -> list[Floats]:
    return [table / table.sum(axis=-1, keepdims=True) for table in counts]


def maximise(
    counts: Tables, expected: Expectation, priors: Sequence[float], passes: int, tol: float
) -> Maximum:
    """Continue by L-BFGS from EM's expected counts, since EM converges slowly near the optimum.

    The variables are the square roots of the counts. That keeps every probability positive, and
    gives a common entry and a rare one about the same curvature. `priors` has a pseudo-count for
    each table. The search ends after `passes` E steps, or once PLATEAU iterations together have
    gained less than `tol` nats.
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
        if len(losses) > PLATEAU and losses[-1 - PLATEAU] - losses[-1] < tol:
            raise StopIteration

    options = {"maxfun": passes, "maxcor": LBFGS_MEMORY, "gtol": FLAT_GRADIENT, "ftol": 0}
    first = np.sqrt(_flat(counts))
    optimum = minimize(
        loss, first, jac=True, method="L-BFGS-B", options=options, callback=stop_on_plateau
    )
    return Maximum(squared(optimum.x), -optimum.fun, optimum.nfev <= passes)


def _flat(tables: Tables) -> Floats:
    return np.concatenate([table.ravel() for table in tables])
