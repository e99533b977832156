"""The `refined` estimator: from the weighted fit on to the likelihood of the counts.

Linear algebra reads only the entries around the core, and lets probabilities go negative. A model
with hidden states learns from whole episodes, and knows that what never happens has no variance.
"""

import numpy as np
from scipy.linalg import qr

from psrviz.arrays import Floats
from psrviz.learning.estimators import Evidence, invertible, weighted
from psrviz.learning.hidden import Hidden, maximise
from psrviz.learning.model import LearnedPsr
from psrviz.learning.tree import grow, log_likelihood
from psrviz.systems.system import System

TREE_CELLS = 150_000
"""Histories × steps in the tree. This bounds the cost, whatever n is."""

BLUR = 1e-5
"""Added to every arc of the first guess, since EM never revives an arc of 0."""


def refined(evidence: Evidence) -> LearnedPsr:
    fit, states = weighted(evidence)
    tree = grow(evidence.counts, TREE_CELLS // len(evidence.alphabet.steps))
    positive = _as_psr(maximise(_between_corners(fit, states), tree), fit)
    # Some systems have no positive model of their dimension, so the weighted fit may be better.
    # It is also freer to follow the noise, which is worth about half a unit for each parameter.
    handicap = len(evidence.alphabet.steps) * evidence.rank**2 / 2
    if positive and log_likelihood(positive, tree) > log_likelihood(fit, tree) - handicap:
        return positive
    return fit


def _between_corners(fit: LearnedPsr, states: Floats) -> Hidden:
    """A first guess: take the most extreme prediction vectors for the hidden states."""
    corners = states[qr(states.T, mode="r", pivoting=True)[1][: fit.size]]
    back = np.linalg.pinv(corners)
    start, arcs = fit.start @ back, corners @ np.asarray(fit.operators) @ back
    return Hidden(start.clip(0) + BLUR, arcs.clip(0) + BLUR / fit.size).scaled()


def _as_psr(hidden: Hidden, like: LearnedPsr) -> LearnedPsr | None:
    """The same model on the same core tests, unless they cannot tell its states apart."""
    system = System(like.alphabet, hidden.start, hidden.arcs)
    outcomes = system.outcomes(like.tests).T
    if not invertible(outcomes):
        return None
    back = np.linalg.inv(outcomes)
    m, M = system.one_step @ back.T, back @ hidden.arcs @ outcomes
    return LearnedPsr(like.alphabet, like.tests, like.histories, hidden.start @ outcomes, m, M)
