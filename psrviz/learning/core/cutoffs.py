"""Which singular values of a sampled Z count toward its rank.

Neither rule goes below AD's cutoff: a deterministic system has no noise, but still has rounding.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats
from psrviz.discovery.loop import rounding_cutoff
from psrviz.learning.core.submatrix import SampledZ


def chebyshev_cutoff(z: SampledZ, certainty: float) -> float:
    """The paper's: the mean error of an entry, by Chebyshev's inequality, times ‖Z‖∞."""
    errors = np.sqrt(1 / (4 * (1 - certainty) * z.trials[~z.missing]))
    return max(float(errors.mean() * z.filled.sum(axis=1).max()), rounding_cutoff(z))


def noise_cutoff(z: SampledZ) -> float:
    """About the largest singular value of a matrix of nothing but the entries' sampling errors."""
    # A missing entry is as uncertain as one with a single trial.
    variances = z.filled * (1 - z.filled) / np.maximum(z.trials, 1)
    return max(noise_norm(variances), rounding_cutoff(z))


def noise_norm(variances: Floats) -> float:
    """About the largest singular value of a matrix of errors with these variances.

    Tests with the same actions share their trials, so what one gains in a row another loses. That
    can double the variance across columns, and without the 2 the rank of paint is often too high.
    """
    return float(np.sqrt(variances.sum(axis=1).max()) + np.sqrt(2 * variances.sum(axis=0).max()))


class Cutoff(NamedTuple):
    label: str
    rule: Callable[[SampledZ, float], float]
    """From Z and the option `certainty`."""
    reads_certainty: bool = False


CUTOFFS = {
    "chebyshev": Cutoff("Chebyshev", chebyshev_cutoff, reads_certainty=True),
    "noise": Cutoff("noise", lambda z, _: noise_cutoff(z)),
}
