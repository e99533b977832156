"""The planner against reference returns, and its judging against plain simulation."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import psrviz
from benchmarks.planning import REFERENCES
from psrviz import InputError
from psrviz.data.logs.reading import read_log
from psrviz.data.sampling import SampleOptions, sample
from psrviz.learning.logs.fit import fit
from psrviz.planning import search
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.evaluation import Return, estimates
from psrviz.planning.observed import with_rewards_observed
from psrviz.planning.pairing import Pairing
from psrviz.planning.quality import is_psr_at_fault
from psrviz.planning.run import plan
from psrviz.planning.upper_bound import UpperBound
from psrviz.systems.observations import observed_rewards
from psrviz.systems.sequences import Alphabet
from psrviz.systems.system import System
from tests.support import needs_models, public


def tiger_showing_rewards():
    """Its exact PSR, as an endless log with a reward column would give it."""
    return psrviz.discover(with_rewards_observed(psrviz.load("tiger"))).psr


@needs_models
@pytest.mark.slow
@pytest.mark.parametrize("name", REFERENCES)
def test_reference_returns(name):
    linear, best = REFERENCES[name]
    planned = plan(public(name))
    assert planned.reward_is_linear == linear
    for key in ("belief", "reward_psr", "psr")[: 2 + linear]:
        assert planned.returns[key] == pytest.approx(best, rel=0.01)
        assert planned.standard_errors[key] < 0.01 * best
    assert best * (1 - 3e-4) <= planned.upper_bound <= 1.01 * planned.returns["belief"]


@needs_models
def test_hallways_bound_lies_between_the_best_known_return_and_1_3():
    hallway = public("hallway.POMDP")
    assert 1.025 < UpperBound(BeliefModel.of(hallway, hallway.rewards), 0.95).at_start < 1.3


def test_a_wide_gap_and_a_policy_worse_than_random_are_noted(monkeypatch):
    assert not plan("tiger").notes
    assert len(plan("load-unload").notes) == 2
    monkeypatch.setattr(search, "MAX_ROUNDS", 1)
    hurried = plan("network")
    assert hurried.upper_bound > 1.01 * hurried.returns["belief"]
    assert [note for note in hurried.notes if f"{hurried.upper_bound:.4g}" in note]


def test_a_psr_is_blamed_only_for_what_its_planner_cannot_explain():
    planned = plan("load-unload")
    policy, earned, belief = (
        planned.policies["psr"],
        planned.judged["psr"],
        planned.judged["belief"],
    )
    assert is_psr_at_fault(policy, earned, belief)
    assert not is_psr_at_fault(replace(policy, upper_bound=policy.expected + 4), earned, belief)
    assert not is_psr_at_fault(policy, Return(earned.value, 2), belief)
    honest = replace(policy, upper_bound=None)
    assert not is_psr_at_fault(honest, Return(honest.expected), Return(honest.expected + 1))


def test_an_agent_needs_a_policy_and_a_start():
    planned = plan("tiger")
    with pytest.raises(InputError, match="start"):
        planned.agent().step("hear-left")
    for key in "given", 3, ["psr"]:
        with pytest.raises(InputError, match="no policy"):
            planned.agent(key)


@pytest.mark.slow
def test_exact_predictions_and_still_the_wrong_action():
    planned = plan("load-unload")
    assert planned.returns["reward_psr"] == pytest.approx(4.563, abs=1e-3)
    assert planned.returns["psr"] < planned.returns["belief"] / 2
    assert not any(planned.standard_errors.values())


@pytest.mark.slow
def test_a_fully_observed_model_earns_what_value_iteration_says():
    rng = np.random.default_rng(0)
    T, rewards = rng.dirichlet([0.3] * 5, (3, 5)), rng.normal(size=(3, 5))
    values = np.zeros(5)
    for _ in range(300):
        values = np.max(rewards + 0.9 * T @ values, axis=0)
    planned = plan(psrviz.from_arrays(T, start=np.eye(5)[0], rewards=rewards), discount=0.9)
    assert [planned.returns[key] for key in ("belief", "psr")] == pytest.approx([values[0]] * 2)


@pytest.mark.slow
def test_a_sampled_return_agrees_with_simulating_the_hidden_state():
    system, rng, runs = psrviz.load("4x3"), np.random.default_rng(0), 8_000
    world = BeliefModel.of(system, system.rewards)
    policy = next(search.improving_policies(world, 0.95, 0))  # rough, so that it misjudges itself
    *_, judged = estimates(Pairing.of(policy, world), 0.95, 0)
    hidden = rng.choice(system.size, runs, p=system.start)
    beliefs, totals = np.tile(system.start, (runs, 1)), np.zeros(runs)
    for time in range(130):
        actions = policy.act(beliefs)
        totals += 0.95**time * system.rewards[actions, hidden]
        joint = world.operators[actions, :, hidden].reshape(runs, -1).cumsum(axis=1)
        seen, hidden = np.divmod((joint < rng.random((runs, 1))).sum(axis=1), system.size)
        beliefs = world.advance_all(beliefs, actions, seen)
    assert judged.standard_error > 0
    error = np.hypot(totals.std() / runs**0.5, judged.standard_error)
    assert abs(totals.mean() - judged.value) < 4 * error


@pytest.mark.slow
def test_a_saved_exact_psr_plans_as_the_exact_one_in_any_order_of_names(tmp_path):
    tiger = psrviz.load("tiger")
    alphabet = Alphabet(tiger.actions[::-1], tiger.observations[::-1])
    operators = BeliefModel.of(tiger, tiger.rewards).operators[::-1, ::-1]
    psrviz.discover(System(alphabet, tiger.start, operators)).psr.save(tmp_path / "p.json")
    returns = plan(tiger, tmp_path / "p.json", discount=0.75).returns
    assert [returns["given"], returns["psr"]] == pytest.approx([1.933] * 2, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_rough_learned_psr_keeps_its_filter_and_bounded_values(seed):
    tiger = psrviz.load("tiger")
    psr = psrviz.learn(tiger, 100, seed=seed, estimator="inverse", known_core=True).psr
    planned = plan(tiger, psr, discount=0.75)
    policy, walk = planned.policies["given"], tiger.walk(20, np.random.default_rng(seed))
    states = np.array(list(psr.follow(walk)))
    advanced = policy.model.advance_all(states[:-1], *np.transpose(walk))
    np.testing.assert_allclose(advanced, states[1:], atol=1e-9)
    assert policy.values(psr.start[None])[0] < 10 / 0.25
    uncertainty = 4 * planned.standard_errors["given"] + 1e-6
    assert planned.returns["given"] <= planned.returns["belief"] + uncertainty


def test_a_psr_that_observes_rewards_plans_alone_or_is_judged_on_the_domain():
    psr = tiger_showing_rewards()
    alone, judged = plan(psr, discount=0.75), plan("tiger", psr, discount=0.75)
    assert (alone.own_estimate, judged.own_estimate) == (True, False)
    assert [alone.returns["given"], judged.returns["given"]] == pytest.approx([1.933] * 2, abs=1e-3)
    assert alone.returns["random"] == pytest.approx(judged.returns["random"])


@pytest.mark.sweep
def test_a_log_with_a_reward_column_is_fitted_and_planned_on():
    log = sample(with_rewards_observed(psrviz.load("load-unload")), SampleOptions(40, 1000))
    rows = [(i, a, *o.split("/r=")) for i, steps in enumerate(log) for a, o in steps]
    table = pd.DataFrame(rows, columns=["episode", "action", "observation", "pay"])
    psr = fit(read_log(table, reward="pay")).psr
    returns = plan("load-unload", psr).returns
    assert returns["given"] > 0.9 * returns["belief"] > 2 * returns["psr"]


def test_rewards_are_read_from_the_ends_of_names():
    names = "r=1", "x+r=-2.5", "r=3+r=1e2"
    assert observed_rewards(Alphabet(("a",), names)).tolist() == [1, -2.5, 100]
    assert observed_rewards(Alphabet(("a",), ("r=1", "colour=2"))) is None


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: plan("cycle-5"), "no rewards.*R: ACTION"),
        (lambda: plan("bridge-repair"), "discount of bridge-repair is 1.*0.95"),
        (lambda: plan("tiger", discount=1), "from 0 to 0.999"),
        (lambda: plan(tiger_showing_rewards()), "no discount"),
        (lambda: plan(psrviz.discover("tiger").psr), "knows no rewards"),
        (lambda: plan("paint", psrviz.discover("tiger").psr), "has the action 'listen'"),
        (lambda: plan(None), "Expected a system"),
        (lambda: plan("tiger", 3), "path"),
    ],
)
def test_refusals_say_what_to_give(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


def test_a_psr_that_knows_only_mean_rewards_is_shown_the_nearest(tmp_path):
    exact = tiger_showing_rewards()
    text = exact.to_json().decode()
    for reward in "-100", "-1", "10":
        text = text.replace(f'r={reward}"', f'r={reward}.01"')
    (tmp_path / "means.json").write_text(text)
    earned = plan("tiger", tmp_path / "means.json").returns["given"]
    assert earned == pytest.approx(plan("tiger", exact).returns["given"])
