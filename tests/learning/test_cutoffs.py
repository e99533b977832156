from dataclasses import replace

import numpy as np
import pytest

from psrviz.learning.cutoffs import chebyshev_cutoff, noise_cutoff
from psrviz.learning.run import LearningOptions, learned
from psrviz.learning.spectra import spectra
from psrviz.systems.catalogue import built_in


def run(domain, samples=1000, **options):
    return learned(
        built_in(domain), LearningOptions(samples, estimator="inverse", walk=1, **options)
    )


def test_chebyshev_by_hand():
    z = run("tiger").submatrices[0]
    z = replace(z, successes=np.array([[25, 50], [100, 25]]), trials=np.full((2, 2), 125))
    # Each error is √(1 / (4 × 125 × 0.2)) = 0.1, and the larger row sums to 1.
    assert chebyshev_cutoff(z, 0.8) == pytest.approx(0.1)
    assert chebyshev_cutoff(z, 0.95) == pytest.approx(0.2)


@pytest.mark.parametrize("domain", ["tiger", "paint", "network", "shuttle"])
def test_the_noise_cutoff_is_the_size_of_the_real_noise(domain):
    for z in run(domain).submatrices[1:]:
        noise = z.values - built_in(domain).matrix(z.histories, z.tests)
        assert 0.3 < np.linalg.norm(noise, 2) / noise_cutoff(z) < 1.2


def test_without_noise_the_cutoff_is_that_of_rounding():
    found = run("rotate-register-3")
    assert found.ranks[-1] == 8
    assert all(0 < iteration.cutoff < 1e-12 for iteration in found.iterations)


def test_a_hidden_singular_value_comes_out_near_the_n_foretold():
    before = spectra(run("network"), 0)
    assert (before.true_rank, before.hidden) == (4, 1)
    assert before.true_values[:2] == pytest.approx([4.552461, 2.295978])
    assert spectra(run("network", before.samples_to_reveal // 2), 0).hidden == 1
    after = spectra(run("network", before.samples_to_reveal * 2), 0)
    assert (after.hidden, after.samples_to_reveal) == (0, None)


@pytest.mark.parametrize("cutoff", ["chebyshev", "noise"])
def test_spectra_holds_the_cutoff_in_use(cutoff):
    found = run("tiger", cutoff=cutoff, certainty=0.9)
    assert getattr(spectra(found, 1), cutoff) == found.iterations[1].cutoff
