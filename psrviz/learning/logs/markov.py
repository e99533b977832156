"""Markov models of each order: the baseline, and the test of whether actions depend on the past.

Counts are smoothed toward the order below, as in Witten and Bell (1991), "The zero-frequency
problem". A step that was not observed counts as a symbol of its own in the steps remembered.
"""

from itertools import islice

import numpy as np

from psrviz.arrays import Ints
from psrviz.data.episodes import MISSING
from psrviz.data.logs.contexts import LONGEST, contexts, numbered
from psrviz.learning.logs.held_out import HeldOut
from psrviz.learning.logs.losses import Score

LEAST_ORDERS = 4
"""Orders are tried up to this one at least, and then until two in a row have gained nothing."""


def observation_scores(held_out: HeldOut) -> list[Score]:
    """For each order n from 0, the score of predicting the observation from the last n steps."""
    log = held_out.log
    return _scores(held_out, log.action_indices, log.observation_indices, len(log.observations))


def action_scores(held_out: HeldOut) -> list[Score]:
    """For each order n from 0, the score of predicting the action from the last n steps."""
    log = held_out.log
    # That an episode begins with `reset` is no choice of the agent's, so it is given.
    given = (log.begins & log.alphabet.has_reset).astype(log.action_indices.dtype)
    return _scores(held_out, given, log.action_indices, len(log.actions))


def _scores(held_out: HeldOut, given: Ints, target: Ints, kinds: int) -> list[Score]:
    """The scores of predicting `target`, which has so many kinds, from the past and `given`."""
    log, scores = held_out.log, []
    probabilities = [np.full(fold.testing.steps, 1 / kinds) for fold in held_out.folds]
    for order, context in enumerate(islice(contexts(log), LONGEST + 1)):
        condition = numbered(context * (len(log.actions) + 1) + given - MISSING)
        pair = numbered(condition * (kinds + 1) + target - MISSING)
        for fold, known in zip(held_out.folds, probabilities, strict=True):
            trained = ~fold.held & log.observed
            hits = np.bincount(pair[trained], minlength=pair.max() + 1)
            trials = np.bincount(condition[trained], minlength=condition.max() + 1)
            # The order below counts for one step for each distinct outcome of this condition.
            outcomes = np.bincount(condition[trained], 1 / hits[pair[trained]], len(trials))
            weight = outcomes.clip(1)[asked := condition[fold.tested]]
            known[:] = (hits[pair[fold.tested]] + weight * known) / (trials[asked] + weight)
        scores.append(held_out.score(held_out.bits(probabilities)))
        if order >= max(LEAST_ORDERS, int(np.argmin([score.loss for score in scores])) + 2):
            break
    return scores
