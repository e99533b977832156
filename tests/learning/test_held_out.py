"""Splitting a log, standard errors, and the tests behind the cautions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from psrviz.data.episodes import MISSING
from psrviz.data.logs.reading import read_log
from psrviz.learning.logs import cautions, held_out
from psrviz.learning.logs.held_out import HeldOut
from psrviz.learning.logs.losses import Score, units_of
from psrviz.learning.logs.markov import observation_scores
from tests.fits import with_gaps


def split(log, seed=0):
    return HeldOut.of(log, np.random.default_rng(seed))


def numbered_log(lengths):
    """Each step has a symbol of its own."""
    return read_log([[f"{i}-{t}" for t in range(n)] for i, n in enumerate(lengths)])


@pytest.mark.parametrize("lengths", [[700], [3, 40, 1], [5] * 12, [300] + [2] * 12, [1, 1], [2]])
def test_a_short_log_has_every_step_held_out_once_whatever_the_seed(lengths):
    log = numbered_log(lengths)
    parts = split(log)
    assert (np.sum([fold.held for fold in parts.folds], axis=0) == 1).all()
    for fold, other in zip(parts.folds, split(log, 1).folds, strict=True):
        assert sorted(
            [*fold.training.observation_indices, *log.observation_indices[fold.held]]
        ) == sorted(log.observation_indices)
        assert (fold.held == other.held).all()
        assert fold.held.sum() <= max(1, 0.26 * log.steps)


@pytest.mark.parametrize("lengths", [[100], [3, 40, 1], [5] * 12])
def test_a_long_log_has_a_fifth_held_out(lengths, monkeypatch):
    monkeypatch.setattr(held_out, "CROSS_VALIDATED_STEPS", 10)
    log = numbered_log(lengths)
    (fold,) = split(log).folds
    assert sorted(
        [*fold.training.observation_indices, *log.observation_indices[fold.held]]
    ) == sorted(log.observation_indices)
    assert fold.held.mean() == pytest.approx(0.2, abs=0.05)


def test_the_search_of_a_very_long_log_meets_a_symbol_that_comes_late():
    log = read_log(np.append(np.random.default_rng(0).integers(2, size=300_000), [2] * 50))
    (fold,) = split(log).folds
    assert (fold.training.observation_indices[:20_000] == 2).sum() == 50
    assert fold.held.mean() == pytest.approx(0.2, abs=0.01)


def test_a_markov_model_of_the_right_order_reaches_the_entropy():
    """Each symbol repeats the one two steps back, nine times in ten."""
    flips = np.random.default_rng(0).random((10_000, 2)) < 0.1
    scores = observation_scores(split(read_log((flips.cumsum(axis=0) % 2).ravel())))
    assert [score.loss for score in scores[:3]] == pytest.approx([1, 1, 0.469], abs=0.05)


def test_the_standard_error_is_the_spread_of_the_loss_even_if_subjects_differ():
    rng, episode = np.random.default_rng(0), np.repeat(np.arange(20), np.arange(20, 120, 5))
    draws = (rng.normal(1, 0.3, 20)[episode] + rng.normal(size=len(episode)) for _ in range(600))
    scores = [Score.of(bits, units_of(episode)) for bits in draws]
    stated = np.sqrt(np.mean([score.standard_error**2 for score in scores]))
    assert stated == pytest.approx(np.std([score.loss for score in scores]), rel=0.1)


def test_gaps_that_depend_on_the_past_are_reported_and_random_ones_are_not():
    rng = np.random.default_rng(0)
    logs = [read_log(rng.integers(3, size=1500)) for _ in range(30)]
    assert not any(list(cautions.on_gaps(with_gaps(log, 0.2))) for log in logs)
    log = logs[0]
    skipped = rng.random(log.steps) < np.where(np.roll(log.observation_indices, 1) == 2, 0.4, 0.1)
    (note,) = cautions.on_gaps(
        replace(log, observation_indices=np.where(skipped, MISSING, log.observation_indices))
    )
    assert "missing after '2'" in note


def test_an_action_that_never_followed_an_observation_is_reported_for_planning():
    cues = np.random.default_rng(0).choice(["L", "R"], 200)
    frame = pd.DataFrame({"action": np.roll(cues, 1), "observation": cues, "pay": 1})
    (note,) = cautions.on_untried_actions(read_log(frame, reward="pay"))
    assert "'R' was never tried after 'L/r=1'" in note
