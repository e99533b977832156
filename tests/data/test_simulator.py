from dataclasses import replace

import numpy as np
import pytest

from psrviz.data.reset.simulator import Simulator
from psrviz.discovery.candidates import Candidates
from psrviz.errors import OverBudget
from psrviz.learning.core.submatrix import SampledZ
from psrviz.systems.catalogue import built_in
from psrviz.systems.sequences import Alphabet
from psrviz.systems.system import System


def simulator(system, samples):
    return Simulator.of(system, samples, np.random.default_rng(0))


def sampled(system, samples):
    """Histories up to length 1 against tests up to length 2."""
    alphabet = system.alphabet
    tests = Candidates.around(alphabet, "front", [(step,) for step in alphabet.steps[:3]])
    return SampledZ.of(simulator(system, samples), Candidates.around(alphabet, "back", [()]), tests)


def coin(chance):
    operators = np.reshape([1 - chance, chance], (1, 2, 1, 1))
    return System(Alphabet(("toss",), ("tails", "edge")), np.ones(1), operators)


@pytest.mark.parametrize("domain", ["tiger", "bridge-repair", "probability-clock"])
@pytest.mark.parametrize("samples", [50, 10**9])
def test_every_entry_has_n_trials_and_is_near_the_truth(domain, samples):
    z = sampled(built_in(domain), samples)
    true = built_in(domain).matrix(z.histories, z.tests).clip(0, 1)
    assert samples <= z.trials.min() < 2 * samples
    allowed = 5 * np.sqrt(true * (1 - true) / z.trials) + 3 / z.trials
    assert (np.abs(z.values - true) <= allowed).all()


def test_a_history_gets_a_row_only_once_it_has_been_seen():
    assert ((0, 1),) not in list(sampled(coin(1e-7), 50).histories)
    assert ((0, 1),) in list(sampled(coin(1e-7), 10**9).histories)


def test_samples_in_hand_are_used_again():
    system = built_in("tiger")
    same, short = simulator(system, 100), [((0, 0),)]
    same.collect(short, [((0, 0), (0, 0))])
    resets = same.prefixes.resets
    same.collect(short, short)
    assert same.prefixes.resets == resets


def test_a_hopelessly_rare_history_is_stopped():
    system = coin(1e-11)
    rare = [((0, 1), (0, 1))]
    with pytest.raises(OverBudget, match="too rare"):
        simulator(system, 1000).collect(rare, rare)


def test_the_interval_is_wilsons():
    z = replace(sampled(coin(0.5), 50), successes=np.array([[81]]), trials=np.array([[263]]))
    assert z.interval(0, 0) == pytest.approx((0.2553, 0.3662), abs=1e-4)
