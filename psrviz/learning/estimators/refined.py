"""The `refined` estimator: from the weighted fit on to the likelihood of the counts.

Linear algebra reads only the entries around the core, and lets probabilities go negative. A model
with hidden states learns from whole episodes, and knows that what never happens has no variance.
"""

import numpy as np
from scipy.linalg import qr

from psrviz.arrays import Floats
from psrviz.data.reset.prefixes import PrefixCounts
from psrviz.learning.estimators.evidence import Evidence
from psrviz.learning.estimators.linear import invertible, weighted_fit
from psrviz.learning.hidden.arcs import ArcModel, maximised, tables
from psrviz.learning.hidden.tree import Level, busiest_histories, log_likelihood
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.system import System

TREE_CELLS = 150_000
"""Histories × steps in the tree. This bounds the cost, whatever n is."""

SMOOTHING = 1e-5
"""Added to every arc of the first guess, since EM never revives an arc of 0."""


def refined(evidence: Evidence) -> LearnedPsr:
    fit, states = weighted_fit(evidence)
    tree = tree_of(evidence.prefixes)
    positive = _as_psr(maximised(first_guess(fit, states), tree), fit)
    # Some systems have no positive model of their dimension, so the weighted fit may be better.
    # It is also freer to follow the noise, which is worth about half a unit for each parameter.
    penalty = len(evidence.alphabet.steps) * evidence.rank**2 / 2
    if positive and log_likelihood(positive, tree) > log_likelihood(fit, tree) - penalty:
        return positive
    return fit


def tree_of(prefixes: PrefixCounts) -> list[Level]:
    return busiest_histories(prefixes, TREE_CELLS // len(prefixes.alphabet.steps))


def first_guess(fit: LearnedPsr, states: Floats) -> ArcModel:
    """Take the most extreme prediction vectors for the hidden states."""
    corners = states[qr(states.T, mode="r", pivoting=True)[1][: fit.size]]
    inverse = np.linalg.pinv(corners)
    start, arcs = fit.start @ inverse, corners @ np.asarray(fit.operators) @ inverse
    return ArcModel.of(tables(start.clip(0) + SMOOTHING, arcs.clip(0) + SMOOTHING / fit.size))


def _as_psr(hidden: ArcModel, like: LearnedPsr) -> LearnedPsr | None:
    """The same model on the same core tests, unless they cannot tell its states apart."""
    system = System(like.alphabet, hidden.start, hidden.arcs)
    outcomes = system.outcomes(like.tests).T
    if not invertible(outcomes):
        return None
    inverse = np.linalg.inv(outcomes)
    m, M = system.one_step @ inverse.T, inverse @ hidden.arcs @ outcomes
    return LearnedPsr(like.alphabet, like.tests, like.histories, hidden.start @ outcomes, m, M)
