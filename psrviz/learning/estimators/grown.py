"""The `grown` estimator: add hidden states to the refined fit while held-out episodes gain by it.

The cutoff keeps only the directions that stand out in one Z. The likelihood reads every count, so
it can support more.
"""

import numpy as np

from psrviz.learning.estimators.conversion import as_psr
from psrviz.learning.estimators.evidence import Evidence
from psrviz.learning.estimators.linear import weighted_fit
from psrviz.learning.estimators.refined import first_guess, refined, tree_of
from psrviz.learning.hidden.arcs import ArcModel, expected_counts, maximised
from psrviz.learning.hidden.tree import Level, log_likelihood
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.system import System

HELD_OUT = 0.2
MOST_ADDED = 12

LEAST_GAIN = 3
"""In the held-out log-likelihood, for more states to be kept."""

TRIES, TRIAL_PASSES = 4, 50

PATIENCE = 2
"""Sizes in a row that may gain nothing."""


def grown(evidence: Evidence) -> LearnedPsr:
    prefixes, rng = evidence.prefixes, evidence.rng
    training, testing = map(tree_of, prefixes.split(HELD_OUT, rng))
    model = best = maximised(first_guess(*weighted_fit(evidence)), training)
    score = expected_counts(best, testing)[0]
    while model.size - best.size < PATIENCE and model.size < evidence.rank + MOST_ADDED:
        model = _with_one_more_state(model, training, rng)
        if (held_out := expected_counts(model, testing)[0]) > score + LEAST_GAIN:
            best, score = model, held_out
    smaller, tree = refined(evidence), tree_of(prefixes)
    if best.size == evidence.rank:
        return smaller
    larger = as_psr(System(evidence.alphabet, *maximised(best, tree)))
    return max(smaller, larger, key=lambda psr: log_likelihood(psr, tree))


def _with_one_more_state(model: ArcModel, tree: list[Level], rng: np.random.Generator) -> ArcModel:
    """Splitting each of a few states gets a short trial, and the best of those a long one."""
    states = rng.permutation(model.size)[:TRIES]
    trials = [maximised(model.split(state, rng), tree, TRIAL_PASSES) for state in states]
    return maximised(max(trials, key=lambda trial: expected_counts(trial, tree)[0]), tree)
