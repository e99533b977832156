"""Models as people hold them."""

from fractions import Fraction

import gymnasium
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import psrviz
from psrviz import InputError
from psrviz.systems.slider import at_value, slider_of

T = np.array([[[0.9, 0.1], [0.3, 0.7]], [[0.0, 1.0], [0.6, 0.4]]])
O = np.array([[0.8, 0.15, 0.05], [0.0, 0.25, 0.75]])
START = [0.25, 0.75]
S, A, SEEN = ["low wear", "high (worn)"], ["run", "fix"], ["x", "y", "z"]
NAMES = {"states": S, "actions": A, "observations": SEEN}


def frame(matrix, columns=S):
    return pd.DataFrame(matrix, S, columns)


FORMS = {
    "arrays": ((T, [O, O], START), NAMES),
    "one O for every action": ((T, O, START), NAMES),
    "O on arcs": ((T, [[O, O], [O, O]], START), NAMES),
    "single precision": ((T.astype("f4"), O.astype("f4"), START), NAMES),
    "sparse": (
        ([sparse.csr_matrix(T[0]), sparse.coo_array(T[1])], sparse.csc_array(O), START),
        NAMES,
    ),
    "dicts in another order": (
        ({"run": T[0], "fix": T[1]}, {"fix": O, "run": O}, {S[1]: 0.75, S[0]: 0.25}),
        {"states": S, "observations": SEEN},
    ),
    "data frames in another order": (
        (
            {"run": frame(T[0]), "fix": frame(T[1]).iloc[::-1, ::-1]},
            frame(O, SEEN).iloc[::-1],
            pd.Series(START, S).iloc[::-1],
        ),
        {},
    ),
}


@pytest.mark.parametrize(("tables", "names"), FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_model(tables, names):
    model = psrviz.from_arrays(*tables, **names)
    assert [list(x) for x in (model.states, model.actions, model.observations)] == [S, A, SEEN]
    assert model.start.tolist() == START
    for a, o in model.alphabet.steps:
        np.testing.assert_allclose(model.operators[a, o], T[a] * O[:, o], atol=1e-15)
    np.testing.assert_allclose(model.transition_probabilities(1), T[1])
    np.testing.assert_allclose(
        model.emission_probabilities(1).max(axis=0), O if model.tables.on_arcs else O.max(axis=0)
    )


def test_one_action_and_no_observations():
    chain = psrviz.from_arrays(T[0], start=[1, 0], states=S)
    assert (chain.actions, chain.observations) == (("0",), tuple(S))
    assert chain.predict("high (worn), low wear") == pytest.approx(0.03)


def test_states_named_by_row_and_column_make_a_grid():
    model = psrviz.from_arrays(np.eye(3), states=[(0, 0), (np.int64(0), 1), (1, 1)])
    assert model.map == (("(0, 0)", "(0, 1)"), (".", "(1, 1)"))
    assert model.predict([[0, (0, 1)]]) == model.predict("(0, 1)") == pytest.approx(1 / 3)


def test_fractions_are_exact_and_floats_are_not():
    thirds = [[Fraction(1, 3), Fraction(2, 3)], [1, 0]]
    assert psrviz.discover(psrviz.from_arrays(thirds)).dimensions.exact
    assert not psrviz.discover(psrviz.from_arrays(np.array(thirds, float))).dimensions.exact


def test_a_rare_event_in_floats_is_not_called_noise():
    run = psrviz.discover(psrviz.from_arrays([[1 - 1e-12, 1e-12], [0, 1]], np.eye(2), [1, 0]))
    assert (run.dimension, run.complete) == (2, True)


def with_row(row):
    changed = T.copy()
    changed[1, 0] = row
    return changed


@pytest.mark.parametrize(
    ("tables", "more", "message"),
    [
        ((np.ones((3, 2, 3)) / 3,), {}, r"seems to be \[s, a, s'\]"),
        ((T.swapaxes(1, 2), O), {}, "The columns of T sum to 1"),
        ((with_row(0), O), NAMES, "action 'fix' and state 'low wear' .*sums to 0"),
        ((with_row(np.nan), O), NAMES, "action 'fix' and state 'low wear' .*not 'nan'"),
        ((with_row([1.5, -0.5]), O), NAMES, "action 'fix' and state 'low wear' .*not '-0.5'"),
        ((T, [[1, 0], [0, 0]]), {}, "observation probabilities for action '0' and state '1'"),
        ((T, O, [0, 0]), {}, "start probabilities .*sums to 0"),
        ((T, O, {"mid": 1}), NAMES, "unknown state, 'mid'"),
        (({"run": T[0]}, {"fix": O}), {}, "labels of O do not match"),
        (([T[0], sparse.eye(3)],), {}, "differ in shape"),
        ((None,), {}, "T must be an array"),
        (([["a", "b"], ["c", "d"]],), {}, "must hold probabilities, not 'a'"),
        ((T * 1j,), {}, "must hold probabilities"),
        ((T,), {"states": ["a", "a"]}, "'a' is repeated"),
        ((T,), {"states": 2}, "list of names"),
        ((T,), {"rewards": [1, 2, 3]}, "rewards must be"),
        ((T,), {"discount": 2}, "discount must be"),
    ],
)
def test_a_fault_is_refused_with_its_cause(tables, more, message):
    with pytest.raises(InputError, match=message):
        psrviz.from_arrays(*tables, **more)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_an_hmm_scores_as_in_hmmlearn(seed):
    from hmmlearn.hmm import CategoricalHMM  # slow to import

    rng, hmm = np.random.default_rng(seed), CategoricalHMM(3, n_features=4)
    hmm.startprob_, hmm.transmat_ = rng.dirichlet([1] * 3), rng.dirichlet([1] * 3, 3)
    hmm.emissionprob_ = rng.dirichlet([1] * 4, 3)
    symbols, _ = hmm.sample(50, random_state=seed)
    system = psrviz.from_hmm(hmm.startprob_, hmm.transmat_, hmm.emissionprob_)
    assert system.actions == ("tick",)
    episodes = [symbols[:20, 0], symbols[20:, 0]]
    for model in system, psrviz.discover(system).psr:
        assert model.log_likelihood(episodes) == pytest.approx(hmm.score(symbols, [20, 30]))


@pytest.mark.parametrize(
    ("name", "grid"),
    [("FrozenLake-v1", (4, 4)), ("FrozenLake8x8-v1", (8, 8)), ("CliffWalking-v1", (4, 12))],
)
def test_a_gymnasium_model_predicts_what_the_environment_does(name, grid):
    env = gymnasium.make(name)
    model = psrviz.from_gymnasium(env, lambda state: state % grid[1])
    assert (np.shape(model.map), model.exact) == (grid, True)
    env.reset(seed=0)
    seen = []
    for _ in range(600):
        env.reset()
        seen.append(tuple(env.step(action)[0] % grid[1] for action in (0, 1, 2)))
    for outcome in set(seen):
        predicted = model.predict(list(zip((0, 1, 2), outcome, strict=True)))
        assert seen.count(outcome) / 600 == pytest.approx(predicted, abs=0.08)


def test_the_lake_is_gymnasiums_and_the_stopping_rule_fails_on_it():
    ours = psrviz.load("lake")
    theirs = psrviz.from_gymnasium(gymnasium.make("FrozenLake-v1"), lambda state: state % 4)
    for step in ours.alphabet.steps:
        np.testing.assert_allclose(ours.operators[step], theirs.operators[step])
    np.testing.assert_allclose(ours.rewards, theirs.rewards)
    for lake in ours, theirs:
        run = psrviz.discover(lake)
        assert (run.ranks[-1], run.dimension, run.verdict.ending) == (13, 14, "early")


def test_an_environment_with_no_table_is_refused():
    with pytest.raises(InputError, match="no table of transitions"):
        psrviz.from_gymnasium(gymnasium.make("CartPole-v1"))


def test_a_slider_varies_one_probability():
    tiger = psrviz.load("tiger")
    assert (slider_of(tiger).value, slider_of(psrviz.load("cheese"))) == (0.85, None)
    for accuracy, dimension in (0.5, 1), (0.7, 2), (1, 2):
        varied = at_value(tiger, accuracy)
        assert varied.predict("Lhl", "Lhl") == pytest.approx(accuracy**2 + (1 - accuracy) ** 2)
        assert psrviz.discover(varied).dimension == dimension


def test_a_zero_that_rounding_made_negative_loads_with_a_note():
    T, O = np.array([[1, -2e-16], [0.5, 0.5]]), np.array([[0.25, 0.75], [-2e-16, 1]])
    for model in psrviz.from_hmm([1, -1e-17], T, O), psrviz.from_arrays(T, O, [1, -1e-17]):
        assert model.predict([(0, 0)] * 2) == 0.0625
        assert "-2e-16" in model.notes[0]
    with pytest.raises(psrviz.InputError, match=r"-0\.0001"):
        psrviz.from_arrays([[1, -1e-4], [-2e-16, 1]])
