import numpy as np
import pytest

from psrviz.discovery.analytical import discover
from psrviz.learning.codes import Codes
from psrviz.learning.collector import Collector
from psrviz.learning.estimators import Evidence, inverse
from psrviz.learning.hidden import Hidden, gradient
from psrviz.learning.run import ESTIMATORS, LearningOptions, learned
from psrviz.learning.sampler import Sampler
from psrviz.learning.tree import grow, log_likelihood
from psrviz.systems.catalogue import built_in
from psrviz.systems.system import System


def evidence(domain, samples):
    system = built_in(domain)
    core = discover(system).iterations[-1]
    collector = Collector(Sampler(system, np.random.default_rng(0)), samples)
    return Evidence(collector, core.core_tests, core.core_histories)


def random_model(alphabet, states):
    rng = np.random.default_rng(0)
    return Hidden(rng.random(states), rng.random((*alphabet.shape, states, states))).scaled()


def literal_likelihood(counts, model, history=()):
    """Step by step down every sequence that was seen."""
    longer = [(*history, step) for step in counts.alphabet.steps]
    chances = model.next_step(model.state_after(history)).ravel()
    seen = counts.seen(Codes.of(counts.alphabet, longer))
    return sum(
        times * np.log(chance) + literal_likelihood(counts, model, sequence)
        for sequence, chance, times in zip(longer, chances, seen, strict=True)
        if times
    )


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("domain", ["tiger", "shuttle", "probability-clock"])
def test_with_many_samples_the_parameters_are_those_of_adl(domain, estimator):
    system = built_in(domain)
    options = LearningOptions(10**9, estimator=estimator, known_core=True, walk=1)
    found, exact = learned(system, options).psr, discover(system).psr
    assert found.tests == exact.tests
    for name, value in exact.parameters().items():
        assert np.array(found.parameters()[name]) == pytest.approx(np.array(value), abs=2e-3)


def test_the_parameters_get_n_trials_of_their_own():
    found = evidence("network", 300)
    assert found.trials[: found.rank].min() >= 300
    assert found.trials[found.null_row, : found.rank].min() >= 300


def test_the_tree_gives_the_likelihood_of_all_the_counts():
    found = evidence("tiger", 1000)
    tree, model, psr = grow(found.counts, 10**6), random_model(found.alphabet, 3), inverse(found)
    expected = literal_likelihood(found.counts, System(found.alphabet, *model))
    assert gradient(model, tree)[0] == pytest.approx(expected)
    assert log_likelihood(psr, tree) == pytest.approx(literal_likelihood(found.counts, psr))


def test_a_cut_tree_keeps_the_busiest_histories():
    counts = evidence("cheese", 100).counts
    whole, cut = (
        np.sort(np.concatenate([level.traffic for level in grow(counts, most)]))[::-1]
        for most in (10**6, 40)
    )
    assert 30 < len(cut) <= 40 < len(whole)
    assert (cut == whole[: len(cut)]).all()


def test_the_gradient_is_that_of_the_likelihood():
    found = evidence("float-reset", 100)
    tree, model = grow(found.counts, 10**6), random_model(found.alphabet, 3)
    towards = Hidden(model.start**2, model.arcs**2).scaled()
    way = np.append(*towards) - np.append(*model)
    moved = Hidden(
        *(here + 1e-6 * (there - here) for here, there in zip(model, towards, strict=True))
    )
    likelihood, slopes = gradient(model, tree)
    rise = gradient(moved, tree)[0] - likelihood
    assert rise / 1e-6 == pytest.approx(np.append(*slopes) @ way, rel=1e-4)


@pytest.mark.parametrize("domain", ["tiger", "float-reset", "shuttle"])
def test_each_estimator_improves_on_the_last_with_the_same_samples(domain):
    runs = [
        [
            learned(built_in(domain), LearningOptions(seed=seed, estimator=name, walk=1000))
            for name in ESTIMATORS
        ]
        for seed in range(3)
    ]
    for same_seed in runs:
        assert len({(run.psr.tests, run.resets, run.steps) for run in same_seed}) == 1
    first, second, third = np.median([[run.error for run in row] for row in runs], axis=0)
    assert first > second > third


def test_a_system_with_no_positive_model_keeps_the_weighted_fit():
    weighted, refined = (
        learned(built_in("probability-clock"), LearningOptions(10**8, estimator=name, walk=500))
        for name in ("weighted", "refined")
    )
    assert refined.error == weighted.error < 1e-6
