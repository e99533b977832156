"""What a sampled Z still hides, by the true system, and how many samples bring more of it out."""

from dataclasses import dataclass, replace

import numpy as np

from psrviz.arrays import Floats, rounding_level
from psrviz.discovery.threads import single_threaded_blas
from psrviz.learning.dl import Learning
from psrviz.learning.options import SAMPLES
from psrviz.learning.run import learning_snapshots
from psrviz.systems.system import System

FORECAST_WORK = 100_000
"""Entries of Z that a forecast may sample before it gives up."""


@dataclass(frozen=True)
class Spectra:
    exact: Floats
    """The true Z with the same rows and columns."""
    true_values: Floats
    """Its singular values."""
    true_rank: int


@dataclass(frozen=True)
class Forecast:
    """The core tests that the same run ends with when it has more samples."""

    samples: int
    rank: int


def spectra(run: Learning, index: int, truth: System) -> Spectra:
    """For `run.iterations[index]`."""
    z = run.submatrices[index]
    with single_threaded_blas():
        exact = truth.matrix(z.histories, z.tests)
        values = np.linalg.svd(exact, compute_uv=False).astype(float)
    return Spectra(exact, values, int(np.sum(values > rounding_level(values[0], *exact.shape))))


def forecast(run: Learning, truth: System) -> Forecast | None:
    """The first n on offer that finds more core tests, or else the largest that was tried.

    Each is run. The size of a hidden singular value is a poor guide, since Z changes with n.
    """
    found, work = None, _entries(run)
    for samples in (n for n in SAMPLES if n > run.options.samples):
        if work > FORECAST_WORK or (found and found.rank > run.ranks[-1]):
            break
        for larger in learning_snapshots(truth, replace(run.options, samples=samples)):
            if larger.finished or work + _entries(larger) > FORECAST_WORK:
                return found
            if not (larger.iterations[-1].grew and larger.iterations[-1].invertible):
                break
        found, work = Forecast(samples, larger.ranks[-1]), work + _entries(larger)
    return found


def _entries(run: Learning) -> int:
    return sum(at.rows * at.columns for at in run.iterations)
