"""The `refined` estimator: from the weighted fit on to the likelihood of the counts."""

import numpy as np
from scipy.linalg import qr

from psrviz.arrays import Floats
from psrviz.learning.em import Hidden, maximise
from psrviz.learning.estimators import Evidence, invertible, weighted
from psrviz.learning.model import LearnedPsr
from psrviz.learning.tree import grow, log_likelihood
from psrviz.systems.system import System

TREE_CELLS = 150_000
ROUNDS = 60
BLUR = 1e-3


def refined(evidence: Evidence) -> LearnedPsr:
    fit, states = weighted(evidence)
    tree = grow(evidence.counts, TREE_CELLS // len(evidence.alphabet.steps) + 1)
    hidden, _ = maximise(_between_corners(fit, states), tree, ROUNDS)
    fits = [fit, _as_psr(hidden, fit)]
    return max(filter(None, fits), key=lambda psr: log_likelihood(psr, tree))


def _between_corners(fit: LearnedPsr, states: Floats) -> Hidden:
    corners = states[qr(states.T, mode="r", pivoting=True)[1][: fit.size]]
    back = np.linalg.pinv(corners)
    arcs = corners @ np.asarray(fit.operators) @ back
    return Hidden.scaled((fit.start @ back).clip(0) + BLUR, arcs.clip(0) + BLUR / fit.size)


def _as_psr(hidden: Hidden, like: LearnedPsr) -> LearnedPsr | None:
    system = System(like.alphabet, hidden.start, hidden.arcs)
    outcomes = system.outcomes(like.tests).T
    if not invertible(outcomes):
        return None
    back = np.linalg.inv(outcomes)
    m, M = system.one_step @ back.T, back @ hidden.arcs @ outcomes
    return LearnedPsr(like.alphabet, like.tests, like.histories, hidden.start @ outcomes, m, M)
