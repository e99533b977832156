"""Running a model's filter over a whole log.

A fitted model uses the clipped filter, in compiled code. Any other model is filtered exactly.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats
from psrviz.data.episodes import MISSING, Episodes
from psrviz.systems.clipping import LEAST_DIVISOR, clipped_probabilities
from psrviz.systems.filtering import after_unclear_step
from psrviz.systems.psr import LearnedPsr, Psr
from psrviz.systems.system import System


class Followed(NamedTuple):
    """The result of running a filter over a log."""

    probabilities: Floats
    """[time]: the probability of each step's observation, or 1 if the step was not observed."""
    states: Floats
    """[time, state]: the state after each of the log's last n steps, where the caller chose n."""


def followed(
    model: System,
    log: Episodes,
    states: int = 0,
    start: Floats | None = None,
    action_shares: Floats | None = None,
) -> Followed:
    """Run the clipped filter of a learned PSR, or of a fitted model with hidden states.

    The states after the last `states` steps are returned with the probabilities. Each episode
    begins in `start`, which by default is the model's.

    The operator of an unobserved step is the sum of its action's operators, over the observations
    that do not end an episode. If the action is missing too, those sums are averaged with the
    weights `action_shares`, which by default are the frequencies of the actions in the log.
    """
    from psrviz.learning.hidden.kernels import clipped_filter

    one_step, operators = np.asarray(model.one_step, float), np.asarray(model.operators, float)
    shares = log.action_shares if action_shares is None else action_shares
    is_nonterminal = np.ones(len(model.observations))
    is_nonterminal[list(model.alphabet.terminal)] = 0

    def summed(table: Floats) -> Floats:
        by_action = np.tensordot(is_nonterminal, table, (0, 1))
        return np.concatenate([by_action, np.tensordot(shares, by_action, 1)[None]])

    initial = model.start if start is None else start
    parts = initial, one_step, operators, summed(one_step), summed(operators)
    last_states = np.empty((min(states, log.steps), model.size))
    arrays = tuple(np.ascontiguousarray(part, float) for part in parts)
    return Followed(
        clipped_filter(
            arrays,
            (log.action_indices, log.observation_indices, log.begins),
            LEAST_DIVISOR,
            last_states,
        ),
        last_states,
    )


def states_before(model: System, log: Episodes, after: Floats) -> Floats:
    """[time, state]: the state before each step, given the state `after` each step."""
    return np.where(log.begins[:, None], model.start, np.roll(after, 1, axis=0))


def exact_states(model: System, log: Episodes) -> Iterator[tuple[Floats, int | None]]:
    """Filter without clipping, and yield a pair for each episode.

    The first item is the state before each step, as [time, state]. The second is the time from
    which rounding errors make a PSR's states unreliable, or None if no such time was found.
    Rounding is checked only up to the episode's first unobserved or impossible step.
    """
    shares = log.action_shares.tolist()
    for index in range(len(log)):
        steps = log.sequence(index)[:-1]
        states, rounded_at = [model.start], None
        if isinstance(model, Psr):
            gap = next((t for t, (_, o) in enumerate(steps) if o == MISSING), len(steps))
            trace = model.trace(steps[:gap])
            states, rounded_at = list(trace.states), trace.rounded_at
        for action, observation in steps[len(states) - 1 :]:
            observations = [] if observation == MISSING else [observation]
            after = model.advance(states[-1], (action, observation)) if observations else None
            if after is None:
                action_or_shares = shares if action == MISSING else action
                after = after_unclear_step(model, states[-1], action_or_shares, observations)
            states.append(after)
        yield np.array(states), rounded_at


def predictions(model: System, log: Episodes, states: Floats) -> Floats:
    """[time, observation]: the probability of each observation, given the step's action.

    `states` has the state before each step. A row is NaN where the action is missing.
    """
    predicted = np.full((log.steps, len(model.observations)), np.nan)
    for action in np.unique(log.action_indices[log.action_indices != MISSING]):
        times = log.action_indices == action
        predicted[times] = states[times] @ model.one_step[action].T
    return (
        clipped_probabilities(predicted) if isinstance(model, LearnedPsr) else predicted.clip(0, 1)
    )
