"""Estimates how far sampling noise can move the predictions of a correctly computed PSR.

The answer depends on the number of trials, and on how well conditioned the core is.
"""

import numpy as np
from scipy.linalg import qr

from psrviz.arrays import Floats
from psrviz.checking.accuracy import Accuracy
from psrviz.checking.search import Reference, Weights, search
from psrviz.discovery.core import Core

STANDARD_ERRORS = 16
"""The least tolerance for a sampled PSR, in standard errors of one entry. With n trials, a standard
error is at most 1 / (2 √n). The multiple is large because a sequence's probability gathers the
errors of many entries, and the search finds the worst sequence."""

REPLICATES = 8
"""The number of correct PSRs that are simulated from samples, to measure the effect of noise."""

MARGIN = 3
"""`simulated_tolerance` returns this multiple of the largest error among the simulated PSRs. The
margin is needed because sampling errors have long tails."""

GROWTH = 1.5
"""To measure a simulated PSR's error, a tolerance is multiplied by this until that PSR passes."""

MOST_TOLERANCE = 0.25
"""The largest tolerance that noise can justify, as a probability. A PSR that is off by more is
called wrong, even if noise is to blame."""


def least_tolerance(trials: float) -> float:
    """Return the smallest tolerance by which a PSR estimated from samples is judged.

    The tolerance is the error allowed in a sequence's probability. `trials` is the number of trials
    behind each entry of Z.
    """
    return min(STANDARD_ERRORS / 2 / float(np.sqrt(trials)), MOST_TOLERANCE)


def simulated_tolerance(core: Core, trials: float) -> float:
    """Estimate the tolerance for a PSR solved from `core`, with `trials` trials for each entry.

    The method is a parametric bootstrap. Errors are measured against the core's own noiseless PSR,
    and not the true system, so that a missing test is not mistaken for noise.
    """
    if not core.tests:
        return MOST_TOLERANCE
    rng, reference = np.random.default_rng(0), Reference(core.psr())
    error = least_tolerance(trials) / MARGIN
    for _ in range(REPLICATES):
        weights = _sampled(core, round(trials) or 1, rng)
        while error < MOST_TOLERANCE / MARGIN and search(reference, weights, Accuracy(error)):
            error *= GROWTH
    return min(MARGIN * error, MOST_TOLERANCE)


def strongest(core: Core, size: int) -> Core:
    """Return the core with at most `size` of its tests. Pivoted QR picks the most independent."""
    order = qr(core.block, mode="r", pivoting=True)[1][: min(size, core.rank)]
    return Core(core.system, [core.tests[j] for j in order], core.histories)


def _sampled(core: Core, trials: int, rng: np.random.Generator) -> Weights:
    """Solve for a PSR from binomial estimates of the entries of Z, each from `trials` trials."""

    def sample(entries: Floats) -> Floats:
        return rng.binomial(trials, entries.clip(0, 1)) / trials

    system, shape = core.system, (*core.system.alphabet.shape, *core.block.shape)
    extended = [
        core.beliefs @ (system.operators[step] @ core.outcomes) for step in system.alphabet.steps
    ]
    inverse = np.linalg.pinv(sample(core.block))
    return Weights(
        sample(system.start @ core.outcomes),
        sample(system.one_step @ core.beliefs.T) @ inverse.T,
        inverse @ sample(np.reshape(extended, shape)),
    )
