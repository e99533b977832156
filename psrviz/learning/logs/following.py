"""Following a model along a whole log: a fitted one in compiled code, and any other exactly."""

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
    probabilities: Floats
    """[time]: the probability of each step's observation. It is 1 if that was not seen."""
    states: Floats
    """[time, state]: the state after each of the last steps, for as many as were asked for."""


def followed(
    model: System,
    log: Episodes,
    states: int = 0,
    start: Floats | None = None,
    action_shares: Floats | None = None,
) -> Followed:
    """Run the clipped filter of a learned PSR, or of a fitted model with hidden states.

    A step that was not observed has the sum of its action's operators, over the observations that
    do not end an episode. If its action is missing too, those sums are averaged with
    `action_shares`, which by default are the log's own.
    """
    from psrviz.learning.hidden.kernels import clipped_filter

    one_step, operators = np.asarray(model.one_step, float), np.asarray(model.operators, float)
    shares = log.action_shares if action_shares is None else action_shares
    goes_on = np.ones(len(model.observations))
    goes_on[list(model.alphabet.terminal)] = 0

    def summed(table: Floats) -> Floats:
        by_action = np.tensordot(goes_on, table, (0, 1))
        return np.concatenate([by_action, np.tensordot(shares, by_action, 1)[None]])

    initial = model.start if start is None else start
    parts = initial, one_step, operators, summed(one_step), summed(operators)
    kept = np.empty((min(states, log.steps), model.size))
    arrays = tuple(np.ascontiguousarray(part, float) for part in parts)
    return Followed(
        clipped_filter(
            arrays, (log.action_indices, log.observation_indices, log.begins), LEAST_DIVISOR, kept
        ),
        kept,
    )


def states_before(model: System, log: Episodes, after: Floats) -> Floats:
    """[time, state]: the state before each step, from the states after them all."""
    return np.where(log.begins[:, None], model.start, np.roll(after, 1, axis=0))


def exact_states(model: System, log: Episodes) -> Iterator[tuple[Floats, int | None]]:
    """For each episode, the state before each step, and the time from which rounding took over.

    A PSR's rounding is followed only up to an episode's first gap or impossible step.
    """
    shares = log.action_shares.tolist()
    for index in range(len(log)):
        steps = log.sequence(index)[:-1]
        states, rounded_at = [model.start], None
        if isinstance(model, Psr):
            gap = next((t for t, (_, seen) in enumerate(steps) if seen == MISSING), len(steps))
            trace = model.trace(steps[:gap])
            states, rounded_at = list(trace.states), trace.rounded_at
        for action, observation in steps[len(states) - 1 :]:
            seen = [] if observation == MISSING else [observation]
            after = model.advance(states[-1], (action, observation)) if seen else None
            if after is None:
                taken = shares if action == MISSING else action
                after = after_unclear_step(model, states[-1], taken, seen)
            states.append(after)
        yield np.array(states), rounded_at


def predictions(model: System, log: Episodes, states: Floats) -> Floats:
    """[time, observation], from the state before each step. NaN where the action is missing."""
    found = np.full((log.steps, len(model.observations)), np.nan)
    for action in np.unique(log.action_indices[log.action_indices != MISSING]):
        times = log.action_indices == action
        found[times] = states[times] @ model.one_step[action].T
    return clipped_probabilities(found) if isinstance(model, LearnedPsr) else found.clip(0, 1)
