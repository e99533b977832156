from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import binomtest

from psrviz.data.reset.codes import Codes
from psrviz.data.reset.simulator import Simulator
from psrviz.discovery.run import discover
from psrviz.learning.estimators.evidence import Evidence
from psrviz.learning.estimators.linear import inverse
from psrviz.learning.estimators.refined import refined
from psrviz.learning.hidden.arcs import ArcModel, expected_counts, tables
from psrviz.learning.hidden.tree import busiest_histories, log_likelihood
from psrviz.learning.run import LearningOptions, learn, learn_with
from psrviz.systems.catalogue import built_in
from psrviz.systems.system import System
from tests.support import sweeping


def simulated(domain, samples):
    system = built_in(domain)
    core = discover(system).iterations[-1]
    simulator = Simulator.of(system, samples, np.random.default_rng(0))
    return Evidence(simulator, core.core_tests, core.core_histories, 0), simulator.prefixes


def random_model(alphabet, states):
    rng = np.random.default_rng(0)
    return ArcModel.of(tables(rng.random(states), rng.random((*alphabet.shape, states, states))))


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


@pytest.mark.parametrize("estimator", ["inverse", "weighted", "refined"])
@pytest.mark.parametrize("domain", ["tiger", "shuttle", "probability-clock"])
def test_with_many_samples_the_parameters_are_those_of_adl(domain, estimator):
    system = built_in(domain)
    options = LearningOptions(10**9, estimator=estimator, known_core=True)
    found, exact = learn_with(system, options, 1).psr, discover(system).psr
    assert found.tests == exact.tests
    for name, value in exact.parameters().items():
        assert np.array(found.parameters()[name]) == pytest.approx(np.array(value), abs=2e-3)


def test_the_parameters_get_n_trials_of_their_own():
    found, _ = simulated("network", 300)
    assert found.trials[: found.rank].min() >= 300
    assert found.trials[found.null_row, : found.rank].min() >= 300


def test_the_tree_gives_the_likelihood_of_all_the_counts():
    found, counts = simulated("tiger", 1000)
    tree, model, psr = (
        busiest_histories(counts, 10**6),
        random_model(found.alphabet, 3),
        inverse(found),
    )
    expected = literal_likelihood(counts, System(found.alphabet, *model))
    assert expected_counts(model, tree)[0] == pytest.approx(expected)
    assert log_likelihood(psr, tree) == pytest.approx(literal_likelihood(counts, psr))


def test_a_cut_tree_keeps_the_busiest_histories():
    counts = simulated("cheese", 100)[1]
    whole, cut = (
        np.sort(np.concatenate([level.visits for level in busiest_histories(counts, most)]))[::-1]
        for most in (10**6, 40)
    )
    assert 30 < len(cut) <= 40 < len(whole)
    assert (cut == whole[: len(cut)]).all()


def test_an_expected_count_is_a_probability_times_the_slope_of_the_likelihood():
    found, counts = simulated("float-reset", 100)
    tree, model = busiest_histories(counts, 10**6), random_model(found.alphabet, 3)
    here = tables(*model)
    towards = tables(*ArcModel.of([table**2 for table in here]))
    way = [there - own for own, there in zip(here, towards, strict=True)]
    moved = ArcModel.of([own + 1e-6 * step for own, step in zip(here, way, strict=True)])
    likelihood, used = expected_counts(model, tree)
    slope = sum(np.vdot(uses / own, step) for uses, own, step in zip(used, here, way, strict=True))
    assert (expected_counts(moved, tree)[0] - likelihood) / 1e-6 == pytest.approx(slope, rel=1e-4)


def test_held_out_episodes_are_a_random_share_of_whole_episodes():
    _, counts = simulated("float-reset", 1000)
    left, drawn = counts.split(0.2, np.random.default_rng(0))
    assert binomtest(drawn.resets, counts.resets, 0.2).pvalue > 1e-4
    for whole, one, other in zip(counts.tallies, left.tallies, drawn.tallies, strict=True):
        assert ((one + other).counts == whole.counts).all()
    for part in left, drawn:
        for above, below in pairwise(busiest_histories(part, 10**6)):
            assert (above.counts[below.parents, below.steps] >= below.visits).all()


@pytest.mark.slow
@pytest.mark.parametrize("seed", sweeping(range(3), {0}))
def test_held_out_episodes_add_core_tests_only_where_there_are_more(seed):
    small, large = (learn("network", seed=seed, estimator=e) for e in ("refined", "grown"))
    assert small.psr.size < large.psr.size <= 7
    assert large.error < small.error
    assert learn("tiger", estimator="grown").psr.size == 2


def test_the_estimators_share_their_core_and_their_samples():
    runs = [
        learn_with(built_in("paint"), LearningOptions(estimator=e), 1)
        for e in ["inverse", "weighted", "refined"]
    ]
    assert len({(run.psr.tests, run.resets, run.steps) for run in runs}) == 1


@pytest.mark.parametrize("domain", ["tiger", "shuttle"])
def test_the_refined_fit_explains_the_counts_at_least_as_well_as_the_truth(domain):
    """So it must, on any seed, if it has found the maximum of the likelihood."""
    found, counts = simulated(domain, 1000)
    tree = busiest_histories(counts, 10**4)
    truth = literal_likelihood(counts, built_in(domain))
    assert log_likelihood(refined(found), tree) > truth - 1


def test_a_system_with_no_positive_model_keeps_the_weighted_fit():
    linear, best = (
        learn_with(built_in("probability-clock"), LearningOptions(10**8, estimator=name), 500)
        for name in ("weighted", "refined")
    )
    assert best.error == linear.error < 1e-6
