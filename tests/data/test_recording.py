import gymnasium
import numpy as np
import pytest

from psrviz.data.recording import record
from psrviz.data.sampling import SampleOptions, sample
from psrviz.errors import InputError
from psrviz.systems.catalogue import built_in


def lake():
    return gymnasium.make("FrozenLake-v1", is_slippery=False)


def test_a_recorded_log_is_what_the_environment_did():
    route = {0: 1, 4: 1, 8: 2, 9: 1, 13: 2, 14: 2}
    log = record(lake(), 8, policy=route.get, reward=True)
    assert [o for _, o in log[0]] == ["4/r=0", "8/r=0", "9/r=0", "13/r=0", "14/r=0", "15/r=1"]
    assert (log.lengths.tolist(), log.actions) == ([6, 2], ("0", "1", "2", "3"))


def test_a_seed_fixes_a_recording():
    first, again, other = (record(gymnasium.make("Blackjack-v1"), 50, seed=s) for s in (1, 1, 2))
    assert first.digest == again.digest != other.digest


def test_continuous_observations_need_a_mapping():
    with pytest.raises(InputError, match="observe"):
        record(gymnasium.make("CartPole-v1"), 100)
    log = record(gymnasium.make("CartPole-v1"), 100, observe=lambda x: x[2] > 0)
    assert log.observations == ("False", "True")


@pytest.mark.parametrize(
    ("env", "options"),
    [
        (None, {}),
        (gymnasium.make("Pendulum-v1"), {}),
        (lake(), {"steps": 0}),
        (lake(), {"policy": 3}),
        (lake(), {"policy": lambda _: 7}),
    ],
)
def test_bad_input_is_refused(env, options):
    with pytest.raises(InputError):
        record(env, **{"steps": 5} | options)


@pytest.mark.slow
@pytest.mark.parametrize("domain", ["tiger", "float-reset", "probability-clock"])
def test_sampled_episodes_have_the_systems_probabilities(domain):
    system, episodes = built_in(domain), 100_000
    log = sample(system, SampleOptions(3, episodes))
    ways, counts = np.unique(log.symbols.reshape(-1, 3), axis=0, return_counts=True)
    tests = [tuple(system.alphabet.steps[s] for s in way) for way in ways]
    expected = episodes * system.matrix([()], tests)[0] / len(system.actions) ** 3
    assert (np.abs(counts - expected) < 5 * np.sqrt(expected)).all()
