"""Many of the states that a system can reach, each with a PSR's state after the same history."""

from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats, groups
from psrviz.systems.psr import Psr
from psrviz.systems.system import System

LEAST_DEPTH, MOST_DEPTH = 10, 400
"""The longest histories that are followed have at least and at most so many steps."""

DIGITS = 4
"""States that agree to so many decimals are one point, since no screen could tell them apart."""


class Cloud(NamedTuple):
    states: Floats
    """[point, state], with those of the shortest histories first."""
    predictions: Floats
    """[point, core test]: the PSR's state after the same history."""
    counts: list[int]
    """By length: how many of the points a history of at most that length leads to."""


def reachable_cloud(system: System, psr: Psr, points: int) -> Cloud:
    """Up to `points` different states.

    The search is breadth first. Where one length has too many histories, it takes some at random,
    the unlikely as readily as the likely, so that every part of a fractal is filled in.
    """
    rng, steps = np.random.default_rng(0), system.alphabet.steps
    one_step, probe = system.one_step.reshape(len(steps), -1), rng.random(system.size)
    states, predictions = [system.start[None]], [psr.start[None]]

    def keys_of(rows: Floats) -> Floats:
        """One number for each state, which another state is most unlikely to share."""
        return (rows.round(DIGITS) @ probe).round(12)

    seen = keys_of(states[0])
    width = max(1, points // LEAST_DEPTH)
    while len(seen) < points and len(states) <= MOST_DEPTH and len(states[-1]):
        chances = states[-1] @ one_step.T
        onward = np.argwhere(chances > max(system.floor, 1e-9))
        parents, taken = onward[np.sort(rng.permutation(len(onward))[: 4 * width])].T
        reached, predicted = np.empty((len(taken), system.size)), predictions[-1][parents]
        for step, which in groups(taken):
            reached[which] = states[-1][parents[which]] @ system.operators[steps[step]]
            if psr.clipped:
                predicted[which] = psr.advance(predicted[which], steps[step])
        reached /= chances[parents, taken][:, None]
        keys, first = np.unique(keys_of(reached), return_index=True)
        new = rng.permutation(np.flatnonzero(~np.isin(keys, seen)))[
            : min(width, points - len(seen))
        ]
        seen = np.append(seen, keys[new])
        states.append(reached[first[new]])
        predictions.append(predicted[first[new]])
    found, counts = np.concatenate(states), np.cumsum(list(map(len, states))).tolist()
    if psr.clipped:
        return Cloud(found, np.concatenate(predictions), counts)
    # An exact PSR's state is known without following it, and so without its rounding errors.
    return Cloud(found, found @ system.outcomes(psr.tests).T, counts)
