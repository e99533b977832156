"""Which singular values of a sampled Z count toward its rank.

No rule should go below AD's cutoff: a deterministic system has no noise, but still has rounding.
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
    """A rule for the cutoff, with its name in captions."""

    label: str
    function: Callable[..., float]
    """Of Z and, if `reads_certainty`, of that option."""
    reads_certainty: bool = False

    def rule(self, z: SampledZ, certainty: float) -> float:
        return self.function(z, certainty) if self.reads_certainty else self.function(z)


CUTOFFS = {
    "chebyshev": Cutoff("Chebyshev", chebyshev_cutoff, reads_certainty=True),
    "noise": Cutoff("noise", noise_cutoff),
}
