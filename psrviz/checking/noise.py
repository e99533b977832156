"""How far sampling noise moves a right PSR. It depends on how well conditioned the core is."""

import numpy as np
from scipy.linalg import qr

from psrviz.arrays import Floats
from psrviz.checking.accuracy import Accuracy
from psrviz.checking.search import Reference, Weights, search
from psrviz.discovery.core import Core

STANDARD_ERRORS = 16
"""Any sampled PSR may be off by so many standard errors of an entry, each at most 1 / (2 √n). A
sequence's probability gathers the errors of many entries, and the search finds the worst one."""

REPLICATES = 8
"""The number of right PSRs that are sampled, to see how far noise moves one."""

MARGIN = 3
"""The tolerance is this multiple of the replicates' largest error, since errors have long tails."""

GROWTH = 1.5
"""A replicate's error is found by raising a tolerance by this factor until the replicate passes."""

MOST_TOLERANCE = 0.25
"""A probability. A PSR that is off by more is wrong, even if noise is to blame."""


def least_tolerance(trials: float) -> float:
    return min(STANDARD_ERRORS / 2 / float(np.sqrt(trials)), MOST_TOLERANCE)


def simulated_tolerance(core: Core, trials: float) -> float:
    """The tolerance for a PSR that was solved from this core, with so many trials to an entry.

    It is found by a parametric bootstrap. Errors are measured against the core's own noiseless PSR,
    so that a missing test is not put down to noise.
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
    """The core with no more than `size` of its tests, the most independent ones."""
    order = qr(core.block, mode="r", pivoting=True)[1][: min(size, core.rank)]
    return Core(core.system, [core.tests[j] for j in order], core.histories)


def _sampled(core: Core, trials: int, rng: np.random.Generator) -> Weights:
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
