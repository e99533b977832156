"""The sampled spectrum beside the true one. This is for display, so it may look at the model."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from psrviz.arrays import EPSILON, Floats
from psrviz.discovery.threads import single_threaded_blas
from psrviz.learning.core.cutoffs import chebyshev_cutoff, noise_cutoff
from psrviz.learning.dl import Learning
from psrviz.systems.system import System


@dataclass(frozen=True)
class Spectra:
    true_values: Floats
    """The singular values of the exact Z with the same rows and columns."""
    true_rank: int
    chebyshev: float
    noise: float
    hidden: int
    """How many true singular values are still under the cutoff in use."""
    samples_to_reveal: int | None
    """Roughly the n at which the largest of them comes out. It may be past the limit on n."""


def spectra(run: Learning, index: int, truth: System) -> Spectra:
    """For `run.iterations[index]`."""
    z, cutoff = run.submatrices[index], run.iterations[index].cutoff
    with single_threaded_blas():
        exact = truth.matrix(z.histories, z.tests)
        values = np.linalg.svd(exact, compute_uv=False).astype(float)
    real = values[values > values[0] * max(exact.shape) * EPSILON]
    hidden = real[real <= cutoff]
    # Both cutoffs fall as 1 / √n.
    needed = ceil(run.options.samples * (cutoff / hidden[0]) ** 2) if len(hidden) else None
    chebyshev = chebyshev_cutoff(z, run.options.certainty)
    return Spectra(values, len(real), chebyshev, noise_cutoff(z), len(hidden), needed)
