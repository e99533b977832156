"""The verdict on rewards and the reward-predictive PSR, against exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import psrviz
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.reward_psr import nearest_rewards, reward_predictive
from psrviz.planning.rewards import reward_is_linear, reward_witness
from psrviz.planning.verdict import reward_line, witness_in_words
from psrviz.systems.spans import reachable_basis
from tests.support import independent, models, operators


def spans(T, O, start, rewards):
    """In fractions: the dimension, and that with the rewards as columns too, once and closed."""
    G = list(operators(T, O).values())
    rows, plain = [start], [np.array([Fraction(1)] * len(start), object)]
    once = [np.array(list(map(Fraction, row)), object) for row in rewards.tolist()]
    closed = plain + once
    for _ in start:
        rows = independent(rows + [row @ g for row in rows for g in G])
        plain, closed = (independent(c + [g @ u for u in c for g in G]) for c in (plain, closed))
    return [
        len(independent(np.array(rows) @ np.array(columns).T))
        for columns in (plain, plain + once, closed)
    ]


@pytest.mark.slow
@settings(max_examples=30)
@given(models(degenerate=True), st.integers(0, 99))
def test_the_verdict_the_witness_and_the_extension_on_random_models(model, seed):
    rng = np.random.default_rng(seed)
    rewards = rng.integers(1, 4, model[0].shape[:2])
    system = psrviz.from_arrays(*model, rewards=rewards)
    psr = psrviz.discover(system, repair=True).psr
    dimension, with_rewards, closed = spans(*model, rewards)
    linear = reward_is_linear(system, psr, system.rewards)
    assert linear == (with_rewards == dimension)

    witness = reward_witness(system, psr, system.rewards)
    assert (witness is None) == linear
    if witness:
        weights, histories = list(witness.others.values()), [witness.history, *witness.others]
        predictions = system.matrix(histories, psr.tests)
        expected = system.states_after(histories) @ rewards[witness.action]
        np.testing.assert_allclose(weights @ predictions[1:], predictions[0], atol=1e-7)
        assert [expected[0], weights @ expected[1:]] == pytest.approx(
            [witness.reward, witness.combined]
        )
        assert abs(witness.reward - witness.combined) > 1e-6

    world = BeliefModel.of(system, system.rewards)
    extended = reward_predictive(system, world, psr, reachable_basis(system)).model
    assert extended.size == closed
    walk, state = system.walk(8, rng), extended.start[None]
    for (a, o), belief in zip(walk, system.follow(walk), strict=False):
        np.testing.assert_allclose(extended.rewards @ state[0], rewards @ belief, atol=1e-6)
        state = extended.advance_all(state, np.array([a]), np.array([o]))


def test_load_unloads_psr_gives_half_to_states_that_pay_1_and_0():
    system = psrviz.load("load-unload")
    psr = psrviz.discover(system, repair=True).psr
    outcomes = system.outcomes(psr.tests).T
    nearest = outcomes @ nearest_rewards(reachable_basis(system), outcomes, system.rewards).T
    np.testing.assert_allclose(nearest[[0, 1, 8, 9]], 0.5)
    words = witness_in_words(reward_witness(system, psr, system.rewards), system.alphabet)
    assert words.startswith("Every prediction is the same after [")


@pytest.mark.parametrize(
    ("name", "words"),
    [("tiger", "also determines"), ("paint", "no linear"), ("4x3", "no linear"), ("io-oom", "")],
)
def test_the_line_for_discovery(name, words):
    line = reward_line(psrviz.discover(name))
    assert words in line
    assert bool(line) == bool(words)


def test_a_reward_that_is_a_function_of_the_predictions_but_not_a_linear_one():
    # One of three coins is shown and then tossed. The third is an even mixture of the others.
    T = np.zeros((5, 5))
    T[:3, 3:], T[3, :3], T[4, :3] = [[1, 0], [0, 1], [0.5, 0.5]], [0.25, 0.25, 0.5], [0.5, 0.5, 0]
    system = psrviz.from_arrays(T[None], start=np.eye(5)[3], rewards=np.eye(5)[[2]])
    witness = reward_witness(system, psrviz.discover(system, repair=True).psr, system.rewards)
    assert witness.others == pytest.approx({((0, 0),): 0.5, ((0, 1),): 0.5})
    assert "The same sum" in witness_in_words(witness, system.alphabet)
