"""The planner against reference returns, and its judging against plain simulation."""

import numpy as np
import pandas as pd
import pytest

import psrviz
from benchmarks.planning import REFERENCES
from psrviz import InputError
from psrviz.data.logs.reading import read_log
from psrviz.data.sampling import SampleOptions, sample
from psrviz.learning.logs.fit import fit
from psrviz.planning.evaluation import estimates
from psrviz.planning.model import Model
from psrviz.planning.observed import observed_rewards, with_rewards_observed
from psrviz.planning.run import plan
from psrviz.planning.value_iteration import improving_policies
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
    system, rng, runs = psrviz.load("4x3"), np.random.default_rng(0), 20_000
    world = Model.of(system, system.rewards)
    *_, policy = improving_policies(world, 0.95, 0)
    *_, judged = estimates(world, policy, 0.95, 0)
    hidden = rng.choice(system.size, runs, p=system.start)
    beliefs, totals = np.tile(system.start, (runs, 1)), np.zeros(runs)
    for time in range(150):
        actions = policy.act(beliefs)
        totals += 0.95**time * system.rewards[actions, hidden]
        joint = world.operators[actions, :, hidden].reshape(runs, -1).cumsum(axis=1)
        seen, hidden = np.divmod((joint < rng.random((runs, 1))).sum(axis=1), system.size)
        beliefs = world.advance(beliefs, actions, seen)
    assert judged.standard_error > 0
    error = np.hypot(totals.std() / runs**0.5, judged.standard_error)
    assert abs(totals.mean() - judged.value) < 4 * error


@pytest.mark.slow
def test_a_saved_exact_psr_plans_as_the_exact_one_in_any_order_of_names(tmp_path):
    tiger = psrviz.load("tiger")
    alphabet = Alphabet(tiger.actions[::-1], tiger.observations[::-1])
    operators = Model.of(tiger, tiger.rewards).operators[::-1, ::-1]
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
    advanced = policy.model.advance(states[:-1], *np.transpose(walk))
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


@pytest.mark.slow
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
