from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from psrviz.data.logs.reading import read_log
from psrviz.data.sampling import SampleOptions, sample
from psrviz.errors import InputError
from psrviz.learning.evaluation.comparison import compare, in_terms_of
from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.training import Trainer
from psrviz.learning.logs import candidates
from psrviz.learning.logs.fit import FitOptions, fit, fit_snapshots
from psrviz.learning.logs.held_out import HeldOut
from psrviz.learning.logs.markov import observation_scores
from psrviz.systems.catalogue import built_in
from psrviz.systems.psr import load_psr
from psrviz.systems.sequences import Alphabet

slow = pytest.mark.slow
TIGER = built_in("tiger")


def z_ranks(log):
    runs = fit_snapshots(log, FitOptions())
    return next(run for run in runs if not run.iterations[-1].grew).ranks


@pytest.mark.parametrize("symbols", [2, 20])
def test_noise_alone_has_rank_1(symbols):
    logs = (read_log(np.random.default_rng(seed).integers(symbols, size=2000)) for seed in range(8))
    assert {max(z_ranks(log)) for log in logs} == {1}


@pytest.mark.parametrize("lengths", [[100], [3, 40, 1], [5] * 12, [1, 1], [2]])
def test_the_held_out_steps_are_the_rest_of_the_log(lengths):
    log = read_log([[f"{i}-{t}" for t in range(n)] for i, n in enumerate(lengths)])
    parts = HeldOut.of(log, np.random.default_rng(0))
    assert sorted([*parts.training.seen, *parts.testing.seen[parts.scored]]) == sorted(log.seen)
    assert 0 < parts.steps <= max(1, 0.25 * log.steps)


def test_a_markov_model_of_the_right_order_reaches_the_entropy():
    """Each symbol repeats the one two steps back, nine times in ten."""
    flips = np.random.default_rng(0).random((10_000, 2)) < 0.1
    log = read_log((flips.cumsum(axis=0) % 2).ravel())
    scores = observation_scores(HeldOut.of(log, np.random.default_rng(0)))
    assert [score.loss for score in scores[:3]] == pytest.approx([1, 1, 0.469], abs=0.05)


@pytest.mark.parametrize(
    "bad", [{"rank": 0}, {"rank": 1.5}, {"rank": 129}, {"seed": -1}, {"reset": "maybe"}]
)
def test_bad_options_are_refused(bad):
    with pytest.raises(InputError):
        fit("geyser", **bad)


def test_one_step_is_too_few():
    with pytest.raises(InputError, match="at least 2 steps"):
        fit(["a"])


def test_a_log_is_matched_to_a_model_by_name():
    log = in_terms_of(TIGER, read_log([("open-right", "hear-right"), ("listen", "hear-right")]))
    assert log.sequence(0) == ((2, 1), (0, 1))
    with pytest.raises(InputError, match="no observation 'roar'"):
        in_terms_of(TIGER, read_log([("listen", "roar")]))


@slow
@pytest.mark.parametrize(("domain", "dimension"), [("tiger", 2), ("shuttle", 7)])
def test_one_walk_gives_a_psr_near_the_truth(domain, dimension, tmp_path):
    system = built_in(domain)
    run = fit(log := sample(system, SampleOptions(10_000)))
    assert max(run.ranks) <= dimension <= run.psr.size <= dimension + 2
    assert run.log_loss < min(score.loss for score in run.markov)
    run.psr.save(tmp_path / "psr.json")
    found = compare(system, load_psr(tmp_path / "psr.json"), log, 0)
    assert found == compare(system, run.psr, log, 0)
    assert found.psr_loss - found.model_loss < 0.005
    assert "depend on the past" not in run.message


@slow
def test_episodes_give_the_start_and_one_walk_the_stationary_state():
    system = built_in("float-reset")
    episodic = fit(sample(system, SampleOptions(6, 2000)))
    assert episodic.reset
    assert episodic.psr.predict("reset 1") == pytest.approx(1, abs=0.02)
    walk = sample(system, SampleOptions(5000))
    share = walk.seen[walk.taken == system.actions.index("reset")].mean()
    assert fit(walk).psr.predict("reset 1") == pytest.approx(share, abs=0.03)


@slow
def test_actions_that_react_are_reported_and_do_no_harm():
    log = sample(TIGER, SampleOptions(8000), np.array([[0.8, 0.1, 0.1], [0.4, 0.1, 0.5]]))
    run = fit(log)
    assert "depend on the past" in run.message
    assert compare(TIGER, run.psr, log, 0).error < 2e-3


@slow
def test_what_the_log_cannot_tell_is_said():
    log = read_log([("go", o) for o in "ab" * 100 + "c"])
    run = fit(replace(log, alphabet=Alphabet(("go", "stay"), log.observations)))
    for words in "Never tried: 'stay'", "held-out part: 'c'", "too short", "Markov", "lower bound":
        assert words in run.message
    assert np.isfinite([run.log_loss, *run.baselines.values()]).all()


@slow
def test_a_fit_that_runs_out_of_passes_says_so(monkeypatch):
    log = sample(built_in("network"), SampleOptions(3000))
    monkeypatch.setattr(candidates, "passes", lambda *_: 2)
    assert "not converged" in fit(log, rank=6).message


@slow
def test_a_rank_can_be_asked_for_and_a_seed_fixes_the_fit():
    first, again = (fit("geyser", rank=5, seed=3) for _ in range(2))
    assert first.psr.size == 5
    assert first.psr.to_json() == again.psr.to_json()


@slow
@pytest.mark.parametrize("source", [["a", "a"], ["a", "b"], ["a"] * 500, [["a"], ["b"]] * 30])
def test_the_smallest_logs(source):
    run = fit(source)
    assert run.psr.size == 1
    assert 0 <= run.log_loss < 20


@slow
def test_a_fit_that_is_stopped_has_the_best_psr_so_far():
    *_, run = islice(fit_snapshots(read_log("geyser"), FitOptions()), 7)
    assert (run.psr, run.interrupted().psr.size) == (None, 2)
    assert "best PSR so far" in run.interrupted().message


def paid_for_the_state_left(steps):
    """Two states, each with its own reward, and a noisy sight of the state entered."""
    rng = np.random.default_rng(0)
    actions = rng.integers(2, size=steps)
    states = np.append(0, np.cumsum(rng.random(steps) < np.where(actions, 0.7, 0.2)) % 2)
    seen = states[1:] ^ (rng.random(steps) < 0.2)
    columns = {"action": actions, "observation": seen, "pay": 5 * states[:-1] - actions}
    return read_log(pd.DataFrame(columns), reward="pay")


@slow
def test_a_reward_from_the_state_left_needs_no_more_states():
    log = paid_for_the_state_left(4000)
    run = fit(log)
    assert run.psr.size == 2
    np.testing.assert_allclose(run.psr.next_step(run.psr.start[None]).sum(axis=-1), 1)
    assert not any(
        each.hidden.rewards is not None
        for each in fit(replace(log.span(0, 200), has_reward_column=False)).candidates
        if each.hidden
    )


@pytest.mark.parametrize("tables", [1, 2])
def test_the_counts_with_rewards_apart_are_the_likelihoods_gradient(tables):
    rng, log = np.random.default_rng(0), paid_for_the_state_left(60)
    shapes = (3,), (2, 3, 3), (tables, 3, 2), (2, 3, 4)
    model = HiddenModel.of([rng.random(shape) for shape in shapes])
    trainer, here = Trainer(log), model.probabilities()
    likelihood, counts = trainer.expected(here)
    assert likelihood == pytest.approx(model.system(log.alphabet).log_likelihood(log))
    for i, table in enumerate(here):
        change = 1e-6 * rng.normal(size=table.shape)
        moved = trainer.expected([*here[:i], table * (1 + change), *here[i + 1 :]])[0]
        assert moved - likelihood == pytest.approx(np.vdot(counts[i], change), rel=1e-3)


@slow
def test_the_message_says_which_histories_z_has_and_why_the_ranks_differ():
    log = sample(TIGER, SampleOptions(5, 200))
    assert "are the starts of episodes. The option reset" in fit(log).message
    run = fit(log, reset="no")
    assert "are any suffix, unless the option reset" in run.message
    assert "has a held-out log-loss of" in run.message
    larger = replace(run, psr=run.by_rank[3].psr)
    assert "The PSR has rank 3 since" in larger.message
