from dataclasses import replace

import numpy as np
import pytest

from psrviz.data.reset.simulator import Simulator
from psrviz.learning.core.cutoffs import chebyshev_cutoff, noise_cutoff
from psrviz.learning.evaluation.spectra import forecast, spectra
from psrviz.learning.run import LearningOptions, learn_with
from psrviz.systems.catalogue import built_in


def run(domain, samples=1000, **options):
    return learn_with(built_in(domain), LearningOptions(samples, estimator="inverse", **options), 1)


def test_chebyshev_by_hand():
    z = run("tiger").submatrices[0]
    z = replace(z, successes=np.array([[25, 50], [100, 25]]), trials=np.full((2, 2), 125))
    # Each error is √(1 / (4 × 125 × 0.2)) = 0.1, and the larger row sums to 1.
    assert chebyshev_cutoff(z, 0.8) == pytest.approx(0.1)
    assert chebyshev_cutoff(z, 0.95) == pytest.approx(0.2)


@pytest.mark.slow
@pytest.mark.parametrize("domain", ["tiger", "paint", "network", "shuttle"])
def test_the_noise_cutoff_is_the_size_of_the_real_noise(domain):
    """The errors of one Z, drawn afresh many times: the cutoff is near the top of their range."""
    system, z = built_in(domain), run(domain).submatrices[1]
    truth, ratios = system.matrix(z.histories, z.tests), []
    for seed in range(30):
        simulator = Simulator.of(system, 1000, np.random.default_rng(seed))
        simulator.collect(z.histories, z.tests)
        again = replace(z, **vars(simulator.entries(z.histories, z.tests)))
        ratios.append(np.linalg.norm(again.values - truth, 2) / noise_cutoff(again))
    assert 0.5 < np.median(ratios) < 1


def test_a_missing_entry_is_no_number_and_adds_no_rank():
    z = run("tiger").submatrices[0]
    trials = np.array([[100, 100], [100, 0], [100, 100]])
    z = replace(z, successes=trials * [3, 7] // 10, trials=trials)
    assert np.isnan(z.values).tolist() == z.missing.tolist() == (trials == 0).tolist()
    assert z.singular_values[1] < 1e-12 < noise_cutoff(z) < np.inf
    assert z.interval(1, 1) == (0, 1)


def test_without_noise_the_cutoff_is_that_of_rounding():
    found = run("rotate-register-3")
    assert found.ranks[-1] == 8
    assert all(0 < iteration.cutoff < 1e-12 for iteration in found.iterations)


def test_the_true_spectrum_is_that_of_the_same_rows_and_columns():
    found = spectra(run("network"), 0, built_in("network"))
    assert found.true_rank == 4
    assert found.true_values[:2] == pytest.approx([4.552461, 2.295978])


@pytest.mark.parametrize(("domain", "seed"), [("network", 0), ("network", 1), ("float-reset", 2)])
def test_a_forecast_comes_true(domain, seed):
    before = run(domain, seed=seed)
    more = forecast(before, built_in(domain))
    assert run(domain, more.samples, seed=seed).ranks[-1] == more.rank > before.ranks[-1]
