"""Rewards and probabilities of very different sizes, against exact value iteration."""

import numpy as np
import pytest

import psrviz
from benchmarks.harness import MODELS
from benchmarks.planning import chain
from psrviz.planning.run import plan
from tests.planning import exact

CASES = MODELS.parent / "cases" / "plan"
needs_cases = pytest.mark.skipif(not CASES.is_dir(), reason="the shared cases are not here")


def seeds(quick, swept):
    return [*range(quick), *(pytest.param(s, marks=pytest.mark.sweep) for s in range(quick, swept))]


def assert_is_best(planned, best, tolerance, keys=("belief", "reward_psr")):
    assert planned.upper_bound >= best - tolerance * abs(best)
    assert planned.upper_bound == pytest.approx(best, rel=0.01)
    for key in keys:
        allowed = tolerance * abs(best) + 4 * planned.standard_errors[key]
        assert abs(planned.returns[key] - best) <= allowed


@pytest.mark.parametrize("seed", seeds(20, 300))
def test_two_hidden_states_over_nine_orders_of_magnitude(seed):
    system = exact.wide_two_state_model(seed)
    best = np.max(exact.two_state_vectors(system, 0.7) @ system.start)
    assert_is_best(plan(system, discount=0.7, seed=seed), best, 1e-4)


@pytest.mark.parametrize("seed", seeds(20, 300))
@pytest.mark.parametrize("twins", [False, True])
def test_seen_states_over_twelve_orders_of_magnitude(seed, twins):
    """Twins of each state look alike, which hides from the planner that the model is an MDP."""
    rng = np.random.default_rng(seed)
    size, discount = rng.integers(2, 8), rng.choice([0.5, 0.9, 0.95])
    T, O = exact.wide_distributions(rng, (3, size, size), 12), np.eye(size)
    rewards, start = exact.wide_rewards(rng, (3, size), 12), np.eye(size)[0]
    best = exact.fully_observed_value(T, rewards, start, discount)
    if twins:
        T, O = np.tile(T, (1, 2, 2)) / 2, np.tile(O, (2, 1))
        rewards, start = np.tile(rewards, 2), np.tile(start, 2) / 2
    planned = plan(psrviz.from_arrays(T, O, start, rewards=rewards), discount=discount, seed=seed)
    assert_is_best(planned, best, 1e-6, ["belief"])
    assert planned.standard_errors["belief"] == 0


@pytest.mark.parametrize("penalty", [1e3, 1e15])
def test_a_huge_penalty_on_an_action_that_is_never_taken_changes_nothing(penalty):
    for name in "tiger", "load-unload":
        plain = psrviz.load(name)
        actions = [*range(len(plain.actions)), 0]
        penalised = psrviz.from_arrays(
            [plain.transition_probabilities(a) for a in actions],
            [plain.emission_probabilities(a) for a in actions],
            plain.start,
            rewards=np.vstack([plain.rewards, np.full(plain.size, -penalty)]),
        )
        before, after = (plan(each, discount=0.95) for each in (plain, penalised))
        assert after.reward_is_linear == before.reward_is_linear
        assert after.upper_bound == pytest.approx(before.upper_bound, rel=1e-4)
        for key in "belief", "psr", "reward_psr":
            assert after.returns[key] == pytest.approx(before.returns[key], rel=1e-6)


@needs_cases
@pytest.mark.parametrize(
    ("name", "discount", "best"),
    [
        ("forbidden-action", None, 19.37),
        ("forbidden-action", 0.99, 106.1),
        ("rare-failure", None, 16.20),
        ("lock-20", None, 7.547),
    ],
)
def test_the_cases_that_once_fooled_the_planner(name, discount, best):
    assert_is_best(plan(CASES / f"{name}.pomdp", discount=discount), best, 3e-4)


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_failure_is_counted_when_histories_are_sampled(seed):
    """Failing is independent of all else, so its cost can be worked out apart from the policy."""
    rng, hazard, cost, discount = np.random.default_rng(0), 1e-9, 1e7, 0.9
    T, O = rng.dirichlet([0.5] * 3, (2, 3)), rng.dirichlet([1] * 3, (2, 3))
    rewards = rng.random((2, 3))
    safe = psrviz.from_arrays(T, O, rewards=rewards)
    T = np.pad(T * (1 - hazard), ((0, 0), (0, 1), (0, 1)))
    T[:, :, 3] = [hazard] * 3 + [1]
    O = np.pad(O, ((0, 0), (0, 1), (0, 1)))
    O[:, 3, 3] = 1
    rewards = np.pad(rewards, ((0, 0), (0, 1)), constant_values=-cost)
    risky = psrviz.from_arrays(T, O, [1 / 3] * 3 + [0], rewards=rewards)
    loss = cost * (1 / (1 - discount) - 1 / (1 - discount * (1 - hazard)))
    without, planned = (plan(each, discount=discount, seed=seed) for each in (safe, risky))
    error = planned.standard_errors["belief"]
    assert 1e-5 < error < loss / 20
    assert planned.returns["belief"] == pytest.approx(
        without.returns["belief"] - loss, abs=5 * error
    )


@pytest.mark.parametrize("seed", range(2))
def test_a_lock_that_shows_nothing_is_opened_by_the_bound_and_not_by_luck(seed):
    size, rng = 40, np.random.default_rng(seed)
    T = np.zeros((3, size, size))
    T[:, :, 0] = 1
    for state, key in enumerate(rng.integers(3, size=size)):
        T[key, state] = np.eye(size)[min(state + 1, size - 1)]
    lock = psrviz.from_arrays(T, np.ones((size, 1)), np.eye(size)[0], rewards=np.eye(size)[-1])
    assert_is_best(plan(lock, discount=0.95, seed=seed), 0.95**39 / 0.05, 1e-6)


def test_a_long_chain_is_planned_on_its_psr_and_a_longer_one_on_its_belief_alone():
    def best(length):
        return (0.95 * 0.9 / (1 - 0.95 * 0.1)) ** (length - 1) / 0.05

    assert_is_best(plan(chain(80), discount=0.95), best(80), 1e-8, ["belief", "psr"])
    planned = plan(chain(400), discount=0.95)
    assert_is_best(planned, best(400), 1e-8, ["belief"])
    assert (list(planned.returns), planned.reward_is_linear) == (["belief", "random"], None)
    assert len(planned.notes) == 1
    with pytest.raises(psrviz.InputError, match="too large"):
        planned.agent("psr")
