import numpy as np
import pytest

import psrviz
from psrviz.data.sampling import SampleOptions, sample
from psrviz.errors import InputError
from psrviz.learning.logs.by_episode import EpisodeLosses
from psrviz.systems.psr import read_psr
from tests.fits import subject_fit, with_gaps

pytestmark = pytest.mark.slow  # the first use compiles the filter

TIGER = psrviz.load("tiger")


@pytest.mark.parametrize("model", [TIGER, psrviz.discover(TIGER).psr], ids=["POMDP", "PSR"])
def test_each_row_is_what_the_model_predicts(model):
    log = sample(TIGER, SampleOptions(20, 3))
    steps = psrviz.score(model, log)
    expected = np.concatenate([TIGER.predictions(episode) for episode in log])
    assert steps[["p_hear-left", "p_hear-right"]].to_numpy() == pytest.approx(expected)
    assert steps.probability.to_numpy() == pytest.approx(
        expected[np.arange(60), log.observation_indices]
    )
    assert steps.attrs["log_loss"] * 60 == pytest.approx(-TIGER.log_likelihood(log) / np.log(2))
    assert steps.iloc[21, :4].tolist() == [2, 2, *log[1][1]]
    assert steps.iloc[21, -2:].tolist() == pytest.approx(model.state_after(log.sequence(1, 1)))


def test_a_learned_psr_is_scored_through_gaps_as_its_likelihood_is():
    psr = psrviz.learn("tiger", 1000, estimator="inverse").psr
    log = with_gaps(sample(TIGER, SampleOptions(50, 4)), 0.3, actions=0.1)
    for model, tolerance in (TIGER, 1e-9), (psr, 1e-3):
        steps = psrviz.score(model, log)
        assert (steps.bits.isna() == ~log.observed).all()
        assert steps.bits.sum() * np.log(2) == pytest.approx(-model.log_likelihood(log), tolerance)


def test_a_gap_moves_the_state():
    heard = ("listen", "hear-left")
    steps = psrviz.score(TIGER, [[heard, ("listen", None), heard, ("open-left", None), heard]])
    assert steps.probability[[2, 4]].tolist() == pytest.approx([0.745, 0.5])


def test_an_unseen_symbol_is_reported_and_the_rest_is_scored():
    heard = ("listen", "hear-left")
    with pytest.warns(UserWarning, match="no (observation 'roar'|action 'run')") as caught:
        steps = psrviz.score(TIGER, [[heard, ("listen", "roar"), heard, ("run", "hear-left")]])
    assert len(caught) == 2
    assert steps.observation[1] == "roar"
    assert steps.probability.tolist() == pytest.approx([0.5, np.nan, 0.745, np.nan], nan_ok=True)


def test_a_step_that_the_model_rules_out_is_reported():
    with pytest.warns(UserWarning, match="rules out 1 step"):
        steps = psrviz.score(psrviz.load("float-reset"), [[("reset", "0.0"), ("reset", "1.0")]])
    assert steps.probability.tolist() == [0, 1]
    assert steps.bits.tolist() == pytest.approx([19.93, 0], abs=0.01)


def test_an_exact_psr_is_right_on_an_unlikely_history_or_says_that_it_is_not():
    log = [[("listen", "hear-left")] * 25 + [("listen", "hear-right")] * 26]
    psr = psrviz.discover(TIGER).psr
    assert psrviz.score(psr, log).probability.iloc[-1] == pytest.approx(0.5)
    with pytest.warns(UserWarning, match="Rounding|rules out") as caught:
        psrviz.score(read_psr(psr.to_json()), log)
    assert "Rounding has made the PSR unreliable" in str(caught[-1].message)


def test_a_fits_hidden_states_and_its_prediction_vector_tell_the_same_story():
    run = subject_fit()
    steps = psrviz.score(run, run.log)
    beliefs, vectors = (steps.filter(regex=start).to_numpy() for start in ("^state_", r"^q\d"))
    predicted = beliefs[:79] @ run.hidden_system.outcomes(run.psr.tests).T
    assert vectors[1:80] == pytest.approx(predicted, abs=1e-6)
    assert steps.group.iloc[[0, -1]].tolist() == ["a", "b"]


def test_what_is_no_model_is_refused():
    with pytest.raises(InputError):
        psrviz.score(3, "a b")


def test_a_model_that_does_worse_than_guessing_says_so():
    alternating = [[("listen", "hear-left"), ("listen", "hear-right")] * 200]
    with pytest.warns(UserWarning, match="worse than guessing"):
        assert psrviz.score(TIGER, alternating).attrs["log_loss"] > 1
    assert psrviz.score(TIGER, [[("open-left", "hear-left")] * 400]).attrs["notes"] == []


def test_no_episode_stands_out_by_a_loss_too_small_to_matter():
    log = psrviz.read_log([[("listen", "hear-left")] * 50] * 8)
    bits = np.repeat([1e-6] * 7 + [1e-3], 50)
    assert not EpisodeLosses.of(log, bits).is_odd.any()
    assert list(EpisodeLosses.of(log, 1000 * bits).is_odd) == [False] * 7 + [True]
