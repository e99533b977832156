"""Markov models of each order: the baseline, and the test of whether actions depend on the past.

Counts are smoothed toward the order below, as in Witten and Bell (1991), "The zero-frequency
problem". In the context of the last n steps, an unobserved step counts as a symbol of its own.
"""

from itertools import islice

import numpy as np

from psrviz.arrays import Ints
from psrviz.data.episodes import MISSING
from psrviz.data.logs.contexts import LONGEST, contexts, numbered
from psrviz.learning.logs.held_out import HeldOut
from psrviz.learning.logs.losses import Score

LEAST_ORDERS, ORDERS_PAST_BEST = 4, 2
"""Orders are tried up to LEAST_ORDERS at least, and then until the last ORDERS_PAST_BEST of them
have not lowered the loss."""


def observation_scores(held_out: HeldOut) -> list[Score]:
    """For each order n from 0, the score of a Markov model of the observations.

    It predicts each observation from that step's action and the n steps before it.
    """
    log = held_out.log
    return _scores(held_out, log.action_indices, log.observation_indices, len(log.observations))


def action_scores(held_out: HeldOut) -> list[Score]:
    """For each order n from 0, the score of predicting the action from the last n steps."""
    log = held_out.log
    # The agent does not choose the `reset` that begins an episode. Each model is told which steps
    # those are, so that predicting them does not count as dependence on the past.
    given = (log.begins & log.alphabet.has_reset).astype(log.action_indices.dtype)
    return _scores(held_out, given, log.action_indices, len(log.actions))


def _scores(held_out: HeldOut, given: Ints, target: Ints, n_values: int) -> list[Score]:
    """For each order n, the score of predicting `target` from `given` and the last n steps.

    `target` and `given` have a value for each step, and `target` has `n_values` possible values.
    """
    log, scores = held_out.log, []
    probabilities = [np.full(fold.testing.steps, 1 / n_values) for fold in held_out.folds]
    for order, context in enumerate(islice(contexts(log), LONGEST + 1)):
        condition = numbered(context * (len(log.actions) + 1) + given - MISSING)
        pair = numbered(condition * (n_values + 1) + target - MISSING)
        for fold, estimates in zip(held_out.folds, probabilities, strict=True):
            trained = ~fold.held & log.observed
            hits = np.bincount(pair[trained], minlength=pair.max() + 1)
            trials = np.bincount(condition[trained], minlength=condition.max() + 1)
            # `estimates` still holds the predictions of the order below, which serve as the prior.
            # Witten and Bell weight it by the number of distinct outcomes that followed the
            # condition in training.
            outcomes = np.bincount(condition[trained], 1 / hits[pair[trained]], len(trials))
            weight = outcomes.clip(1)[tested_conditions := condition[fold.tested]]
            estimates[:] = (hits[pair[fold.tested]] + weight * estimates) / (
                trials[tested_conditions] + weight
            )
        scores.append(held_out.score(held_out.bits(probabilities)))
        if order >= max(
            LEAST_ORDERS, int(np.argmin([score.loss for score in scores])) + ORDERS_PAST_BEST
        ):
            break
    return scores
