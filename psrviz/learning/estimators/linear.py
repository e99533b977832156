"""From counts and a core to a PSR, by linear algebra: the paper's inversion, and a weighted fit."""

import numpy as np

from psrviz.arrays import Floats, rounding_level
from psrviz.learning.estimators.evidence import Evidence
from psrviz.systems.psr import LearnedPsr

WEIGHT_CAP = 1000
"""No trial weighs more than this, however certain its entry looks."""

ROUNDS = 40
"""Of alternating least squares, unless no entry moves by more than SETTLED."""

SETTLED = 1e-10

RIDGE = 1e-13
"""A row with too few tried entries to fix its numbers gets the smallest that fit."""


def invertible(block: Floats) -> bool:
    return bool(rounding_level(np.linalg.cond(block), len(block)) < 1)


def inverse(evidence: Evidence) -> LearnedPsr:
    """The paper's: solve P(t | Q_H) = P(Q_T | Q_H) m_t. The core block must be invertible."""
    k, values = evidence.rank, evidence.values
    return evidence.psr(values[evidence.null_row, :k], values[:k])


def weighted(evidence: Evidence) -> LearnedPsr:
    """Fit every entry with a matrix of the core's rank, weighting each by its inverse variance."""
    return weighted_fit(evidence)[0]


def weighted_fit(evidence: Evidence) -> tuple[LearnedPsr, Floats]:
    """`weighted`, and the prediction vectors of the rows with many trials, as [row, core test]."""
    k, values, trials = evidence.rank, evidence.values, evidence.trials
    smoothed = (evidence.successes + 0.5) / (trials + 1)
    weights = trials / np.maximum(smoothed * (1 - smoothed), 1 / WEIGHT_CAP)
    right, fitted = values[:k].T, values
    for _ in range(ROUNDS):
        left = _regress(values, weights, np.linalg.qr(right)[0])
        right = _regress(values.T, weights.T, left)
        before, fitted = fitted, left @ right.T
        if np.abs(fitted - before).max() < SETTLED:
            break
    if not invertible(right[:k]):
        return inverse(evidence), values[:k, :k]
    states = left @ right[:k].T
    psr = evidence.psr(states[evidence.null_row], right.T)
    return psr, states[trials[:, :k].min(axis=1) >= trials[:k].min() / 10]


def _regress(values: Floats, weights: Floats, basis: Floats) -> Floats:
    """Each row of `values` in terms of the basis's columns, by weighted least squares."""
    k = basis.shape[1]
    grams = (weights @ (basis[:, :, None] * basis[:, None, :]).reshape(-1, k * k)).reshape(-1, k, k)
    ridges = RIDGE * (np.trace(grams, axis1=1, axis2=2) + 1)
    grams += ridges[:, None, None] * np.eye(k)
    return np.linalg.solve(grams, ((weights * values) @ basis)[..., None])[..., 0].astype(float)
