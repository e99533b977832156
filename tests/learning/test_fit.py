import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from psrviz.data.logs.reading import read_log
from psrviz.data.sampling import SampleOptions, sample
from psrviz.errors import InputError
from psrviz.learning.evaluation.comparison import compare, in_terms_of
from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.training import Trainer
from psrviz.learning.logs import finishing
from psrviz.learning.logs.fit import FitOptions, fit, fit_snapshots
from psrviz.systems.catalogue import built_in
from psrviz.systems.psr import load_psr, read_psr
from psrviz.systems.sequences import Alphabet
from tests.fits import geyser, geyser_snapshots, subject_fit, with_gaps

slow = pytest.mark.slow
TIGER = built_in("tiger")


def z_ranks(log):
    runs = fit_snapshots(log, FitOptions())
    return next(run for run in runs if not run.iterations[-1].grew).ranks


@pytest.mark.parametrize("symbols", [2, 20])
def test_noise_alone_has_rank_1(symbols):
    logs = (read_log(np.random.default_rng(seed).integers(symbols, size=2000)) for seed in range(8))
    assert {max(z_ranks(log)) for log in logs} == {1}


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
    episodic = fit(sample(system, SampleOptions(6, 1000)))
    assert episodic.reset
    assert episodic.psr.predict("reset 1") == pytest.approx(1, abs=0.02)
    walk = sample(system, SampleOptions(5100))
    share = walk.observation_indices[walk.action_indices == system.actions.index("reset")].mean()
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
    log = sample(built_in("network"), SampleOptions(5500))
    monkeypatch.setattr(finishing, "affordable_passes", lambda *_: 2)
    assert "not converged" in fit(log, rank=6).message


@slow
def test_a_rank_can_be_asked_for_and_a_seed_fixes_the_fit():
    first, again = (fit("geyser", rank=5, seed=3) for _ in range(2))
    assert first.psr.size == 5
    assert first.rank_range[0] == 2
    assert first.psr.to_json() == again.psr.to_json()


@slow
@pytest.mark.parametrize(
    "source",
    [
        ["a", "a"],
        ["a", "b"],
        ["a"] * 500,
        [["a"], ["b"]] * 30,
        ["a", None, "b"],
        [[None, "a", "a"]] * 60,
    ],
)
def test_the_smallest_logs(source):
    run = fit(source)
    assert run.psr.size == 1
    assert 0 <= run.log_loss < 20


@slow
def test_a_fit_that_is_stopped_has_the_best_psr_so_far():
    run = geyser_snapshots()[6]
    assert (run.psr, run.interrupted().psr.size) == (None, 2)
    assert "best PSR so far" in run.interrupted().message
    assert json.loads(run.interrupted().saved_psr())["stopped"]
    assert read_psr(run.interrupted().saved_psr()).size == 2
    assert geyser().saved_psr() == geyser().psr.to_json()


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
    log = paid_for_the_state_left(5100)
    run = fit(log)
    assert run.psr.size == 2
    np.testing.assert_allclose(run.psr.next_step(run.psr.start[None]).sum(axis=-1), 1)
    assert run.hidden.rewards is not None


@pytest.mark.parametrize("gaps", [0, 0.3])
@pytest.mark.parametrize("tables", [1, 2])
def test_the_counts_with_rewards_apart_are_the_likelihoods_gradient(tables, gaps):
    rng, log = np.random.default_rng(0), with_gaps(paid_for_the_state_left(60), gaps, gaps / 3)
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
    run = fit(sample(TIGER, SampleOptions(5, 1100)), reset="no")
    assert "are any suffix, unless the option reset" in run.message
    assert "are the starts of episodes. The option reset" in replace(run, reset=True).message
    assert "The PSR has rank 3 since" in replace(run, psr=run.by_rank[3].psr).message


@slow
def test_missing_observations_cost_little_where_dropping_them_misleads():
    system = built_in("network")
    log = with_gaps(sample(system, SampleOptions(15_000)), 0.3)
    dropped = replace(
        log,
        action_indices=log.action_indices[log.observed],
        observation_indices=log.observation_indices[log.observed],
        bounds=np.array([0, log.observed.sum()]),
    )
    run = fit(log)
    kept_error, dropped_error = (compare(system, r.psr, log, 0).error for r in (run, fit(dropped)))
    assert kept_error < dropped_error / 3
    assert "is missing depends" not in run.message


@slow
def test_the_geyser_scores_as_in_five_blocks_each_left_out_in_turn():
    run = geyser()
    assert run.chosen.score.steps == 299
    found = run.baselines["markov-1"], run.baselines["markov-2"], run.log_loss
    assert found == pytest.approx((0.665, 0.630, 0.636), abs=0.005)
    assert run.markov[1].difference(run.chosen.score) == pytest.approx((0.03, 0.02), abs=0.006)
    assert (run.psr.size, run.rank_range[0], run.memory.needed) == (2, 2, 2)
    assert run.memory.whole.loss == pytest.approx(run.log_loss)
    assert run.memory.by_length[0].loss == pytest.approx(run.baselines["markov-0"], abs=0.01)


@slow
def test_a_subject_who_stays_after_a_win_is_recovered_and_the_odd_one_stands_out():
    run = subject_fit()
    # Nine subjects repeat a choice that won nine times in ten, and the tenth chooses at random.
    assert run.psr.predict("win left", "start left win left") == pytest.approx(0.88, abs=0.07)
    assert {action for test in run.psr.core_tests for action, _ in test} <= {"win", "loss"}
    losses = run.by_episode
    assert [run.log.label(i) for i in losses.episodes[losses.is_odd]] == ["s9"]
    assert losses.bits.sum() / losses.steps.sum() == pytest.approx(run.log_loss)
    assert losses.groups["b"].loss == pytest.approx(losses.bits[5:].sum() / losses.steps[5:].sum())


def regimes(first, second):
    rng = np.random.default_rng(0)
    return [*rng.choice(["ok", "warn"], first), *rng.choice(["c", "d"], second)]


@slow
@pytest.mark.parametrize("steps", [600, 8000])
def test_symbols_that_come_late_are_learned_and_do_not_inflate_the_rank(steps):
    run = fit(regimes(steps * 4 // 5, steps // 5))
    assert run.psr.size == 2
    assert run.psr.predict("c", "ok c d") == pytest.approx(0.5, abs=0.1)


@slow
@pytest.mark.parametrize("steps", [600, 8000])
def test_a_failure_at_the_very_end_is_learned(steps):
    run = fit([*regimes(steps, 0), *["failed"] * 30])
    assert run.psr.size == 2
    assert run.psr.predict("failed", "ok failed") > 0.9


@pytest.mark.sweep
@pytest.mark.parametrize("domain", ["tiger", "network", "shuttle"])
def test_another_seed_gives_a_rank_in_the_stated_range(domain):
    log = sample(built_in(domain), SampleOptions(100, 15))
    runs = [fit(log, seed=seed) for seed in range(4)]
    assert all(a.rank_range[0] <= b.psr.size <= a.rank_range[1] for a in runs for b in runs)
