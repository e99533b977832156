"""From counts and a core to a PSR, by linear algebra: the paper's inversion, and a weighted fit."""

from itertools import compress

import numpy as np

from psrviz.arrays import Floats, rounding_level
from psrviz.data.counts import Counts
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.sequences import Seq

WEIGHT_CAP = 1000
"""No trial weighs more than this, however certain its entry looks."""

ROUNDS = 40
"""Of alternating least squares, unless no entry moves by more than SETTLED."""

SETTLED = 1e-10

RIDGE = 1e-13
"""A row with too few tried entries to fix its numbers gets the smallest that fit."""


class Evidence:
    """The counts around a core, after the paper's sampling for the parameters.

    Rows are the core histories, then the null history and every extension that was seen. Columns
    are the core tests, then every `a o` and `a o q`. Outside the core rows there may be no trials.
    """

    def __init__(self, counts: Counts, tests: tuple[Seq, ...], histories: tuple[Seq, ...]) -> None:
        self.alphabet = counts.alphabet
        self.tests, self.histories, self.rank = tests, histories, len(tests)
        steps = self.alphabet.steps
        needed = [(step, *test) for step in steps for test in ((), *tests)]
        places = {test: j for j, test in enumerate(dict.fromkeys((*tests, *needed)))}
        counts.collect(histories, places)
        counts.collect([()], tests)

        extended = [(*history, step) for history in histories for step in steps]
        candidates = list(dict.fromkeys((*histories, (), *extended)))
        entries = counts.entries(list(compress(candidates, counts.seen(candidates))), places)
        self.successes, self.trials = entries.successes, entries.trials
        self.values = np.nan_to_num(entries.values)
        """A missing entry has no trials, and so no weight."""
        self.null_row = candidates.index(())
        self._needed = [places[test] for test in needed]

    def psr(self, initial: Floats, rows: Floats) -> LearnedPsr:
        """Solve for each column's m_t, from as many independent rows as there are core tests."""
        weights = np.linalg.solve(rows[:, : self.rank], rows).astype(float)
        shape = self.rank, *self.alphabet.shape, self.rank + 1
        by_step = np.moveaxis(weights[:, self._needed].reshape(shape), 0, 2)
        m, M = by_step[..., 0].copy(), by_step[..., 1:].copy()
        return LearnedPsr(self.alphabet, self.tests, self.histories, initial.clip(0, 1), m, M)


def invertible(block: Floats) -> bool:
    return bool(rounding_level(np.linalg.cond(block), len(block)) < 1)


def inverse(evidence: Evidence) -> LearnedPsr:
    """The paper's: solve P(t | Q_H) = P(Q_T | Q_H) m_t. The core block must be invertible."""
    k, values = evidence.rank, evidence.values
    return evidence.psr(values[evidence.null_row, :k], values[:k])


def weighted(evidence: Evidence) -> tuple[LearnedPsr, Floats]:
    """Fit every entry with a matrix of the core's rank, weighting each by its inverse variance.

    With the PSR come the fitted prediction vectors, as [row, core test], of the well-tried rows.
    """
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
