import numpy as np
import pytest
from scipy.stats import binomtest

from psrviz.discovery.candidates import Candidates
from psrviz.errors import OverBudget
from psrviz.learning.codes import Codes
from psrviz.learning.collector import Collector
from psrviz.learning.sampler import Sampler
from psrviz.systems.catalogue import built_in
from psrviz.systems.sequences import Alphabet
from psrviz.systems.system import System


def collector(system, samples):
    return Collector(Sampler(system, np.random.default_rng(0)), samples)


def fill(system, samples):
    """Histories up to length 1 against tests up to length 2."""
    alphabet = system.alphabet
    tests = Candidates.around(alphabet, "front", [(step,) for step in alphabet.steps[:3]])
    return collector(system, samples).fill(Candidates.around(alphabet, "back", [()]), tests)


def coin(chance):
    operators = np.reshape([1 - chance, chance], (1, 2, 1, 1))
    return System(Alphabet(("toss",), ("tails", "edge")), np.ones(1), operators)


@pytest.mark.parametrize("domain", ["tiger", "bridge-repair", "probability-clock"])
@pytest.mark.parametrize("samples", [50, 10**9])
def test_every_entry_has_n_trials_and_is_near_the_truth(domain, samples):
    z = fill(built_in(domain), samples)
    true = built_in(domain).matrix(z.histories, z.tests).clip(0, 1)
    assert samples <= z.trials.min() < 2 * samples
    allowed = 5 * np.sqrt(true * (1 - true) / z.trials) + 3 / z.trials
    assert (np.abs(z.values - true) <= allowed).all()


def test_a_history_gets_a_row_only_once_it_has_been_seen():
    assert ((0, 1),) not in list(fill(coin(1e-7), 50).histories)
    assert ((0, 1),) in list(fill(coin(1e-7), 10**9).histories)


def test_samples_in_hand_are_used_again():
    system = built_in("tiger")
    same, short = collector(system, 100), Codes.of(system.alphabet, [((0, 0),)])
    same.collect(short, Codes.of(system.alphabet, [((0, 0), (0, 0))]))
    resets = same.counts.resets
    same.collect(short, short)
    assert same.counts.resets == resets


def test_a_hopelessly_rare_history_is_stopped():
    system = coin(1e-11)
    rare = Codes.of(system.alphabet, [((0, 1), (0, 1))])
    with pytest.raises(OverBudget, match="too rare"):
        collector(system, 1000).collect(rare, rare)


def test_the_interval_is_wilsons():
    z = fill(built_in("float-reset"), 50)
    for cell in np.ndindex(z.trials.shape):
        expected = binomtest(z.successes[cell], z.trials[cell]).proportion_ci(method="wilson")
        assert z.interval(*cell) == pytest.approx(tuple(expected), abs=1e-7)
