"""Markov models of each order: the baseline, and the test of whether actions depend on the past."""

from itertools import islice

import numpy as np

from psrviz.arrays import Ints
from psrviz.data.episodes import Episodes
from psrviz.data.logs.contexts import LONGEST, contexts, numbered
from psrviz.learning.logs.held_out import HeldOut, Score

BACK_OFF = 2
"""Steps imagined in each context, shared out as the model of the order below predicts."""

LEAST_ORDERS = 4


def observation_scores(held_out: HeldOut) -> list[Score]:
    """For n = 0, 1, 2, …: of predicting the observation from the action and the last n steps."""
    log = _joined(held_out)
    return _scores(held_out, log, log.taken, log.seen, len(log.observations))


def action_scores(held_out: HeldOut) -> list[Score]:
    """For n = 0, 1, 2, …: of predicting the action from the last n steps."""
    log = _joined(held_out)
    return _scores(held_out, log, np.zeros_like(log.taken), log.taken, len(log.actions))


def _scores(held_out: HeldOut, log: Episodes, given: Ints, target: Ints, kinds: int) -> list[Score]:
    """Orders go up until two in a row have gained nothing."""
    cut, scores = held_out.training.steps, []
    chances = np.full(held_out.testing.steps, 1 / kinds)
    for order, context in enumerate(islice(contexts(log), LONGEST + 1)):
        condition = context * len(log.actions) + given
        hits, trials = (
            np.bincount(keys[:cut], minlength=keys.max() + 1)[keys[cut:]]
            for keys in map(numbered, (condition * kinds + target, condition))
        )
        chances = (hits + BACK_OFF * chances) / (trials + BACK_OFF)
        scores.append(held_out.score(chances))
        if order >= max(LEAST_ORDERS, int(np.argmin([score.loss for score in scores])) + 2):
            break
    return scores


def _joined(held_out: HeldOut) -> Episodes:
    first, second = held_out.training, held_out.testing
    taken, seen = np.append(first.taken, second.taken), np.append(first.seen, second.seen)
    bounds = np.append(first.bounds, first.steps + second.bounds[1:])
    return Episodes(first.alphabet, taken, seen, bounds)
