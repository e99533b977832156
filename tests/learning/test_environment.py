import gymnasium
import numpy as np
import pytest

import psrviz
from benchmarks.boxes import Wrapped
from psrviz.learning.evaluation.error import prediction_error
from tests.support import sweeping


@pytest.mark.parametrize("name", sweeping(["tiger", "paint", "float-reset"], {"float-reset"}))
def test_stepping_finds_what_the_sampler_finds(name):
    env = Wrapped(name)
    run, sampled = psrviz.learn(env, 1000), psrviz.learn(name, 1000)
    assert (run.ranks, run.stopped, run.error) == (sampled.ranks, None, None)
    assert (run.steps, run.resets) == (env.steps, env.resets)
    assert run.steps < 1.1 * sampled.steps  # so no entry had episodes of its own
    assert prediction_error(env.model, run.psr, 2000, 0) < 1e-3


@pytest.mark.parametrize("steps", [1, 300, 20_000])
def test_the_budget_is_kept_and_leaves_a_psr(steps):
    env = Wrapped("tiger")
    run = psrviz.learn(env, 1000, steps=steps, estimator="weighted")
    assert env.steps <= steps
    assert "budget" in run.stopped
    assert run.psr
    if steps == 20_000:
        assert run.psr.predict("0 0", history="0 0") == pytest.approx(0.745, abs=0.05)
        assert "Learning" in psrviz.show(run).title


def test_ctrl_c_leaves_a_psr():
    class Interrupted(Wrapped):
        def step(self, action):
            if self.steps == 30_000:
                raise KeyboardInterrupt
            return super().step(action)

    run = psrviz.learn(Interrupted("tiger"), 1000)
    assert "interrupted" in run.stopped
    assert run.psr.size == 2
    assert run.psr.predict("0 0", history="0 0") == pytest.approx(0.745, abs=0.05)


class Corridor(gymnasium.Env):
    """Begins in cell 0 or 1, which it shows, and ends in cell 2. Cell 3 is rare."""

    action_space = gymnasium.spaces.Discrete(1)

    def __init__(self, rare=0):
        self.rare, self.has_ended = rare, False

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell, self.has_ended = int(self.np_random.random() < 0.25), False
        return self.cell, {}

    def step(self, action):
        assert not self.has_ended
        if self.np_random.random() < self.rare:
            return 3, 0, False, False, {}
        self.cell += 1
        self.has_ended = self.cell == 2
        return self.cell, 0, self.has_ended, False, {}


def test_first_observations_and_ends_are_those_of_record():
    psr = psrviz.learn(Corridor(), 500, estimator="weighted").psr
    recorded = psrviz.record(Corridor(), 500).alphabet
    assert psr.alphabet == recorded
    assert (psr.alphabet.terminal, psr.alphabet.reset) == (recorded.terminal, 1)
    assert psr.predict("reset 1") == pytest.approx(0.25, abs=0.04)
    assert psr.predict("0 2", history="reset 1") == pytest.approx(1, abs=0.04)
    assert psr.predict("0 2", history="reset 0") == pytest.approx(0, abs=0.04)


def test_an_observation_that_turns_up_late_joins_the_alphabet():
    run = psrviz.learn(Corridor(rare=2e-4), 2000, steps=60_000, estimator="weighted")
    assert run.psr.observations == ("1", "2", "3", "0")  # only `reset` shows the last


def test_a_time_limit_stops_the_run_and_says_so():
    limited = gymnasium.wrappers.TimeLimit(Wrapped("tiger"), 2)
    assert "truncates its episodes after 2 steps" in psrviz.learn(limited, 100).stopped


def test_continuous_observations_need_observe():
    with pytest.raises(psrviz.InputError, match="observe"):
        psrviz.learn(gymnasium.make("CartPole-v1"), 50)
    run = psrviz.learn(
        gymnasium.make("CartPole-v1"), 50, observe=lambda x: np.sign(x[3]), steps=3000
    )
    assert run.psr.observations == ("-1", "1")
