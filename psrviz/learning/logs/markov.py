"""Markov models of each order: the baseline, and the test of whether actions depend on the past."""

from itertools import islice

import numpy as np

from psrviz.arrays import Ints
from psrviz.data.episodes import Episodes
from psrviz.data.logs.contexts import LONGEST, contexts, numbered
from psrviz.learning.logs.held_out import HeldOut, Score

LEAST_ORDERS = 4


def observation_scores(held_out: HeldOut) -> list[Score]:
    """For n = 0, 1, 2, …: of predicting the observation from the action and the last n steps."""
    log = _joined(held_out)
    return _scores(held_out, log, log.taken, log.seen, len(log.observations))


def action_scores(held_out: HeldOut) -> list[Score]:
    """For n = 0, 1, 2, …: of predicting the action from the last n steps."""
    log = _joined(held_out)
    # That an episode begins with `reset` is no choice of the agent's, so it is given.
    given = (log.begins & log.alphabet.has_reset).astype(log.taken.dtype)
    return _scores(held_out, log, given, log.taken, len(log.actions))


def _scores(held_out: HeldOut, log: Episodes, given: Ints, target: Ints, kinds: int) -> list[Score]:
    """Orders go up until two in a row have gained nothing."""
    cut, scores = held_out.training.steps, []
    chances = np.full(held_out.testing.steps, 1 / kinds)
    for order, context in enumerate(islice(contexts(log), LONGEST + 1)):
        condition = numbered(context * len(log.actions) + given)
        pair = numbered(condition * kinds + target)
        hits = np.bincount(pair[:cut], minlength=pair.max() + 1)
        trials = np.bincount(condition[:cut], minlength=condition.max() + 1)
        # Witten and Bell: the order below counts for one step for each outcome seen here.
        outcomes = np.bincount(condition[:cut], 1 / hits[pair[:cut]], len(trials)).clip(1)
        below = outcomes[condition[cut:]]
        chances = (hits[pair[cut:]] + below * chances) / (trials[condition[cut:]] + below)
        scores.append(held_out.score(chances))
        if order >= max(LEAST_ORDERS, int(np.argmin([score.loss for score in scores])) + 2):
            break
    return scores


def _joined(held_out: HeldOut) -> Episodes:
    first, second = held_out.training, held_out.testing
    taken, seen = np.append(first.taken, second.taken), np.append(first.seen, second.seen)
    bounds = np.append(first.bounds, first.steps + second.bounds[1:])
    return Episodes(first.alphabet, taken, seen, bounds)
