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

BLURS = 1e-5, 1e-2
"""Added to every arc of a first guess. A sharp guess is usually best; a blurred one can escape."""


def refined(evidence: Evidence) -> LearnedPsr:
    fit, states = weighted(evidence)
    tree = grow(evidence.counts, TREE_CELLS // len(evidence.alphabet.steps))
    # Some systems have no positive model of their dimension, so the weighted fit may win. Being
    # free to follow the noise is worth about half a unit for each parameter, which it must beat.
    scores = {fit: log_likelihood(fit, tree) - np.size(np.asarray(fit.operators)) / 2}
    for blur in BLURS:
        if psr := _as_psr(maximise(_between_corners(fit, states, blur), tree), fit):
            scores[psr] = log_likelihood(psr, tree)
    return max(scores, key=scores.__getitem__)


def _between_corners(fit: LearnedPsr, states: Floats, blur: float) -> Hidden:
    """A first guess: take the most extreme prediction vectors for the hidden states."""
    corners = states[qr(states.T, mode="r", pivoting=True)[1][: fit.size]]
    back = np.linalg.pinv(corners)
    start, arcs = fit.start @ back, corners @ np.asarray(fit.operators) @ back
    return Hidden(start.clip(0) + blur, arcs.clip(0) + blur / fit.size).scaled()


def _as_psr(hidden: Hidden, like: LearnedPsr) -> LearnedPsr | None:
    """The same model on the same core tests, unless they cannot tell its states apart."""
    system = System(like.alphabet, hidden.start, hidden.arcs)
    outcomes = system.outcomes(like.tests).T
    if not invertible(outcomes):
        return None
    back = np.linalg.inv(outcomes)
    m, M = system.one_step @ back.T, back @ hidden.arcs @ outcomes
    return LearnedPsr(like.alphabet, like.tests, like.histories, hidden.start @ outcomes, m, M)
