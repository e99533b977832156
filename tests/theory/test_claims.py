"""Each claim of Singh, James and Rudary (2004), in a form that would fail if it were false."""

from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings

import psrviz
from psrviz import InputError
from psrviz.discovery.core import Core
from psrviz.systems.catalogue import EXAMPLES
from psrviz.theory import dynamics, oom
from psrviz.theory.basis import in_another_basis, negative_trace
from psrviz.theory.markov import counterexample, is_exact, markov_models
from psrviz.theory.nonlinear import CompactRegister, TwoTestFloatReset
from tests.support import models

RANK = np.linalg.matrix_rank


@cache
def solved(name):
    run = psrviz.discover(psrviz.load(name), repair=True)
    return run.system, run.psr


def walk(system, length, seed=0):
    return system.walk(length, np.random.default_rng(seed))


@pytest.mark.parametrize("name", ["tiger", "float-reset", "probability-clock", "cycle-5"])
def test_d_has_its_sums_and_its_rank_levels_off(name):
    system, psr = solved(name)
    histories, tests = dynamics.sequences(system, 2)
    assert histories[0] == ()
    assert tests == sorted(tests, key=lambda test: (len(test), test))
    for test in tests:
        same = system.matrix(histories, dynamics.same_actions(system.alphabet, test))
        longer = system.matrix(histories, dynamics.continuations(system.alphabet, test, 0))
        np.testing.assert_allclose(same.sum(axis=1), 1)
        np.testing.assert_allclose(longer.sum(axis=1), system.matrix(histories, [test])[:, 0])
    found = dynamics.ranks_by_length(system, psr.size)
    assert found[:3] == [RANK(system.matrix(*dynamics.sequences(system, n))) for n in (1, 2, 3)]
    assert found[-2:] == [psr.size] * 2


@pytest.mark.parametrize("name", EXAMPLES)
def test_d_is_b_u_and_the_core_histories_beliefs_are_independent(name):
    system, psr = solved(name)
    assert RANK(system.states_after(psr.histories)) == psr.size <= system.size
    for history, test in product(psr.histories, psr.tests):
        joint, alone = system.matrix([()], [history + test, history])[0]
        assert system.matrix([history], [test])[0, 0] == pytest.approx(joint / alone)


def test_three_of_paints_states_have_one_future():
    system, _ = solved("paint")
    U = system.outcomes(dynamics.sequences(system, 3)[1]).T
    np.testing.assert_allclose(U[:3], [U[0]] * 3)
    assert RANK(U) == 2


@pytest.mark.parametrize(("name", "order"), [("float-reset", 3), ("tiger", 1), ("cycle-5", 4)])
def test_a_markov_models_rank_is_within_the_bound(name, order):
    for model in markov_models(solved(name)[0], order):
        tests = dynamics.sequences(model.system, model.order + 1)[1]
        D = model.system.outcomes(tests).T
        assert RANK(D, rtol=1e-9) == model.rows().shape[1] <= model.bound
        assert len(np.unique(D.round(9), axis=0)) == len(np.unique(model.rows().round(8), axis=0))


@pytest.mark.slow
def test_no_markov_order_is_exact_on_float_reset_but_one_is_on_the_cycle():
    def errors(name, order):
        system, _ = solved(name)
        steps = walk(system, 5000)
        truth = system.next_step(np.array(list(system.follow(steps))))
        return [model.error(truth, steps) for model in markov_models(system, order)]

    floating = errors("float-reset", 6)
    assert 1e-7 < floating[-1] < floating[0] / 100
    assert [error < 1e-20 for error in errors("cycle-5", 4)] == [False] * 4 + [True]
    system, _ = solved("float-reset")
    for n in range(1, 60):  # two histories with the same last n steps
        assert system.predict("reset 1", "float 0 " * n) > system.predict(
            "reset 1", "float 0 " * (n + 2)
        )


@settings(max_examples=25)
@given(models())
@pytest.mark.slow
def test_an_order_is_exact_just_when_no_two_histories_with_one_ending_disagree(model):
    system = psrviz.from_arrays(*model)
    core = psrviz.discover(system, repair=True).psr.histories
    histories = dynamics.sequences(system, 4)[0]
    next_steps = system.next_step(system.states_after(histories))
    for markov in markov_models(system, 1):
        by_ending = {}
        for history, prediction in zip(histories, next_steps, strict=True):
            if len(history) >= markov.order:
                by_ending.setdefault(history[len(history) - markov.order :], []).append(prediction)
        exact = all(np.ptp(group, axis=0).max() < 1e-12 for group in by_ending.values())
        found = counterexample(system, core, markov)
        assert is_exact(system, core, markov) == exact == (found.gap < 1e-12)
        truth = system.matrix(found.histories, [(found.step,)])[:, 0]
        assert truth == pytest.approx(found.probabilities)


def test_no_short_window_is_exact_on_a_long_lock_that_no_walk_opens():
    system, psr = solved("lock-40")
    assert not any(is_exact(system, psr.histories, model) for model in markov_models(system, 3))


def test_the_rank_of_a_long_cycle_is_followed_to_its_dimension():
    assert dynamics.ranks_by_length(psrviz.load("cycle-50"), 50)[-1] == 50


@pytest.mark.slow
def test_a_first_order_model_is_the_mean_over_a_long_walk():
    system, _ = solved("float-reset")
    steps, model = walk(system, 20_000), markov_models(system, 1)[1]
    after_float = [b[1] for a, b in pairwise(steps) if a == (0, 0) and b[0] == 1]
    assert model.probabilities[model.contexts.index(((0, 0),)), 1, 1] == pytest.approx(
        np.mean(after_float), abs=0.025
    )


@pytest.mark.parametrize("name", ["float-reset", "shuttle", "probability-clock"])
def test_a_psr_regenerates_d_and_needs_every_core_test(name):
    system, psr = solved(name)
    lines = dynamics.sequences(system, 2)
    np.testing.assert_allclose(psr.matrix(*lines), system.matrix(*lines), atol=1e-10)
    block = psr.histories, psr.tests
    for j in range(psr.size):
        smaller = Core(system, psr.tests[:j] + psr.tests[j + 1 :], psr.histories).psr()
        assert np.abs(smaller.matrix(*block) - system.matrix(*block)).max() > 1e-5


def test_the_clock_turns_for_ever_and_has_no_positive_basis():
    _, psr = solved("probability-clock")
    reference = [0.5477, 0.3986, 0.3079, 0.3695, 0.7313, 0.7916, 0.5992, 0.4357]
    assert [psr.predict("a", "a " * n) for n in range(8)] == pytest.approx(reference, abs=5e-5)
    orbit = np.array(list(psr.follow(((0, 0),) * 2000)))
    assert (psr.size, len(np.unique(orbit.round(8), axis=0))) == (3, 2001)
    assert negative_trace(psr) == ((0, 0), 3, pytest.approx((1 + 2 * np.cos(3)) / 8))
    assert all(in_another_basis(psr.operators[0, 0], seed).min() < 0 for seed in range(200))
    assert negative_trace(solved("network")[1]) is None


@pytest.mark.parametrize("k", [0, 1, 2, 3, 5])
@pytest.mark.slow
def test_compact_models_agree_with_linear_ones_on_any_test(k):
    system, psr = solved(f"rotate-register-{k}" if k else "float-reset")
    model = CompactRegister(k) if k else TwoTestFloatReset()
    assert (psr.size, len(model.start)) == ((2**k, k + 1) if k else (5, 2))
    history = walk(system, 40) + ((0, 0),) * 250 * (not k)
    states, rng = model.follow(history), np.random.default_rng(k)
    for t, state in enumerate(states):
        tests = [system.walk(5, rng, history[:t]), walk(system, 3, t)]
        truth = system.matrix([history[:t]], tests)[0]
        fresh = state.copy()  # the state is these numbers and nothing else
        assert [model.predict(fresh, test) for test in tests] == pytest.approx(truth, abs=1e-12)


def test_a_compact_models_state_is_its_own_predictions():
    system, _ = solved("rotate-register-3")
    history = walk(system, 25)
    for t, state in enumerate(CompactRegister(3).follow(history)):
        for i in range(3):
            turns = [(*before, (0, 1)) for before in product([(0, 0), (0, 1)], repeat=i)]
            assert state[i] == system.matrix([history[:t]], turns).sum()


@pytest.mark.parametrize(
    ("name", "action"), [("probability-clock", 0), ("cycle-50", 0), ("network", 0), ("shuttle", 2)]
)
@pytest.mark.slow
def test_a_psr_becomes_an_oom_and_back(name, action):
    system = oom.uncontrolled(psrviz.load(name), action)
    psr = psrviz.discover(system, repair=True).psr
    made = oom.to_oom(psr)
    back = psrviz.discover(made.system, repair=True).psr
    assert back.size == made.system.size == psr.size
    steps = walk(system, 12)
    histories, tests = [steps[:t] for t in range(13)], dynamics.sequences(system, 2)[1]
    unions = np.transpose([system.matrix(histories, union).sum(axis=1) for union in made.unions])
    np.testing.assert_allclose(made.system.states_after(histories), unions, atol=1e-7)
    np.testing.assert_allclose(unions.sum(axis=1), 1)
    for model in made.system, back:
        np.testing.assert_allclose(
            model.matrix(histories, tests), system.matrix(histories, tests), atol=1e-7
        )


def test_no_action_sequence_gives_io_oom_an_io_oom():
    system, psr = solved("io-oom")
    histories = [system.alphabet.parse(f"a o{i}") for i in (1, 2, 3)]
    next_steps = system.matrix(histories, [(step,) for step in system.alphabet.steps])
    assert psr.size == 4
    for actions in (each for length in range(1, 5) for each in product((0, 1), repeat=length)):
        words = oom.outcomes_of(psr, actions)
        assert dynamics.rank(system, psr.histories, words) == 3
        assert oom.interpretable(psr, words) is None
        alike = oom.indistinguishable(system.matrix(histories, words), next_steps)[:2]
        assert alike == ((1, 2), (0, 2))[actions[0]]  # s2 and s3 under a; s1 and s3 under b


def test_tiger_has_an_io_oom_on_listening_but_not_on_opening():
    system, psr = solved("tiger")
    lines = dynamics.sequences(system, 2)
    np.testing.assert_allclose(
        oom.interpretable(psr, oom.outcomes_of(psr, [0])).system.matrix(*lines),
        system.matrix(*lines),
    )
    assert oom.interpretable(psr, oom.outcomes_of(psr, [1])) is None


def test_sizes_that_would_not_fit_are_refused_with_the_limit():
    system, psr = solved("bridge-repair")
    for attempt in (
        lambda: dynamics.sequences(system, 3),
        lambda: markov_models(system, 2),
        lambda: oom.outcomes_of(psr, [2] * 9),
    ):
        with pytest.raises(InputError, match="limit"):
            attempt()
