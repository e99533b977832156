"""Maximising a likelihood over tables whose rows are distributions.

The E step's expected counts also give the gradient, so a quasi-Newton method can take over from EM
(Salakhutdinov, Roweis and Ghahramani, 2003). The method is L-BFGS (Liu and Nocedal, 1989).
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats

Tables = Sequence[Floats]
"""A model's arrays of counts or of probabilities. A row runs along an array's last axis."""
Expectation = Callable[[Tables], tuple[float, Tables]]
"""The E step, which takes probabilities and gives the log-likelihood and the expected counts."""

PLATEAU = 10
"""L-BFGS stops if its last PLATEAU iterations together gain too little likelihood. Several are
summed, since a single iteration may gain little by chance."""

LBFGS_MEMORY = 20
"""The number of past gradients from which L-BFGS estimates the curvature."""

FLAT_GRADIENT = 1e-3
"""L-BFGS stops when no entry of the gradient is larger than this. The variables are the square
roots of counts, so the gradient is in nats per unit of such a root."""


class Maximum(NamedTuple):
    """The best parameters that `maximise` found, and their log-likelihood."""

    counts: Tables
    """Unnormalised tables: dividing each row by its sum gives the probabilities."""
    log_likelihood: float
    converged: bool
    """False if the budget of passes ran out first."""


def normalised(counts: Tables) -> list[Floats]:
    """Divide each row of each table by its sum, which turns counts into probabilities."""
    return [table / table.sum(axis=-1, keepdims=True) for table in counts]


def maximise(
    counts: Tables, expected: Expectation, priors: Sequence[float], passes: int, tol: float
) -> Maximum:
    """Maximise the likelihood by L-BFGS, starting from EM's expected `counts`.

    EM alone converges slowly near the optimum. The variables are the square roots of the counts,
    which keeps every probability positive and gives a common entry and a rare one about the same
    curvature. `expected` is the E step, and `priors` has a pseudo-count for each table, which is
    added to every entry. The search ends after about `passes` E steps, or once the last PLATEAU
    iterations together have gained less than `tol` nats.
    """
    from scipy.optimize import OptimizeResult, minimize  # slow to load

    cuts = np.cumsum([table.size for table in counts])[:-1]
    losses: list[float] = []

    def squared(roots: Floats) -> list[Floats]:
        parts = zip(np.split(roots, cuts), counts, priors, strict=True)
        return [part.reshape(like.shape) ** 2 + prior for part, like, prior in parts]

    def loss(roots: Floats) -> tuple[float, Floats]:
        tables = squared(roots)
        likelihood, expected_counts = expected(normalised(tables))
        gradients = [
            uses / table - uses.sum(axis=-1, keepdims=True) / table.sum(axis=-1, keepdims=True)
            for uses, table in zip(expected_counts, tables, strict=True)
        ]
        return -likelihood, -2 * roots * _flat(gradients)

    def stop_on_plateau(intermediate_result: OptimizeResult) -> None:
        losses.append(intermediate_result.fun)
        if len(losses) > PLATEAU and losses[-1 - PLATEAU] - losses[-1] < tol:
            raise StopIteration

    options = {"maxfun": passes, "maxcor": LBFGS_MEMORY, "gtol": FLAT_GRADIENT, "ftol": 0}
    initial_roots = np.sqrt(_flat(counts))
    optimum = minimize(
        loss, initial_roots, jac=True, method="L-BFGS-B", options=options, callback=stop_on_plateau
    )
    return Maximum(squared(optimum.x), -optimum.fun, optimum.nfev <= passes)


def _flat(tables: Tables) -> Floats:
    return np.concatenate([table.ravel() for table in tables])
