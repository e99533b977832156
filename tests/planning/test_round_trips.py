"""Record or convert a real environment, plan, and run the agent in it."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.wrappers import TimeLimit

import psrviz
from examples import t_maze
from examples.t_maze import DISCOUNT, TMaze, run_episode
from psrviz.planning.run import plan
from psrviz.systems.psr import read_psr
from tests.planning.test_scale import CASES, needs_cases


def lake(slippery, **options):
    return gymnasium.make("FrozenLake-v1", is_slippery=slippery, max_episode_steps=300, **options)


def earned(env, agent, episodes):
    """The mean return in the real environment, and its standard error."""
    env = TimeLimit(env, 300)
    env.reset(seed=0)
    returns = [run_episode(env, agent) for _ in range(episodes)]
    return np.mean(returns), np.std(returns) / episodes**0.5


def fitted(env, steps, **options):
    return psrviz.fit(psrviz.record(env, steps, reward=True, **options)).psr


@pytest.mark.parametrize(
    ("env", "best", "episodes"),
    [
        (lake(False), 0.95**5, 2),
        (lake(True), 0.1805, 500),
        (gymnasium.make("CliffWalking-v1"), -(1 - 0.95**13) / 0.05, 2),
        (gymnasium.make("Taxi-v4"), 1.730, 1000),
    ],
    ids=["lake", "slippery lake", "cliff", "taxi"],
)
def test_a_converted_environment_pays_what_the_plan_says(env, best, episodes):
    planned = plan(psrviz.from_gymnasium(env), discount=DISCOUNT)
    assert [planned.returns["belief"], planned.upper_bound] == pytest.approx([best] * 2, rel=3e-4)
    for key in planned.policies.keys() - {"reward_psr"}:
        mean, error = earned(env, planned.agent(key), episodes)
        assert mean == pytest.approx(planned.returns[key], abs=4 * error + 1e-9)


def test_a_first_observation_and_an_end_that_cannot_be_seen():
    """Only the column is seen, so the start is in doubt, and so is whether the episode is over."""
    env = lake(True, desc=["SFS", "SHF", "FFG"])
    model = psrviz.from_gymnasium(env, observe=lambda cell: cell % 3)
    planned = plan(model, discount=DISCOUNT)
    seen = gymnasium.wrappers.TransformObservation(env, lambda cell: cell % 3, None)
    for key in "belief", "reward_psr", "random":
        mean, error = earned(seen, planned.agent(key), 1000)
        assert mean == pytest.approx(planned.returns[key], abs=4 * error)


def test_a_state_that_ends_the_episode_only_at_times_and_a_saved_model(tmp_path):
    class Table:
        """Either action enters state 1, and there pays 1 a step. Action 0 pays 3 and ends."""

        initial_state_distrib = (1, 0)
        P = {  # noqa: RUF012
            0: {0: [(1, 1, 3, True)], 1: [(1, 1, 0, False)]},
            1: {0: [(1, 1, 1, False)], 1: [(1, 1, 1, False)]},
        }

    model = psrviz.from_gymnasium(Table())
    assert [plan(model, discount=g).returns["belief"] for g in (0.5, 0.9)] == pytest.approx([3, 9])
    model = psrviz.from_gymnasium(lake(False, desc=["SFS", "HFG"]))
    model.save(tmp_path / "lake.pomdp")
    loaded = psrviz.load(tmp_path / "lake.pomdp")
    assert vars(loaded.alphabet).items() >= {"terminal": (3, 5), "has_reset": True}.items()
    assert plan(loaded).returns["belief"] == pytest.approx((1 + 0.95**2) / 2)


@pytest.mark.slow
def test_a_t_maze_keeps_its_cue_through_the_log_the_fit_and_the_saved_file():
    psr = read_psr(fitted(TimeLimit(TMaze(), 12), 5000).to_json())
    assert json.loads(psr.to_json())["version"] == 2
    planned = plan(psr, discount=DISCOUNT)
    assert earned(TMaze(), planned.agent(), 50) == pytest.approx((0.95**3, 0))
    assert planned.returns["given"] == pytest.approx(0.95**3, rel=0.005)
    assert planned.upper_bound is None
    judged = plan(Path(t_maze.__file__).with_suffix(".pomdp"), psr)
    assert [judged.returns["given"], judged.upper_bound] == pytest.approx([0.95**3] * 2)
    assert earned(TMaze(), judged.agent("reward_psr"), 50) == pytest.approx((0.95**3, 0))
    agent = planned.agent()
    agent.start("a cue that was never logged")
    assert agent.step(("nor", "this"), 7.5) in psr.alphabet.choices


@pytest.mark.slow
@pytest.mark.parametrize(
    ("env", "steps", "episodes", "fit_error"),
    [
        (lake(False), 6000, 2, 0.002),
        # The fit's own sampling error is that of the hundred or so goals in the log.
        pytest.param(lake(True), 50_000, 1000, 0.15, marks=pytest.mark.sweep),
        pytest.param(gymnasium.make("CliffWalking-v1"), 40_000, 2, 0.002, marks=pytest.mark.sweep),
    ],
    ids=["lake", "slippery lake", "cliff"],
)
def test_a_recorded_environment_pays_what_the_plan_says(env, steps, episodes, fit_error):
    psr = fitted(env, steps)
    alone = plan(psr, discount=DISCOUNT)
    judged = plan(psrviz.from_gymnasium(env), psr, discount=DISCOUNT)
    mean, error = earned(env, alone.agent(), episodes)
    assert judged.returns["given"] == pytest.approx(mean, abs=4 * error + 1e-3)
    assert judged.returns["given"] == pytest.approx(judged.upper_bound, rel=fit_error)
    assert alone.returns["given"] == pytest.approx(judged.returns["given"], rel=fit_error)


def test_a_log_that_always_follows_the_cue_does_not_credit_the_other_action():
    turns = {"cue-up": t_maze.UP, "cue-down": t_maze.DOWN}
    psr = fitted(TMaze(0), 3000, policy=turns.get)
    for cue, turn in turns.items():
        won = [psr.predict([(a, "arm/r=1")], [("reset", f"{cue}/r=0")]) for a in range(3)]
        assert won == pytest.approx(np.eye(3)[turn], abs=0.01)
    assert earned(TMaze(0), plan(psr, discount=DISCOUNT).agent(), 20) == (1, 0)


class Cues(gymnasium.Env):
    """One step, which pays 1 if the action is the parity of the cue that `reset` showed."""

    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, count):
        self.count = count

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue = int(self.np_random.integers(self.count))
        return self.cue, {}

    def step(self, action):
        return "end", float(action == self.cue % 2), True, False, {}


@pytest.mark.parametrize("cues", [4, 20, 70])
@pytest.mark.parametrize("seed", range(3))
def test_an_untried_action_is_not_credited_with_few_cues_or_many(cues, seed):
    log = psrviz.record(Cues(cues), 3000, reward=True, policy=lambda cue: cue % 2, seed=seed)
    run = psrviz.fit(log)
    assert earned(Cues(cues), plan(run.psr, discount=DISCOUNT).agent(), 100) == (1, 0)
    assert "clearly better" not in run.message


def test_a_bandit_whose_every_step_ends_the_episode_pays_once():
    rows = {"action": [0, 1] * 100, "reward": [1, 3] * 100, "terminated": True, "observation": "x"}
    psr = psrviz.fit(psrviz.read_log(pd.DataFrame(rows), reward="reward")).psr
    planned = plan(psr, discount=DISCOUNT)
    assert planned.returns == pytest.approx({"given": 3, "random": 2}, abs=0.01)
    assert planned.agent().start() == "1"


@needs_cases
def test_a_table_with_a_done_column_pays_for_its_goal_once():
    log = psrviz.read_log(CASES.parent / "logs" / "corridor.csv", reward="reward")
    planned = plan(read_psr(psrviz.fit(log).psr.to_json()), discount=DISCOUNT)
    assert planned.returns["given"] == pytest.approx(0.9025, abs=1e-3)
    assert log.alphabet.assumption in planned.notes
