"""How far sampling noise moves a right PSR. It depends on how well conditioned the core is."""

import numpy as np
from scipy.linalg import qr

from psrviz.arrays import Floats
from psrviz.checking.accuracy import Accuracy
from psrviz.checking.search import Reference, Weights, search
from psrviz.discovery.core import Core

STANDARD_ERRORS = 16
"""Any sampled PSR may be off by this many standard errors of an entry: 1 / (2 √n) at most."""

REPLICATES, MARGIN = 8, 3

MOST = 0.25
"""A PSR that is off by more than this is wrong, even if noise is to blame."""


def least_tolerance(trials: float) -> float:
    return min(STANDARD_ERRORS / 2 / float(np.sqrt(trials)), MOST)


def simulated_tolerance(core: Core, trials: float) -> float:
    """A few times the error of right PSRs, solved from this core with entries that we sample.

    The error is against the core's own noiseless PSR, so a missing test is not put down to noise.
    """
    rng, reference = np.random.default_rng(0), Reference(core.psr())
    error = least_tolerance(trials) / MARGIN
    for _ in range(REPLICATES):
        weights = _sampled(core, round(trials) or 1, rng)
        while error < MOST / MARGIN and search(reference, weights, Accuracy(error)):
            error *= 1.5
    return min(MARGIN * error, MOST)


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
